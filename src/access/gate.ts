import { type Caller, OWNER, type Restriction } from '../core/caller.js';
import { DocqacError } from '../core/errors.js';
import type { CollectionStore } from '../core/store.js';
import type { Settings } from '../infra/settings/settings.js';
import { recentSource, type SyncSource } from '../store/sync-source.js';
import { ClusterReaders } from './cluster-readers.js';
import { type Credential, hasKeys } from './credentials.js';
import { NamedDocuments } from './named-documents.js';
import type { Token } from './tokens.js';

/** Decides who a credential's holder is, and what they may read. */
export class Gate {
  readonly #isKeyless: boolean;
  readonly #clusters: ClusterReaders;
  /** Resolving a caller costs more than an instant answer, so callers are cached as long as their sync source. */
  readonly #admitted = new WeakMap<SyncSource, WeakMap<Credential, { untilMs: number; caller: Caller }>>();

  constructor(private readonly settings: Settings) {
    this.#isKeyless = !hasKeys(settings);
    this.#clusters = new ClusterReaders(settings);
  }

  /** The caller of a request about one collection, or about none. Throws where they may read nothing of it. */
  async admit(credential: Credential, collection: CollectionStore | undefined): Promise<Caller> {
    if (credential.kind === 'admin-key') return OWNER;
    const source = collection && (await recentSource(collection));
    if (!source) return this.#callerOf(credential, collection, source);
    const callers = this.#admitted.get(source) ?? new WeakMap();
    const known = callers.get(credential);
    const now = performance.now();
    if (known && known.untilMs > now) return known.caller;
    const caller = await this.#callerOf(credential, collection, source);
    this.#admitted.set(source, callers.set(credential, { untilMs: now + this.settings.accessCacheMs, caller }));
    return caller;
  }

  close(): Promise<void> {
    return this.#clusters.close();
  }

  async #callerOf(credential: Credential, collection?: CollectionStore, source?: SyncSource): Promise<Caller> {
    const isProtected = source?.isPublic === false;
    if (credential.kind === 'token') {
      const restriction = collection && (await this.#restrictionOf(credential.token, collection, source));
      return confined({ user: credential.token.sub, isAdmin: false }, collection, restriction);
    }
    if (this.#isKeyless && !isProtected) return confined({ isAdmin: true }, collection);
    if (credential.kind === 'read-key' && !isProtected) return confined({ isAdmin: false }, collection);
    if (credential.kind === 'foreign' && collection && source) {
      const { user, restriction } = await this.#clusters.withCredential(collection, source, credential);
      return confined({ user, isAdmin: false }, collection, restriction);
    }
    const message =
      isProtected && (this.#isKeyless || credential.kind === 'read-key')
        ? 'This collection mirrors an index, and is protected. Send your own credential for its cluster, a signed token or the admin key, or sync it with --public.'
        : credential.kind === 'none'
          ? 'This server needs a valid key, token or cluster credential. Send one in the Authorization header.'
          : 'That is not a valid key, token or cluster credential for this collection. Check it for a typing mistake.';
    throw new DocqacError('unauthorised', message);
  }

  async #restrictionOf(
    token: Token,
    collection: CollectionStore,
    source?: SyncSource,
  ): Promise<Restriction | undefined> {
    if (token.collection !== collection.name) throw notFor(collection);
    if (token.filter && !source) {
      throw new DocqacError(
        'forbidden',
        `The token has a filter, but "${collection.name}" mirrors no index. Sync one.`,
      );
    }
    const filtered = token.filter && source && (await this.#clusters.withFilter(collection, source, token.filter));
    return token.documents || token.row ? new NamedDocuments(collection, token, filtered) : filtered;
  }
}

function notFor(collection: CollectionStore): DocqacError {
  return new DocqacError('forbidden', `The credential is not for "${collection.name}". Get one that is.`);
}

/** A caller who may read the collection that they were admitted to, and no other. */
function confined(who: Omit<Caller, 'restrictionIn'>, admitted?: CollectionStore, restriction?: Restriction): Caller {
  return {
    user: who.user,
    isAdmin: who.isAdmin,
    async restrictionIn(collection) {
      if (collection.name !== admitted?.name) throw notFor(collection);
      return restriction;
    },
  };
}
