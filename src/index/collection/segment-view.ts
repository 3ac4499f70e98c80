import type { Filter } from '../../core/filter.js';
import type { DocumentTable } from './document-table.js';
import type { Union } from './matches.js';
import type { PostingList } from './posting-list.js';
import type { Segment } from './segment.js';
import type { WordTable } from './word-table.js';

/** Looking a document up in a list costs about as much as passing this many postings. */
const STEPS_PER_LOOK_UP = 8;

/** What narrows a segment for one request. */
export interface Narrowing {
  deleted: readonly number[];
  filter?: Filter;
  /** The versions that the caller may read, where not all. An older text of such a document may have had other readers. */
  only?: readonly { id: string; generation: number }[];
}

/** Makes a union, or gives the one that it made earlier for the same view and key. */
type UnionCache = (key: string, make: () => Promise<Union>) => Union | Promise<Union>;

/**
 * The documents of a segment that a request may see. Every statistic is taken from them alone, so no score depends on a
 * document that is deleted, filtered out or forbidden.
 */
export class SegmentView {
  /** By document, 1 where it is visible. Undefined where all are. */
  readonly mask: Uint8Array | undefined;
  readonly size: number = 0;
  /** Summed over the visible documents, in words. */
  readonly length: number = 0;
  readonly titleLength: number = 0;
  /** How many visible documents each language has. */
  readonly languages: [language: string, count: number][];
  readonly byteLength: number;
  /** The visible documents, where they are few enough to be looked up one by one in a long list. */
  readonly #few: Uint32Array | undefined;

  constructor(
    readonly segment: Segment,
    table: DocumentTable,
    narrowing: Narrowing,
    readonly keep: UnionCache = (_, make) => make(),
  ) {
    const mask = maskOf(table, narrowing);
    const counts = table.languageNames.map(() => 0);
    for (let document = 0; document < table.size; document++) {
      if (!mask[document]) continue;
      this.size++;
      this.length += table.lengths[document];
      this.titleLength += table.titleLengths[document];
      counts[table.languages[document]]++;
    }
    this.languages = table.languageNames.flatMap((name, n): [string, number][] =>
      counts[n] > 0 ? [[name, counts[n]]] : [],
    );
    this.mask = this.size === table.size ? undefined : mask;
    this.#few = STEPS_PER_LOOK_UP * this.size < table.size ? visibleIn(mask, this.size) : undefined;
    this.byteLength = 200 + (this.mask?.length ?? 0) + (this.#few?.byteLength ?? 0);
  }

  /** A word's postings. They may still include documents that `mask` hides. */
  async postings(words: WordTable, row: number): Promise<PostingList> {
    const list = await this.segment.postings(words, row);
    return this.#few && STEPS_PER_LOOK_UP * this.size < list.documents.length ? list.among(this.#few) : list;
  }
}

function visibleIn(mask: Uint8Array, size: number): Uint32Array {
  const documents = new Uint32Array(size);
  for (let n = 0; n < size; n++) documents[n] = mask.indexOf(1, n > 0 ? documents[n - 1] + 1 : 0);
  return documents;
}

function maskOf(table: DocumentTable, { deleted, filter, only }: Narrowing): Uint8Array {
  let mask = new Uint8Array(table.size).fill(only ? 0 : 1);
  for (const { id, generation } of only ?? []) {
    const document = table.find(id);
    if (document >= 0 && table.generationAt(document) === generation) mask[document] = 1;
  }
  for (const document of deleted) mask[document] = 0;
  for (const [field, accepts] of filter?.fields ?? []) {
    const [before, after] = [mask, new Uint8Array(table.size)];
    table.forEachValue(field, ([, value], holders) => {
      if (accepts(value)) for (const document of holders) after[document] = before[document];
    });
    mask = after;
  }
  return mask;
}
