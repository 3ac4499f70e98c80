import type { FoundIds, Restriction } from '../core/caller.js';
import type { DocumentEntry } from '../core/manifest.js';
import type { CollectionStore } from '../core/store.js';
import type { Hit, Query } from '../infra/elasticsearch/driver.js';
import type { SyncSource } from '../store/sync-source.js';
import { aboutField, type ClusterView, searchAs } from './cluster-view.js';
import { listDocumentIds } from './list-documents.js';
import { documentIdOfHit, mirroredRowOf } from './mirrors.js';
import type { MirroredRow, RowCheck } from './row-check.js';

/** Keeps a search within the cluster's limit on clauses. */
const SEARCHED_CHARACTERS = 64;
/** Chunks that are asked for in place of each document, where the cluster cannot collapse them by their parent. */
const CHUNKS_PER_DOCUMENT = 5;

/** Lenient, since a field may be a number or not indexed. */
function matchesOf(typed: string, field: string, { semantic }: SyncSource): Query[] {
  if (semantic?.includes(field)) return [{ semantic: { field, query: typed } }];
  const common = { fields: [field], lenient: true };
  const lastWord = typed.slice(typed.lastIndexOf(' ') + 1);
  return [
    { multi_match: { ...common, query: typed, type: 'bool_prefix', boost: 100 } },
    { multi_match: { ...common, query: lastWord, fuzziness: 'AUTO', prefix_length: 1, max_expansions: 10 } },
  ];
}

/** Matches no row. It is queried for a missing document, so that timing and errors are those of a forbidden one. */
function unmatchedRowOf(id: string, { fields }: SyncSource): MirroredRow {
  return { index: '', id, fields: fields.text, digest: '' };
}

/** The documents of a synced collection whose rows a reader can read in the cluster. */
export class IndexRestriction implements Restriction {
  constructor(
    private readonly collection: CollectionStore,
    private readonly source: SyncSource,
    private readonly view: ClusterView,
    private readonly check: RowCheck,
  ) {}

  async readable(entries: readonly DocumentEntry[]): Promise<DocumentEntry[]> {
    const origins = entries.map((entry) => mirroredRowOf(entry) ?? unmatchedRowOf(entry.id, this.source));
    const answers = this.check.allows(this.view, this.source, origins);
    const settled = answers.some((answer) => answer instanceof Promise) ? await Promise.all(answers) : answers;
    return entries.filter((_entry, n) => settled[n]);
  }

  /** The typed text only ranks the reader's rows, so a typo or a stemmed field still leaves some to complete from. */
  async find(typed: string, limit: number): Promise<FoundIds> {
    const { fields, query: selection } = this.source;
    const text = [...typed.trim()].slice(-SEARCHED_CHARACTERS).join('');
    const should = (text ? fields.text : []).flatMap((field) =>
      matchesOf(text, field, this.source).map((match) => aboutField(this.source, field, match)),
    );
    // Not a filter: it may be about a field that is hidden from this reader.
    if (selection) should.push({ constant_score: { filter: selection, boost: 1e5 } });
    const searches = this.#searchesFor(limit);
    const pages = await Promise.all(
      searches.map(({ filter, ...options }) => searchAs(this.view, this.source, { filter, should }, options)),
    );
    const hits: (Hit & { _score?: number })[] = pages.flat();
    hits.sort((a, b) => (b._score ?? 0) - (a._score ?? 0));
    const ids = await Promise.all(hits.map((hit) => documentIdOfHit(this.collection, this.source, hit)));
    const distinct = [...new Set(ids)];
    const isPartial = distinct.length > limit || pages.some((page, n) => page.length === searches[n].size);
    return Object.assign(distinct.slice(0, limit), { isPartial });
  }

  list({ after, limit }: { after?: string; limit: number }): Promise<{ ids: string[]; next?: string }> {
    const { collection, source, view } = this;
    return listDocumentIds({ collection, source, view, readable: (entries) => this.readable(entries) }, after, limit);
  }

  /** Chunks are collapsed so that one long document cannot fill the page. Rows with no parent would collapse into one. */
  #searchesFor(size: number): { filter: Query[]; size: number; _source?: string[]; collapse?: object }[] {
    const { fields, collapseBy: field } = this.source;
    if (fields.parent === undefined) return [{ filter: [], size }];
    const _source = [fields.parent];
    if (field === undefined) return [{ filter: [], size: size * CHUNKS_PER_DOCUMENT, _source }];
    return [
      { filter: [{ exists: { field } }], size, _source, collapse: { field } },
      { filter: [{ bool: { must_not: { exists: { field } } } }], size, _source },
    ];
  }
}
