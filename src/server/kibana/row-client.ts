import { LRUCache } from 'lru-cache';
import { signToken } from '../../access/tokens.js';
import { DocqacError, hasCode } from '../../core/errors.js';
import type { RowCall, RowOperation } from '../../core/kibana-wire.js';
import type { RowName, RowRequest, RowResponse, RowsToCheck, TokenClaims } from '../../core/token.js';
import type { ErrorResponse } from '../../core/wire.js';

export interface PluginConfig {
  url?: string;
  signingKey?: string;
}

interface Hit {
  _index: string;
  _id: string;
  _routing?: string;
  _seq_no?: number;
  _primary_term?: number;
  _source?: Record<string, unknown>;
}

/** The signed-in user of Kibana, and Elasticsearch as they see it. */
export interface KibanaUser {
  /** With the roles and the realm. Null where security is off. */
  profile: { username: string } | null;
  elasticsearch: { search(request: object): Promise<{ hits: { hits: Hit[] } }> };
}

type SyncedRow = Extract<RowResponse, { synced: true }>;

const TOKEN_LIFE_SECONDS = 60;
const TIMEOUT_MS = 10_000;
/** How long a successful comparison of a row's source is cached. Access to the row is checked on every call. */
const REMEMBER_MS = 5000;

const noSuchRow = (): DocqacError => new DocqacError('not_found', 'The row does not exist, or you may not read it.');

/** The most hits that a search may return by default, which is also the most rows that docqac joins. */
const RESULT_WINDOW = 10_000;

/** The rows of one index that the user finds among these ids. */
async function searchRows(
  { elasticsearch }: KibanaUser,
  { index, ids, pattern }: { index: string; ids: string[]; pattern: string | undefined },
  options: object,
): Promise<Hit[]> {
  const query = { bool: { filter: [{ ids: { values: ids } }, { term: { _index: index } }] } };
  const found = await elasticsearch
    .search({ index: pattern ?? index, ignore_unavailable: true, query, ...options })
    .catch((error) => {
      throw [403, 404].includes(error.statusCode) ? noSuchRow() : error;
    });
  return found.hits.hits;
}

/** The other chunks of a joined document, as the user may read them. */
async function readChunks(
  user: KibanaUser,
  index: string,
  pattern: string | undefined,
  { ids, fields }: RowsToCheck,
): Promise<RowRequest['rows']> {
  const hits = await searchRows(user, { index, ids, pattern }, { _source: fields, size: RESULT_WINDOW });
  return hits.map(({ _id, _routing, _source = {} }) => ({ index, id: _id, routing: _routing, source: _source }));
}

/** A forbidden row and a missing row give the same error. */
async function searchRow(
  user: KibanaUser,
  { index, id, routing }: RowName,
  pattern: string | undefined,
  _source: boolean,
): Promise<Hit> {
  const hits = await searchRows(user, { index, ids: [id], pattern }, { routing, _source, seq_no_primary_term: true });
  const hit = hits.find(({ _routing }) => routing === undefined || _routing === routing);
  if (!hit) throw noSuchRow();
  return hit;
}

/** Calls docqac about one row for a Kibana user, once Elasticsearch has shown them that row. */
export class RowClient {
  readonly #config: PluginConfig;
  readonly #synced = new LRUCache<string, SyncedRow>({ max: 1000, ttl: REMEMBER_MS });

  constructor(config: PluginConfig) {
    this.#config = config;
  }

  async call(user: KibanaUser, { row: named, pattern, operation }: RowCall, signal: AbortSignal): Promise<object> {
    const hit = await searchRow(user, named, pattern, false);
    const row = { index: hit._index, id: hit._id, routing: hit._routing };
    const claims = { sub: user.profile?.username ?? 'kibana', row };
    const key = JSON.stringify([user.profile, pattern, row, hit._primary_term, hit._seq_no]);
    let mirror: RowResponse | undefined = this.#synced.get(key);
    if (!mirror) {
      const body: RowRequest = { source: (await searchRow(user, row, pattern, true))._source ?? {} };
      mirror = await this.#request<RowResponse>('_row', claims, signal, body);
      if (mirror.check) {
        const rows = await readChunks(user, row.index, pattern, mirror.check);
        mirror = await this.#request<RowResponse>('_row', claims, signal, { ...body, rows });
      }
      if (mirror.synced) this.#synced.set(key, mirror);
    }
    if (operation.name === 'open') return { synced: mirror.synced };
    if (!mirror.synced) throw new DocqacError('still_indexing', 'docqac has not synced this version of the row yet.');
    return this.#forward(operation, mirror, claims, signal).catch((error) => {
      // Another chunk of a joined document may have changed since the comparison.
      if (hasCode(error, 'not_found')) this.#synced.delete(key);
      throw error;
    });
  }

  #forward(
    operation: Exclude<RowOperation, { name: 'open' }>,
    { collection, document, digest }: SyncedRow,
    rowClaims: TokenClaims,
    signal: AbortSignal,
  ): Promise<object> {
    const claims = digest
      ? { sub: rowClaims.sub, collection, documents: [document], digest }
      : { ...rowClaims, collection };
    const { name, q } = operation;
    if (name === 'log')
      return this.#request(`${collection}/queries`, claims, signal, { ...operation.outcome, query: q, document });
    const options = operation.name === 'suggest' && { mode: operation.mode, size: String(operation.size) };
    return this.#request(`${collection}/${name}?${new URLSearchParams({ q, document, ...options })}`, claims, signal);
  }

  async #request<Body>(path: string, claims: TokenClaims, signal: AbortSignal, body?: object): Promise<Body> {
    const { url, signingKey } = this.#config;
    if (!url || !signingKey) {
      throw new DocqacError(
        'invalid_setting',
        'Set docqac.url and docqac.signingKey in kibana.yml, then restart Kibana.',
      );
    }
    const authorization = `Bearer ${await signToken(claims, signingKey, TOKEN_LIFE_SECONDS)}`;
    const response = await fetch(`${url.replace(/\/$/, '')}/v1/${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization, ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    }).catch((cause) => {
      throw new DocqacError('unavailable', 'Kibana cannot reach docqac. Check docqac.url in kibana.yml.', { cause });
    });
    const answer = (await response.json().catch(() => ({}))) as Body & Partial<ErrorResponse>;
    if (response.ok) return answer;
    // Kibana would answer a 401 by signing the user out.
    if (response.status === 401) {
      const remedy = "Make docqac.signingKey in kibana.yml equal docqac's --signing-key, and check both clocks.";
      throw new DocqacError('invalid_setting', `docqac refused Kibana's token. ${remedy}`);
    }
    const { code = 'unavailable', message = `docqac answered ${response.status}.` } = answer.error ?? {};
    throw new DocqacError(code, message);
  }
}
