import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Document } from '../src/core/document.js';
import { scratchFolder } from './harness.js';

/** Each word with the space that follows it. */
export function wordsIn(documents: readonly Document[]): string[] {
  return documents.flatMap(({ text }) => text.split(/(?<=\s)(?=\S)/));
}

/** Stretches of a corpus, at strides that make no two alike. */
export function excerptsOf(words: readonly string[], count: number, length: number): Document[] {
  return Array.from({ length: count }, (_, n) => {
    const start = (n * 7919) % Math.max(1, words.length - length);
    return { id: `document-${n}`, text: words.slice(start, start + length).join('') };
  });
}

/** Writes the records to a new JSON Lines file, and gives its path. */
export function fileOf(records: readonly object[]): string {
  const path = join(scratchFolder(), 'records.jsonl');
  writeFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  return path;
}
