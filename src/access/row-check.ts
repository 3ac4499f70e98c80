import { LRUCache } from 'lru-cache';
import type { IndexOrigin } from '../core/manifest.js';
import type { Hit } from '../infra/elasticsearch/driver.js';
import { digestOfFields, sourceFilterOf, versionOf, WITH_VERSIONS } from '../infra/elasticsearch/row.js';
import type { SyncSource } from '../store/sync-source.js';
import { aboutField, type ClusterView, searchAs } from './cluster-view.js';

const REMEMBERED_ROWS = 200_000;
const PROOF_LIFE_MS = 300_000;
/** Limits how much text one cluster response holds. */
const ROWS_PER_REQUEST = { whole: 25, chunks: 250, withoutText: 2500 };
/** The most hits that a search may return by default. */
const RESULT_WINDOW = 10_000;

export type MirroredRow = Omit<IndexOrigin, 'kind' | 'indexUuid' | 'version'>;

/** The rows that a reader must be able to read to have the document. */
export function rowsOf(origin: MirroredRow): MirroredRow[] {
  const { index, fields, rows } = origin;
  return rows?.map((row) => ({ ...row, index, fields: row.fields ?? fields })) ?? [origin];
}

interface Decision {
  untilMs: number;
  isAllowed: boolean | Promise<boolean>;
}

/** An alias may have moved on to another index since the sync. */
function isSameRow(hit: Hit, origin: MirroredRow): boolean {
  return (
    hit._id === origin.id && hit._routing === origin.routing && (hit._index === origin.index || !origin.isIdShared)
  );
}

/** Changes when the row does, or when one of its fields is hidden from the reader. */
function stateOf(hit: Hit, origin: MirroredRow): string {
  return `${hit._index} ${versionOf(hit)} ${origin.fields.map((field) => hit.matched_queries?.includes(field))}`;
}

function rowKeyOf({ index, id, routing, digest, fields }: MirroredRow): string {
  return `${digest} ${fields} ${index} ${id}\0${routing}`;
}

/**
 * A reader may have a document if the cluster gives them each of its rows with the very text that was synced. That one rule
 * covers document and field security, masked fields, deletions, edits and recreated indices. Reading the text is
 * the costly part, so for a few minutes afterwards it is enough that they still find the row in the same state.
 */
export class RowCheck {
  readonly #decisions = new LRUCache<string, Decision>({ max: REMEMBERED_ROWS });
  /** The state of each row when a credential last read the synced text in it. */
  readonly #proofs = new LRUCache<string, string>({ max: REMEMBERED_ROWS, ttl: PROOF_LIFE_MS });

  constructor(private readonly decisionLifeMs: number) {}

  /** Returns one result for each origin. */
  allows(view: ClusterView, source: SyncSource, origins: readonly MirroredRow[]): Decision['isAllowed'][] {
    const now = performance.now();
    const reader = `${view.credentialKey}${view.filter?.key ?? ''} ${source.index} `;
    const undecided: MirroredRow[] = [];
    let allowed: Promise<Set<MirroredRow>> | undefined;
    return origins.map((origin) => {
      const key = reader + rowKeyOf(origin);
      const known = this.#decisions.get(key);
      if (known && known.untilMs > now) return known.isAllowed;
      undecided.push(origin);
      // The request starts only after this loop has collected the whole batch.
      allowed ??= Promise.resolve().then(() => this.#askAboutDocuments(view, source, undecided));
      return this.#remember(
        key,
        now,
        allowed.then((set) => set.has(origin)),
      );
    });
  }

  #remember(key: string, askedMs: number, isAllowed: Promise<boolean>): Promise<boolean> {
    const decision: Decision = { untilMs: askedMs + this.decisionLifeMs, isAllowed };
    this.#decisions.set(key, decision);
    isAllowed.then(
      (answer) => Object.assign(decision, { isAllowed: answer }),
      () => this.#decisions.delete(key),
    );
    return isAllowed;
  }

  async #askAboutDocuments(view: ClusterView, source: SyncSource, origins: MirroredRow[]): Promise<Set<MirroredRow>> {
    const rows = origins.map(rowsOf);
    const allowed = await this.#ask(view, source, rows.flat());
    return new Set(origins.filter((_origin, n) => rows[n].length > 0 && rows[n].every((row) => allowed.has(row))));
  }

  async #ask(view: ClusterView, source: SyncSource, origins: MirroredRow[]): Promise<Set<MirroredRow>> {
    const proofKeyOf = (origin: MirroredRow): string => view.credentialKey + rowKeyOf(origin);
    const allowed = new Set<MirroredRow>();
    const proven = origins.filter((origin) => this.#proofs.has(proofKeyOf(origin)));
    for await (const [origin, hit] of hitsOf(view, source, proven, false)) {
      if (this.#proofs.get(proofKeyOf(origin)) === stateOf(hit, origin)) allowed.add(origin);
    }
    const unproven = origins.filter((origin) => !allowed.has(origin));
    for await (const [origin, hit] of hitsOf(view, source, unproven, true)) {
      if (digestOfFields(hit._source, origin.fields) !== origin.digest) continue;
      allowed.add(origin);
      // Losing access to a field that is not indexed would not change the row's state.
      const canRenew = origin.fields.every((field) => hit.matched_queries?.includes(field));
      if (canRenew) this.#proofs.set(proofKeyOf(origin), stateOf(hit, origin));
    }
    return allowed;
  }
}

/** Each origin's row, where the reader finds it. */
async function* hitsOf(
  view: ClusterView,
  source: SyncSource,
  origins: readonly MirroredRow[],
  withText: boolean,
): AsyncGenerator<[MirroredRow, Hit]> {
  const count = ROWS_PER_REQUEST[withText ? (source.fields.parent ? 'chunks' : 'whole') : 'withoutText'];
  for (let start = 0; start < origins.length; start += count) {
    yield* await searchRows(view, source, origins.slice(start, start + count), withText);
  }
}

async function searchRows(
  view: ClusterView,
  source: SyncSource,
  origins: readonly MirroredRow[],
  withText: boolean,
): Promise<[MirroredRow, Hit][]> {
  const fields = [...new Set(origins.flatMap((origin) => origin.fields))];
  const should = fields.map((field) => ({
    bool: { _name: field, filter: aboutField(source, field, { exists: { field } }) },
  }));
  const size = origins.some((origin) => origin.isIdShared) ? RESULT_WINDOW : 2 * origins.length;
  const filter = [{ ids: { values: origins.map((origin) => origin.id) } }];
  const hits = await searchAs(
    view,
    source,
    { filter, should },
    { size, _source: withText && sourceFilterOf(fields, source.semantic), ...WITH_VERSIONS },
  );
  const byId = new Map<string, Hit[]>();
  for (const hit of hits) if (!byId.get(hit._id)?.push(hit)) byId.set(hit._id, [hit]);
  return origins.flatMap((origin) =>
    (byId.get(origin.id) ?? []).filter((hit) => isSameRow(hit, origin)).map((hit): [MirroredRow, Hit] => [origin, hit]),
  );
}
