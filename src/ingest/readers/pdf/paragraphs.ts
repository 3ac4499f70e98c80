import { PAGE_END, UNSPACED_SIGN } from '../layout.js';
import { BULLET, ENUMERATOR } from '../text/lines.js';
import { type Row, textOf } from './rows.js';
import { isLarge, type Typography } from './typography.js';

/** Rows that belong together, with a line break between one and the next. */
export interface Paragraph {
  text: string;
  first: Row;
  last: Row;
  isCode: boolean;
}

const SENTENCE_END = /[.!?:。！？：]["”’»)]?$/;
const CONTINUATION = new RegExp(`^(\\p{Ll}|${UNSPACED_SIGN})`, 'u');
const FIRST_WORD = new RegExp(`^(${UNSPACED_SIGN}{1,3}|\\S*)`, 'u');

/** How many rows on each side show where a column ends. */
const NEIGHBOURS = 4;

const lastCell = (row: Row): Row['cells'][number] => row.cells[row.cells.length - 1];
const hasEnded = (row: Row): boolean => SENTENCE_END.test(lastCell(row).text.slice(-2));
const isSameSize = (a: Row, b: Row): boolean => Math.abs(a.size - b.size) < 0.12 * a.size;

/** Whether the next row's first word would have fitted after this one, which means that the break was meant. */
function stopsShort(row: Row, next: Row, neighbours: Row[]): boolean {
  const cell = lastCell(row);
  const column = neighbours.map(lastCell).filter(({ left, right }) => left < cell.right && right > cell.left);
  const edge = Math.max(cell.right, ...column.map(({ right }) => right));
  const { text, left, right } = next.cells[0];
  const wordWidth = ((FIRST_WORD.exec(text)?.[0].length ?? 0) / text.length) * (right - left);
  return cell.right + wordWidth + 2 * row.size < edge;
}

/** Across a page or column break, only the words show whether a paragraph continues. */
function runsOn(row: Row, next: Row): boolean {
  return isSameSize(row, next) && !hasEnded(row) && textOf(row).length > 20 && CONTINUATION.test(next.cells[0].text);
}

/** A table's row goes on only in its last cell. */
function startsTableRow(row: Row, next: Row): boolean {
  return next.cells.length > 1 || (row.cells.length > 1 && next.cells[0].left < lastCell(row).left - row.size);
}

/** For a row of running text that stands directly below the paragraph. */
function wrapsInto({ first, last: row }: Paragraph, next: Row, neighbours: Row[]): boolean {
  const [ending, { text, left }] = [lastCell(row).text, next.cells[0]];
  if (/\p{L}[-\u00ad\u2010]$/u.test(ending.slice(-2))) return true;
  if (startsTableRow(row, next)) return false;
  const changesFont = ![...next.fonts].some((font) => row.fonts.has(font));
  const isIndented = row !== first && left > row.cells[0].left + 0.8 * row.size;
  if (hasEnded(row) && (changesFont || isIndented || ENUMERATOR.test(text))) return false;
  const isInMidSentence = !hasEnded(row) && !changesFont && ending.length > 30 && /^\p{Ll}/u.test(text);
  const followsHeading = changesFont && textOf(row).length < 50 && /^\p{Lu}/u.test(text);
  return isInMidSentence || !(followsHeading || stopsShort(row, next, neighbours));
}

function continues(paragraph: Paragraph, next: Row, neighbours: Row[], body: Typography): boolean {
  const [row, { text, left }] = [paragraph.last, next.cells[0]];
  if (!isSameSize(row, next) || BULLET.test(text)) return false;
  const step = (row.y - next.y) / row.size;
  const opensColumn = step < -4 && left > lastCell(row).right;
  if (step < 0) return opensColumn && runsOn(row, next);
  // Abstracts and quotations may be set more loosely than the rest.
  const isLoose = step > 1.15 * Math.max(body.leading, 1.2);
  if (isLoose) return step < 1.8 && runsOn(row, next) && !stopsShort(row, next, neighbours);
  // A title's lines may break anywhere, however much room is left.
  return isLarge(row, body) ? !ENUMERATOR.test(text) : wrapsInto(paragraph, next, neighbours);
}

const lineOf = (row: Row, isCode: boolean): string =>
  row.cells
    .map(({ text }) => text)
    .filter(Boolean)
    .join(isCode ? '  ' : ' | ');

function paragraphsOfPage(rows: Row[], body: Typography): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  for (const [n, row] of rows.entries()) {
    const open = paragraphs.at(-1);
    const isCode = [...row.fonts].every((font) => body.codeFonts.has(font));
    const neighbours = rows.slice(Math.max(0, n - 1 - NEIGHBOURS), n + NEIGHBOURS);
    if (open && (open.isCode ? isCode : continues(open, row, neighbours, body))) {
      Object.assign(open, { text: `${open.text}\n${lineOf(row, open.isCode)}`, last: row });
    } else {
      const text = isCode ? lineOf(row, true) : lineOf(row, false).replace(BULLET, '');
      paragraphs.push({ text, first: row, last: row, isCode });
    }
  }
  return paragraphs;
}

/** Footnotes stand between the halves of a paragraph that goes over the page, so only a broken word is mended. */
function mendBrokenWord(before: Paragraph[], next: Paragraph): void {
  const broken = before.findLast(({ last }) => isSameSize(last, next.first));
  if (!broken?.text.endsWith('-') || !runsOn(broken.last, next.first)) return;
  const [tail] = next.text.split(/\s/, 1);
  broken.text += `\n${tail}`;
  next.text = next.text.slice(tail.length);
}

/** The document's paragraphs, with a `PAGE_END` for each page. */
export function paragraphsOf(pages: Row[][], body: Typography): (Paragraph | typeof PAGE_END)[] {
  const all: (Paragraph | typeof PAGE_END)[][] = [];
  let previous: Paragraph[] = [];
  for (const rows of pages) {
    const paragraphs = paragraphsOfPage(rows, body);
    const [open, next] = [previous.at(-1), paragraphs.at(0)];
    if (next && !next.isCode) mendBrokenWord(previous, next);
    if (open && next && !open.isCode && !next.isCode && runsOn(open.last, next.first)) {
      // A paragraph that continues on the next page holds the `PAGE_END` mark inside its text.
      Object.assign(next, { text: `${open.text}\n${PAGE_END}${next.text.trimStart()}`, first: open.first });
      all[all.length - 1].splice(-2);
    }
    all.push([...paragraphs, PAGE_END]);
    previous = paragraphs;
  }
  return all.flat();
}
