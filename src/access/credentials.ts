import { hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { LRUCache } from 'lru-cache';
import { DocqacError } from '../core/errors.js';
import { RUN_AS_HEADERS } from '../infra/elasticsearch/driver.js';
import type { Settings } from '../infra/settings/settings.js';
import type { Token } from './tokens.js';

export interface ClusterCredential {
  authorization: string;
  /** The user to run as. That user's rights apply instead of the credential holder's. */
  runAs?: string;
}

/** A parsed `Authorization` header. */
export type Credential =
  | { kind: 'none' | 'admin-key' | 'read-key' }
  | { kind: 'token'; token: Token }
  /** Not a docqac key or token. It may be the caller's own credential for a synced collection's cluster. */
  | ({ kind: 'foreign' } & ClusterCredential);

const NONE: Credential = { kind: 'none' };
const REMEMBERED_HEADER_BYTES = 8 * 2 ** 20;

export const digestOf = (secret: string): string => hash('sha256', secret, 'base64');

export function hasKeys({ adminKey, readKeys, signingKey }: Settings): boolean {
  return adminKey !== undefined || readKeys.length > 0 || signingKey !== undefined;
}

/** Clients differ in the scheme that they can send, so a key may be a bearer token, an API key or a password. */
function secretOf(authorization: string): string {
  const [scheme, value = ''] = authorization.split(/ +/, 2);
  if (scheme.toLowerCase() !== 'basic') return value;
  const pair = Buffer.from(value, 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1);
}

/** Reads Elasticsearch's or OpenSearch's header. A blank one is refused, or it would grant the holder's rights. */
function runAsOf(headers: IncomingHttpHeaders): string | undefined {
  const sent = Object.values(RUN_AS_HEADERS).filter((name) => headers[name] !== undefined);
  const users = new Set(sent.flatMap((name) => headers[name] ?? []));
  if (users.size <= 1 && !users.has('')) return [...users][0];
  throw new DocqacError('invalid_input', `Name exactly one user in ${sent.join(' and ')}.`);
}

/** Recognises the server's keys and tokens. Secrets are compared by digest, to prevent timing attacks. */
export class Credentials {
  readonly #keys = new Map<string, Credential>();
  readonly #signingKey: string | undefined;
  readonly #remembered = new LRUCache<string, Credential>({ maxSize: REMEMBERED_HEADER_BYTES, max: 20_000 });

  constructor({ adminKey, readKeys, signingKey }: Settings) {
    const secrets = [adminKey, signingKey, ...new Set(readKeys)].filter((secret) => secret !== undefined);
    if (new Set(secrets).size < secrets.length) {
      throw new DocqacError(
        'invalid_setting',
        'The admin, read and signing keys must differ. Give each its own value.',
      );
    }
    for (const key of readKeys) this.#keys.set(digestOf(key), { kind: 'read-key' });
    if (adminKey) this.#keys.set(digestOf(adminKey), { kind: 'admin-key' });
    this.#signingKey = signingKey;
  }

  async identify(headers: IncomingHttpHeaders): Promise<Credential> {
    const { authorization } = headers;
    if (!authorization) return NONE;
    const runAs = runAsOf(headers);
    // No header holds a line break. Decisions are remembered by credential, so each user has one of their own.
    const sent = `${authorization}\n${runAs ?? ''}`;
    const digest = digestOf(sent);
    const known = this.#remembered.get(digest);
    if (known && (known.kind !== 'token' || known.token.expiresMs > Date.now())) return known;
    const credential = await this.#read(authorization, runAs);
    if (runAs !== undefined && credential.kind !== 'foreign') {
      const remedy = 'Send a credential for the cluster, or sign a token for that user and drop the header.';
      throw new DocqacError('invalid_input', `docqac's keys and tokens cannot run as another user. ${remedy}`);
    }
    this.#remembered.set(digest, credential, { size: sent.length });
    return credential;
  }

  async #read(authorization: string, runAs: string | undefined): Promise<Credential> {
    const secret = secretOf(authorization);
    const key = this.#keys.get(digestOf(secret));
    if (key) return key;
    const { looksLikeToken, verifyToken } = await import('./tokens.js');
    if (!looksLikeToken(secret)) return { kind: 'foreign', authorization, runAs };
    if (this.#signingKey) return { kind: 'token', token: await verifyToken(secret, this.#signingKey) };
    throw new DocqacError('unauthorised', 'This server takes no tokens. Start it with --signing-key.');
  }
}
