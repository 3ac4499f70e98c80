import type { Restriction } from '../core/caller.js';
import { DocqacError } from '../core/errors.js';
import type { DocumentEntry } from '../core/manifest.js';
import type { CollectionStore } from '../core/store.js';
import type { Hit, Query } from '../infra/elasticsearch/driver.js';
import { rowNameOf } from '../infra/elasticsearch/row.js';
import type { SyncSource } from '../store/sync-source.js';
import { aboutField, type ClusterView, searchAs } from './cluster-view.js';
import { documentIdOf, mirroredRowOf } from './mirrors.js';
import type { MirroredRow, RowCheck } from './row-check.js';

/** Keeps a search within the cluster's limit on clauses. */
const SEARCHED_CHARACTERS = 64;

/** Lenient, since a field may be a number or not indexed. */
function matchesOf(typed: string, field: string): Query[] {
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
  async find(typed: string, limit: number): Promise<string[]> {
    const { fields, query: selection } = this.source;
    const text = [...typed.trim()].slice(-SEARCHED_CHARACTERS).join('');
    const should = (text ? fields.text : []).flatMap((field) =>
      matchesOf(text, field).map((match) => aboutField(this.source, field, match)),
    );
    // Not a filter: it may be about a field that is hidden from this reader.
    if (selection) should.push({ constant_score: { filter: selection, boost: 1e5 } });
    return this.#idsOf(await searchAs(this.view, this.source, { filter: [], should }, { size: limit }));
  }

  /** Pages by sequence number, as `_id` cannot be sorted. Shards repeat those, so the cursor also counts the ties. */
  async list({ after = '0.0', limit }: { after?: string; limit: number }): Promise<{ ids: string[]; next?: string }> {
    const cursor = /^(\d{1,15})\.(\d{1,4})$/.exec(after);
    if (!cursor) throw new DocqacError('invalid_input', '"after" is no cursor. Pass the "next" of the page before.');
    const [least, ties] = [Number(cursor[1]), Number(cursor[2])];
    const filter = [{ range: { _seq_no: { gte: least } } }, ...(this.source.query ? [this.source.query] : [])];
    const options = { from: ties, size: limit + 1, sort: ['_seq_no'], seq_no_primary_term: true };
    const hits = await searchAs(this.view, this.source, { filter }, options);
    const page = hits.slice(0, limit);
    const ids = await this.#idsOf(page);
    if (hits.length <= limit) return { ids };
    const next = hits[limit]._seq_no;
    return { ids, next: `${next}.${page.filter((hit) => hit._seq_no === next).length + (next === least ? ties : 0)}` };
  }

  async #idsOf(hits: Hit[]): Promise<string[]> {
    return [...new Set(await Promise.all(hits.map((hit) => documentIdOf(this.collection, rowNameOf(hit)))))];
  }
}
