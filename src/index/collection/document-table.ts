import type { MetadataValue } from '../../core/metadata.js';
import { BlobFormat, bufferOf, type Columns } from '../bytes.js';
import { buildHashTable, hashKey, lookUp } from './hash-table.js';

/**
 * - `ids`, `idStarts`: the ids in UTF-8. `hashes`, `rows`: from an id to its document.
 * - `generations`: of the manifests that were indexed.
 * - `lengths`, `titleLengths`: in words. `languages`: indexes into the JSON list `languageNames`.
 * - `values`: a JSON list of [field, value]. Pair n is held by `holders[holderStarts[n]]` up to the next start.
 */
const LAYOUT = {
  ids: 'u8',
  idStarts: 'u32',
  hashes: 'f64',
  rows: 'u32',
  generations: 'f64',
  lengths: 'u32',
  titleLengths: 'u16',
  languages: 'u8',
  languageNames: 'u8',
  values: 'u8',
  holderStarts: 'u32',
  holders: 'u32',
} as const;
const FORMAT = new BlobFormat('document table', 1, LAYOUT);

export type FieldValue = [field: string, value: MetadataValue];

export interface TableRow {
  id: string;
  generation: number;
  language: string;
  length: number;
  titleLength: number;
  values: FieldValue[];
}

/** The running totals of `lengths`, from 0. */
export function startsOf(lengths: readonly number[]): Uint32Array {
  const starts = new Uint32Array(lengths.length + 1);
  for (let n = 0; n < lengths.length; n++) starts[n + 1] = starts[n] + lengths[n];
  return starts;
}

export function encodeDocumentTable(documents: readonly TableRow[]): Uint8Array {
  const ids = documents.map(({ id }) => id);
  const languageNames = [...new Set(documents.map(({ language }) => language))];
  const holdersByValue = new Map<string, number[]>();
  for (const [document, { values }] of documents.entries()) {
    for (const key of new Set(values.map((pair) => JSON.stringify(pair)))) {
      if (!holdersByValue.get(key)?.push(document)) holdersByValue.set(key, [document]);
    }
  }
  const holders = [...holdersByValue.values()];
  return FORMAT.encode({
    ids: Buffer.from(ids.join('')),
    idStarts: startsOf(ids.map((id) => Buffer.byteLength(id))),
    ...buildHashTable(ids.map(hashKey), [...ids.keys()]),
    generations: Float64Array.from(documents, ({ generation }) => generation),
    lengths: Uint32Array.from(documents, ({ length }) => length),
    titleLengths: Uint16Array.from(documents, ({ titleLength }) => titleLength),
    languages: Uint8Array.from(documents, ({ language }) => languageNames.indexOf(language)),
    languageNames: Buffer.from(JSON.stringify(languageNames)),
    values: Buffer.from(`[${[...holdersByValue.keys()].join()}]`),
    holderStarts: startsOf(holders.map(({ length }) => length)),
    holders: Uint32Array.from(holders.flat()),
  });
}

/** A segment's documents, which are numbered from 0. */
export class DocumentTable {
  readonly size: number;
  readonly byteLength: number;
  readonly lengths: Uint32Array;
  readonly titleLengths: Uint16Array;
  /** By document, an index into `languageNames`. */
  readonly languages: Uint8Array;
  readonly languageNames: readonly string[];
  readonly #columns: Columns<typeof LAYOUT>;
  readonly #ids: Buffer;
  #values: FieldValue[] | undefined;

  constructor(bytes: Uint8Array) {
    this.#columns = FORMAT.decode(bytes);
    ({ lengths: this.lengths, titleLengths: this.titleLengths, languages: this.languages } = this.#columns);
    this.languageNames = JSON.parse(bufferOf(this.#columns.languageNames).toString());
    this.#ids = bufferOf(this.#columns.ids);
    this.size = this.lengths.length;
    // Parsed, the values take about four times their JSON.
    this.byteLength = bytes.length + 4 * this.#columns.values.length;
  }

  idAt(document: number): string {
    const { idStarts } = this.#columns;
    return this.#ids.toString('utf8', idStarts[document], idStarts[document + 1]);
  }

  generationAt(document: number): number {
    return this.#columns.generations[document];
  }

  /** The document with this id, or −1. */
  find(id: string): number {
    return lookUp(this.#columns, id).find((document) => this.idAt(document) === id) ?? -1;
  }

  /** Calls `visit` with each value of a field, or of every field, and the documents that hold it. */
  forEachValue(field: string | undefined, visit: (pair: FieldValue, holders: Uint32Array) => void): void {
    const { values, holders, holderStarts } = this.#columns;
    this.#values ??= JSON.parse(bufferOf(values).toString()) as FieldValue[];
    this.#values.forEach((pair, n) => {
      if (field === undefined || pair[0] === field) visit(pair, holders.subarray(holderStarts[n], holderStarts[n + 1]));
    });
  }

  rows(): TableRow[] {
    const rows = Array.from(this.lengths, (length, document): TableRow => {
      const language = this.languageNames[this.languages[document]];
      return {
        id: this.idAt(document),
        generation: this.generationAt(document),
        language,
        length,
        titleLength: this.titleLengths[document],
        values: [],
      };
    });
    this.forEachValue(undefined, (pair, holders) => {
      for (const document of holders) rows[document].values.push(pair);
    });
    return rows;
  }
}
