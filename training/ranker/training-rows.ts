import { closeSync, openSync, writeSync } from 'node:fs';
import { flattened } from '../../src/eval/dataset.js';
import { hashOf } from '../../src/index/lexicon/hashes.js';
import type { Lexicon } from '../../src/index/lexicon/lexicon.js';
import { Analysis } from '../../src/ingest/phrases/analysis.js';
import { forEachCandidate, textOf } from '../../src/ingest/phrases/candidates.js';
import { FEATURE, FEATURE_NAMES } from '../../src/ingest/phrases/features/columns.js';
import { normalise } from '../../src/text/normalise.js';
import { tokenise } from '../../src/text/tokens.js';
import type { Book, Chapter } from './book.js';

/** The columns that follow the features. `stands` is the number of candidates that a sampled row stands for. */
export const ROW_COLUMNS = [...FEATURE_NAMES, 'isQuery', 'stands', 'document', 'book'];

/** Writes float32 rows: every candidate that is a query, and a sample of the others. */
export class RowWriter {
  readonly #file: number;
  #documents = 0;
  #books = 0;

  constructor(path: string) {
    this.#file = openSync(path, 'w');
  }

  addBook({ chapters }: Book, lexicon: Lexicon): void {
    chapters.forEach((chapter, n) => {
      this.#addChapter(chapter, lexicon);
      this.#addChapter({ ...chapter, text: stripped(chapter.text, n % 2 === 0) }, lexicon);
    });
    this.#books++;
  }

  close(): void {
    closeSync(this.#file);
  }

  #addChapter({ text, title, queries }: Chapter, lexicon: Lexicon): void {
    const analysis = new Analysis(tokenise(text), title, lexicon);
    const wanted = new Set(queries.map((query) => hashOf(normalise(query))));
    const rows: Float32Array[] = [];
    let due = 0;
    forEachCandidate(analysis, (candidate, features) => {
      // The key of "TCP/IP" is more than its words' keys.
      const isQuery = wanted.has(
        features[FEATURE.linked] ? hashOf(normalise(textOf(analysis, candidate))) : candidate.hash,
      );
      const chance = isQuery ? 1 : chanceOf(features);
      if (!isQuery) {
        due += chance;
        if (due < 1) return;
        due--;
      }
      const row = new Float32Array(ROW_COLUMNS.length);
      row.set(features);
      row.set([Number(isQuery), 1 / chance, this.#documents, this.#books], features.length);
      rows.push(row);
    });
    writeSync(this.#file, Buffer.concat(rows.map((row) => new Uint8Array(row.buffer))));
    this.#documents++;
  }
}

/** The chance that a non-query is sampled. It is highest for those that look like queries, which teach the most. */
function chanceOf(row: Float32Array): number {
  const marks = row[FEATURE.headings] + row[FEATURE.definitions] + row[FEATURE.labels] + row[FEATURE.initialsMatch];
  const chance = Math.min(
    0.5,
    0.02 + 0.03 * row[FEATURE.count] + (marks > 0 ? 0.2 : 0) + (row[FEATURE.capitals] > 1 ? 0.06 : 0),
  );
  return row[FEATURE.variant] > 0 ? Math.max(0.03, chance / 4) : chance;
}

/** Text from a search index has lost its line breaks, and its headings are either run into the prose or gone. */
export function stripped(text: string, keepsHeadings: boolean): string {
  return flattened({ id: '', text: keepsHeadings ? text : text.replace(/^#+ .*$/gm, '') }).text;
}
