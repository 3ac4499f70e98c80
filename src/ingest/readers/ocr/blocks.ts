import { hyphenMender } from '../hyphens.js';
import { type Block, heading, type Layout, paragraph } from '../layout.js';
import { NO_TEXT_FOUND, type OcrLine, type OcrPage } from './ocr.js';

/** Times the size of the body's type. OCR measures type roughly, so only a clear difference counts. */
const HEADING_SIZE = 1.3;
const LONGEST_HEADING = 100;
/** A line at a page's edge is a running header or footer if this many pages, and half of all, have it. */
const FEWEST_REPEATS = 3;

const textOf = (lines: OcrLine[]): string => lines.map(({ text }) => text).join('\n');
const hasWord = (lines: OcrLine[]): boolean => /\p{L}{2}|\p{N}/u.test(textOf(lines));

function withoutRunningLines(pages: OcrLine[][][]): OcrLine[][][] {
  const keyOf = ([{ text }]: OcrLine[]): string => text.replace(/^\d+ |(?<=^|\s)\d+( of \d+)?$/g, '').trim();
  const edges = pages.map((page) => (page.length > 1 ? [page[0], page[page.length - 1]] : []));
  const candidates = edges.flat().filter((lines) => lines.length === 1 && !/[.!?]$/.test(lines[0].text));
  const counts = new Map<string, number>();
  for (const key of candidates.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  const least = Math.max(FEWEST_REPEATS, pages.length / 2);
  // The first stays, since it may be the title as well.
  const seen = new Set<string>(['']);
  const isRepeat = (key: string): boolean => seen.has(key) || !seen.add(key);
  const running = new Set(
    candidates.filter((lines) => (counts.get(keyOf(lines)) ?? 0) >= least && isRepeat(keyOf(lines))),
  );
  return pages.map((page) => page.filter((lines) => !running.has(lines)));
}

/** The blocks of each of a document's scanned pages. */
export function blocksOfScans(scans: OcrPage[]): Block[][] {
  const pages = withoutRunningLines(scans.map((scan) => ('paragraphs' in scan ? scan.paragraphs.filter(hasWord) : [])));
  const sizes = pages.flat(2).flatMap(({ text, size }) => text.split(' ').map(() => size));
  const bodySize = sizes.sort((a, b) => a - b)[sizes.length >> 1];
  const mend = hyphenMender(pages.flat().map(textOf));
  const blockOf = (lines: OcrLine[]): Block => {
    const text = mend(textOf(lines));
    const isLarge = lines.every(({ size }) => size >= HEADING_SIZE * bodySize);
    const isHeading = isLarge && text.length <= LONGEST_HEADING && /\p{L}{3}.*(?<![.,;])$/su.test(text);
    return { ...(isHeading ? heading(text, 2) : paragraph(text)), isOcr: true };
  };
  return pages.map((page) => page.map(blockOf));
}

/** Names a page that gave no text. Pages count from 1. */
export function leftOutPage(scan: OcrPage, page: number): NonNullable<Layout['leftOut']> {
  if ('problem' in scan) return [{ part: `page ${page}`, reason: scan.problem }];
  return scan.paragraphs.some(hasWord) ? [] : [{ part: `page ${page}`, reason: NO_TEXT_FOUND }];
}
