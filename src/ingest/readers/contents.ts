import type { Block } from './layout.js';

const LONGEST_ENTRY = 300;

/** An entry differs from its heading in numbers, dots and spacing. */
const keyOf = (text: string): string => (text.length > LONGEST_ENTRY ? '' : text.replace(/\P{L}+/gu, '').toLowerCase());

/** Drops a table of contents, which would come first among a heading's passages: a run of later headings' texts. */
export function withoutContents(blocks: Block[]): Block[] {
  const headings = new Map(blocks.flatMap(({ kind, text }, n) => (kind === 'heading' ? [[keyOf(text), n]] : [])));
  headings.delete('');
  const isEntry = blocks.map(({ kind, text }, n) => kind === 'paragraph' && (headings.get(keyOf(text)) ?? -1) > n);
  const startsRun = (n: number): boolean => isEntry[n] && isEntry[n + 1] && isEntry[n + 2];
  return blocks.filter((_, n) => !(startsRun(n) || startsRun(n - 1) || startsRun(n - 2)));
}
