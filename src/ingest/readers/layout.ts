import type { DocumentContent, Omission, Span } from '../../core/document.js';
import { UNSPACED } from '../../text/scripts.js';

export type Block = { text: string; isOcr?: boolean } & (
  | { kind: 'paragraph' | 'code' }
  | { kind: 'heading'; level: number }
);

/** What every reader makes of a file. A paragraph or heading may hold line breaks, which are taken for wrapping. */
export interface Layout {
  blocks: Block[];
  title?: string;
  /** Whether `PAGE_END` marks stand in the blocks. */
  isPaged?: boolean;
  pageLabels?: string[];
  leftOut?: Omission[];
}

/** Called after each page of a long file has been read. */
export type PageListener = (done: number, total: number) => void;

/** Ends a page, in a block's text or as a block of its own. A noncharacter, so no document uses it. */
export const PAGE_END = '\ufdd0';

export const paragraph = (text: string): Block => ({ kind: 'paragraph', text });
export const code = (text: string): Block => ({ kind: 'code', text });
export const heading = (text: string, level: number): Block => ({ kind: 'heading', text, level: Math.min(level, 6) });

/** The bar keeps a phrase from running from one cell into the next. */
export const tableRow = (cells: string[]): Block => paragraph(cells.filter((cell) => /\S/.test(cell)).join(' | '));

/** A character, or a punctuation mark, of the scripts that put no space between words. */
export const UNSPACED_SIGN = `[${UNSPACED}\\u3001-\\u303f\\u30fb\\uff01-\\uff60]`;

const UNSPACED_WRAP = new RegExp(`(?<=${UNSPACED_SIGN})\\n(?=${PAGE_END}*${UNSPACED_SIGN})`, 'gu');
const INVISIBLE = /[^\P{Cc}\s]|[\u00ad\u200b\u2060\ufeff\ufffd\p{Co}]/gu;

/** Puts wrapped text on one line, with single spaces. */
export function unwrap(text: string): string {
  return text
    .replace(INVISIBLE, '')
    .replace(/\s{2,}|[^\S\n ]/g, (space) => (space.includes('\n') ? '\n' : ' '))
    .replace(UNSPACED_WRAP, '')
    .replaceAll('\n', ' ')
    .trim();
}

function fenced(text: string): string {
  const body = text
    .replace(INVISIBLE, '')
    .replace(/^\s*\n/, '')
    .trimEnd();
  const longestRun = (body.match(/`{3,}/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}\n${body}\n${fence}`;
}

function textOf(block: Block): string {
  if (block.kind === 'code') return fenced(block.text);
  const text = unwrap(block.text);
  if (block.kind === 'heading') return `${'#'.repeat(block.level)} ${text}`;
  // A root prompt or a comment would otherwise pass for a heading.
  return /^(#+\s|```|~~~)/.test(text) ? fenced(text) : text;
}

const hasContent = (block: Block): boolean => /[\p{L}\p{N}]/u.test(block.text);

/** `marked` holds the blocks as they are written, with their page ends. Neighbours are merged. */
function ocrSpansOf(blocks: Block[], marked: string[]): Span[] {
  const spans: Span[] = [];
  let start = 0;
  for (const [n, written] of marked.entries()) {
    const text = written.replaceAll(PAGE_END, '');
    if (blocks[n].isOcr && text) {
      const joinsLast = spans.at(-1)?.[1] === start - 2;
      spans.push([(joinsLast ? spans.pop() : undefined)?.[0] ?? start, start + text.trimEnd().length]);
    }
    start += text.length;
  }
  return spans;
}

/** Writes blocks in the notation that the rest of docqac reads: `#` headings, code fences and blank lines. */
export function contentOf({ blocks, isPaged, pageLabels }: Layout): DocumentContent {
  const marked = blocks.map((block) =>
    hasContent(block) ? `${textOf(block)}\n\n` : PAGE_END.repeat(block.text.split(PAGE_END).length - 1),
  );
  const pageTexts = marked.join('').split(PAGE_END);
  const text = pageTexts.join('').trimEnd();
  const content = blocks.some(({ isOcr }) => isOcr) ? { text, ocr: ocrSpansOf(blocks, marked) } : { text };
  if (!isPaged) return content;
  const pages = [0];
  for (const [n, page] of pageTexts.slice(0, -2).entries()) pages.push(Math.min(pages[n] + page.length, text.length));
  return { ...content, pages, ...(pageLabels && { pageLabels }) };
}

/** The declared title, or else a heading near the start, or else a first line that is no sentence. */
export function titleOf({ title = '', blocks }: Layout): string {
  const opening = blocks.filter(hasContent).slice(0, 3);
  const firstLine = opening.length > 1 && opening[0].kind === 'paragraph' ? opening[0].text.trim() : '';
  const candidates = [
    title.trim(),
    opening.find(({ kind }) => kind === 'heading')?.text,
    /^[^|]{3,80}[\p{L}\p{N})]$/u.test(firstLine) && firstLine,
  ];
  return unwrap((candidates.find(Boolean) || '').replaceAll(PAGE_END, ''));
}
