import { type Caller, OWNER } from '../../core/caller.js';
import { DocqacError } from '../../core/errors.js';
import type { CollectionStore } from '../../core/store.js';
import type { Settings } from '../../infra/settings/settings.js';
import { isProtected } from '../../worker/sync/source.js';
import { type Credential, hasKeys } from './credentials.js';
import { listedDocuments } from './listed-documents.js';
import type { Token } from './tokens.js';

async function refuseIfProtected(collection: CollectionStore): Promise<undefined> {
  if (!(await isProtected(collection))) return;
  throw new DocqacError(
    'unauthorised',
    `"${collection.name}" is protected: it mirrors an index. Send your own credential for its cluster, a signed token or the admin key, or sync it with --public.`,
  );
}

/** Anyone on this machine, while the server has no key. */
const LOCAL_USER: Caller = { isAdmin: true, restrictionIn: refuseIfProtected };
const KEY_READER: Caller = { isAdmin: false, restrictionIn: refuseIfProtected };

/** Decides who a credential's holder is, and what they may read. */
export class Gate {
  readonly #needsCredential: boolean;

  constructor(settings: Settings) {
    this.#needsCredential = hasKeys(settings);
  }

  /** Throws where the holder may read none of the collection that the request names. */
  async admit(credential: Credential, collection: CollectionStore | undefined): Promise<Caller> {
    const caller = this.#callerOf(credential);
    if (collection) await caller.restrictionIn(collection);
    return caller;
  }

  #callerOf(credential: Credential): Caller {
    if (credential.kind === 'admin-key') return OWNER;
    if (credential.kind === 'read-key') return KEY_READER;
    if (credential.kind === 'token') return this.#tokenHolder(credential.token);
    if (!this.#needsCredential) return LOCAL_USER;
    throw new DocqacError('unauthorised', 'This server needs a valid key or token. Send "Authorization: Bearer …".');
  }

  #tokenHolder(token: Token): Caller {
    return {
      user: token.sub,
      isAdmin: false,
      async restrictionIn(collection) {
        if (token.collection !== collection.name || token.filter || token.row) {
          throw new DocqacError('forbidden', `The token is not for "${collection.name}". Get one that is.`);
        }
        return token.documents && listedDocuments(token.documents);
      },
    };
  }
}
