import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { DocqacError } from '../../core/errors.js';
import type { Settings } from '../../infra/settings/settings.js';
import type { Token } from './tokens.js';

/** What an `Authorization` header turned out to be. */
export type Credential =
  | { kind: 'none' | 'admin-key' | 'read-key' }
  | { kind: 'token'; token: Token }
  /** None of ours, so perhaps the caller's own credential for a synced collection's cluster. */
  | { kind: 'foreign'; authorization: string };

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

/** Tells the server's keys and tokens from other credentials. Secrets are compared by digest, so timing tells nothing. */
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

  async identify(authorization: string | undefined): Promise<Credential> {
    if (!authorization) return NONE;
    const digest = digestOf(authorization);
    const known = this.#remembered.get(digest);
    if (known && (known.kind !== 'token' || known.token.expiresMs > Date.now())) return known;
    const credential = await this.#read(authorization);
    this.#remembered.set(digest, credential, { size: authorization.length });
    return credential;
  }

  async #read(authorization: string): Promise<Credential> {
    const secret = secretOf(authorization);
    const key = this.#keys.get(digestOf(secret));
    if (key) return key;
    const { looksLikeToken, verifyToken } = await import('./tokens.js');
    if (!looksLikeToken(secret)) return { kind: 'foreign', authorization };
    if (this.#signingKey) return { kind: 'token', token: await verifyToken(secret, this.#signingKey) };
    throw new DocqacError('unauthorised', 'This server takes no tokens. Start it with --signing-key.');
  }
}
