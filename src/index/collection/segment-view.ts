import type { Filter } from '../../core/filter.js';
import type { DocumentTable } from './document-table.js';
import type { Segment } from './segment.js';

/** What narrows a segment for one request. */
export interface Narrowing {
  deleted: readonly number[];
  filter?: Filter;
  /** The versions that the caller may read, where not all. An older text of such a document may have had other readers. */
  only?: readonly { id: string; generation: number }[];
}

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

  constructor(
    readonly segment: Segment,
    table: DocumentTable,
    narrowing: Narrowing,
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
    this.byteLength = 200 + (this.mask?.length ?? 0);
  }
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
