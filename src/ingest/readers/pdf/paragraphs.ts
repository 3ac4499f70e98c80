import { UNSPACED_SIGN } from '../layout.js';
import { BULLET, ENUMERATOR } from '../text/lines.js';
import { type Row, textOf } from './rows.js';
import { isLarge, type Typography } from './typography.js';

/** Rows that belong together, with a line break between one and the next. */
export interface Paragraph {
  text: string;
  first: Row;
  last: Row;
  isCode: boolean;
  /** The page on which it ends, from 0. */
  page: number;
}

const SENTENCE_END = /[.!?:。！？：]["”’»)]?$/;
const CONTINUATION = new RegExp(`^(\\p{Ll}|${UNSPACED_SIGN})`, 'u');
const FIRST_WORD = new RegExp(`^(${UNSPACED_SIGN}{1,3}|\\S*)`, 'u');

/** How many rows on each side show where a column ends. */
const NEIGHBOURS = 4;

const lastCell = (row: Row): Row['cells'][number] => row.cells[row.cells.length - 1];
const hasEnded = (row: Row): boolean => SENTENCE_END.test(lastCell(row).text.slice(-2));
export const isSameSize = (a: Row, b: Row): boolean => Math.abs(a.size - b.size) < 0.12 * a.size;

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
export function runsOn(row: Row, next: Row): boolean {
  return isSameSize(row, next) && !hasEnded(row) && textOf(row).length > 20 && CONTINUATION.test(next.cells[0].text);
}

export const opensColumn = (row: Row, next: Row): boolean =>
  next.y - row.y > 4 * row.size && next.cells[0].left > lastCell(row).right;

/** The same for whole paragraphs. A name or a German noun may continue a sentence too, after a line that is full. */
export function continuesOverBreak({ first, last, isCode }: Paragraph, next: Paragraph): boolean {
  if (isCode || next.isCode) return false;
  if (runsOn(last, next.first)) return true;
  const [ending, { text }] = [lastCell(last), next.first.cells[0]];
  const isFull =
    ending.text.length > 40 &&
    ending.right > Math.max(lastCell(first).right, lastCell(next.first).right) - 4 * last.size;
  const isSameType =
    Math.abs(last.size - next.first.size) < 0.2 && [...next.first.fonts].some((font) => last.fonts.has(font));
  const isPlain = last.cells.length + next.first.cells.length === 2 && !BULLET.test(text) && !ENUMERATOR.test(text);
  return isFull && isSameType && isPlain && /[\p{L},]$/u.test(ending.text);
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
  const [row, { text }] = [paragraph.last, next.cells[0]];
  if (
    !isSameSize(row, next) ||
    BULLET.test(text) ||
    (next.opensNote && paragraph.first.opensNote && next.size < 0.95 * body.size)
  )
    return false;
  const step = (row.y - next.y) / row.size;
  if (step < 0) return false;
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

export function paragraphsOfPage(rows: Row[], page: number, body: Typography): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  for (const [n, row] of rows.entries()) {
    const open = paragraphs.at(-1);
    const isCode = [...row.fonts].every((font) => body.codeFonts.has(font));
    const neighbours = rows.slice(Math.max(0, n - 1 - NEIGHBOURS), n + NEIGHBOURS);
    if (open && (open.isCode ? isCode : continues(open, row, neighbours, body))) {
      Object.assign(open, { text: `${open.text}\n${lineOf(row, open.isCode)}`, last: row });
    } else {
      const text = isCode ? lineOf(row, true) : lineOf(row, false).replace(BULLET, '');
      paragraphs.push({ text, first: row, last: row, isCode, page });
    }
  }
  return paragraphs;
}
