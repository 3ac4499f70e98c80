import { PAGE_END } from '../layout.js';
import { withChapterLabelJoined } from './chapter-labels.js';
import { continuesOverBreak, isSameSize, opensColumn, type Paragraph, paragraphsOfPage, runsOn } from './paragraphs.js';
import type { Row } from './rows.js';
import type { Typography } from './typography.js';

type Item = Paragraph | typeof PAGE_END;

/** Up to the end of the last whole sentence. */
const WHOLE_SENTENCES = /^.*(?:(?:\p{Ll}{3}|\))[.!?]\s+(?=\p{Lu})|。)/su;

/** Where the footnotes at the end of `items` start. They are smaller than the text, and at least one has a mark. */
function footnotesStart(items: Paragraph[], textSize: number): number {
  const start = 1 + items.findLastIndex((item) => item.first.size > 0.95 * textSize);
  return items.slice(start).some((item) => item.first.opensNote) ? start : items.length;
}

/** A word that is broken over a page goes to the first, even if a caption or a table stands between its halves. */
function mendBrokenWord(before: Paragraph[], next: Paragraph): void {
  const broken = before.findLast(({ last }) => isSameSize(last, next.first));
  if (!broken?.text.endsWith('-') || !runsOn(broken.last, next.first)) return;
  const [tail] = next.text.split(/\s/, 1);
  broken.text += `\n${tail}`;
  next.text = next.text.slice(tail.length);
}

/** Joins a paragraph that goes on in the next column. The footnotes that stood between its halves come after it. */
function joinColumns(page: Paragraph[]): Paragraph[] {
  const joined: Paragraph[] = [];
  for (const next of page) {
    const before = joined.at(-1);
    const start = before && opensColumn(before.last, next.first) ? footnotesStart(joined, next.first.size) : 0;
    const open = joined[start - 1];
    if (open && continuesOverBreak(open, next))
      Object.assign(open, { text: `${open.text}\n${next.text}`, last: next.last });
    else joined.push(next);
  }
  return joined;
}

/**
 * All the pages' paragraphs, with a `PAGE_END` for each page. A paragraph that goes on over a page holds that mark in
 * its text. Footnotes must stay on their page, so they come before the sentence that goes over.
 */
export function paragraphsOf(pages: Row[][], body: Typography): Item[] {
  const joined = pages.map((rows, n) => joinColumns(withChapterLabelJoined(paragraphsOfPage(rows, n, body), body)));
  const runsOver = joined.map((page, n) => {
    const next = joined[n + 1]?.[0];
    if (!next || next.isCode) return false;
    mendBrokenWord(page, next);
    const start = footnotesStart(page, next.first.size);
    const open = page[start - 1];
    if (!open || !continuesOverBreak(open, next)) return false;
    const sentences = start < page.length ? (WHOLE_SENTENCES.exec(open.text)?.[0] ?? '') : '';
    // Where one sentence fills a page, that page's footnotes go to the page before.
    const kept = sentences.length > open.text.lastIndexOf(PAGE_END) ? sentences : '';
    page.splice(start - 1, 1, ...(kept ? [{ ...open, text: kept }] : []));
    Object.assign(next, {
      text: `${open.text.slice(kept.length)}\n${PAGE_END}${next.text.trimStart()}`,
      first: open.first,
    });
    return true;
  });
  return joined.flatMap((page, n) => (runsOver[n] ? page : [...page, PAGE_END]));
}
