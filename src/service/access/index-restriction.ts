import type { Restriction } from '../../core/caller.js';
import { DocqacError } from '../../core/errors.js';
import type { DocumentEntry, IndexOrigin } from '../../core/manifest.js';
import type { CollectionStore } from '../../core/store.js';
import type { Hit, Query } from '../../infra/elasticsearch/driver.js';
import { rowNameOf } from '../../worker/sync/row.js';
import type { SyncSource } from '../../worker/sync/source.js';
import { aboutField, type ClusterView, searchAs } from './cluster-view.js';
import { documentIdOf, mirroredRowOf } from './mirrors.js';
import type { RowCheck } from './row-check.js';

/** The documents of a synced collection whose rows a reader can read in the cluster. Others have no row to ask about. */
export class IndexRestriction implements Restriction {
  constructor(
    private readonly collection: CollectionStore,
    private readonly source: SyncSource,
    private readonly view: ClusterView,
    private readonly check: RowCheck,
  ) {}

  async readable(entries: readonly DocumentEntry[]): Promise<DocumentEntry[]> {
    const mirrored = entries.filter(mirroredRowOf);
    const answers = this.check.allows(this.view, this.source, mirrored.map(mirroredRowOf) as IndexOrigin[]);
    const settled = answers.some((answer) => answer instanceof Promise) ? await Promise.all(answers) : answers;
    return mirrored.filter((_entry, n) => settled[n]);
  }

  /** The typed text only ranks the reader's rows, so a typo or a stemmed field still leaves some to complete from. */
  async find(typed: string, limit: number): Promise<string[]> {
    const { fields, query: selection } = this.source;
    const matches = (field: string): Query[] =>
      [
        { match_bool_prefix: { [field]: { query: typed, boost: 100 } } },
        {
          match: { [field]: { query: typed, fuzziness: 'AUTO', prefix_length: 1, max_expansions: 10, lenient: true } },
        },
      ].map((query) => aboutField(this.source, field, query));
    const should = typed.trim() === '' ? [] : fields.text.flatMap(matches);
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
