import { UNSPACED_SIGN } from '../layout.js';
import { commonest } from './tally.js';

/** A piece of text in one font. `left` and `right` run along the writing, `y` rises across it; all in points. */
export interface Run {
  text: string;
  left: number;
  right: number;
  y: number;
  size: number;
  font: string;
}

/** Text on one baseline, at the size that most of it has. Wide gaps part it into cells. */
export interface Row {
  cells: Run[];
  y: number;
  size: number;
  fonts: Set<string>;
  /** It starts as a footnote does, with a raised mark or a number. */
  opensNote: boolean;
}

/** Gaps, in multiples of the font size. */
const GAP = { word: 0.15, cell: 1.6 };

const LABEL = /^(\P{L}{1,12}|\(?\w{1,4}[.)]|[A-Z](\.\d+)*)$/u;
const NOTE_MARK = /^(\d{1,3}[.)]? ?\p{Lu}|[*∗†‡¹²³⁴-⁹])/u;
const SPACE_IN_UNSPACED = new RegExp(`(?<=${UNSPACED_SIGN}) (?=${UNSPACED_SIGN})`, 'gu');

/** TeX draws an accent as a sign of its own, before its letter. */
const COMBINING: Record<string, string> = {
  '´': '\u0301',
  '`': '\u0300',
  '¨': '\u0308',
  ˆ: '\u0302',
  '˜': '\u0303',
  '¸': '\u0327',
  ˇ: '\u030c',
  '˚': '\u030a',
  '˝': '\u030b',
  '˘': '\u0306',
};
const LOOSE_ACCENT = /([´¨ˆ˜¸ˇ˚˝˘]|(?<=\p{L})`(?=[aeiou])) ?([a-zı])/giu;

/** Ligatures and Arabic letter shapes. */
const PRESENTATION_FORM = /[\ufb00-\ufdcf\ufe70-\ufefc]/g;

function spelled(text: string): string {
  return text
    .replace(LOOSE_ACCENT, (loose, accent, letter) => {
      const composed = (letter.replace('ı', 'i') + COMBINING[accent]).normalize();
      return composed.length === 1 ? composed : loose;
    })
    .replace(PRESENTATION_FORM, (form) => form.normalize('NFKC'))
    .replace(SPACE_IN_UNSPACED, '')
    .trim();
}

export const textOf = (row: Row): string => row.cells.map(({ text }) => text).join(' ');

function rowOf(runs: Run[]): Row {
  const { y, size } = runs.reduce((widest, run) => (run.text.length > widest.text.length ? run : widest));
  const isFootnoteMark = (run: Run): boolean =>
    run.size < 0.85 * size && run.y > y + 0.2 * size && /^[a-z]?[\d,*∗†‡ ]*$/.test(run.text);
  const cells: Run[] = [];
  for (const run of runs) {
    const cell = cells.at(-1);
    const text = isFootnoteMark(run) ? '' : run.text;
    const gap = cell ? (run.left - cell.right) / size : 0;
    if (!cell || gap < -GAP.cell || (gap > GAP.cell && !LABEL.test(cell.text.trim()))) cells.push({ ...run, text });
    else
      Object.assign(cell, {
        text: `${cell.text}${gap > GAP.word ? ' ' : ''}${text}`,
        right: Math.max(cell.right, run.right),
      });
  }
  for (const cell of cells) cell.text = spelled(cell.text);
  const worded = runs.filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
  const opensNote = isFootnoteMark(runs[0]) || NOTE_MARK.test(cells[0].text);
  return { cells, y, size, opensNote, fonts: new Set((worded.length > 0 ? worded : runs).map(({ font }) => font)) };
}

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdcf\ufe70-\ufefc]/;

/** Hebrew and Arabic lines are mirrored, so that the rest of the reader need know only one direction. */
function inReadingOrder(runs: Run[]): Run[] {
  if (runs.filter(({ text }) => RIGHT_TO_LEFT.test(text)).length * 2 < runs.length) return runs;
  return runs.map((run) => ({ ...run, left: -run.right, right: -run.left })).sort((a, b) => a.left - b.left);
}

function baselinesOf(runs: Run[]): Run[][] {
  const lines: Run[][] = [];
  for (const run of runs) {
    const line = lines.at(-1) ?? [];
    const last = line.at(-1);
    // Some programs make bold by drawing the same text twice.
    if (last?.text === run.text && Math.abs(last.left - run.left) + Math.abs(last.y - run.y) < 0.1 * run.size) continue;
    if (last && Math.abs(run.y - last.y) < 0.6 * Math.max(run.size, last.size)) line.push(run);
    else lines.push([run]);
  }
  return lines;
}

/** Two cells of like width, each with several words, are lines of two columns. */
function spansColumns({ cells }: Row): boolean {
  if (cells.length !== 2) return false;
  const width = cells[1].right - cells[0].left;
  return cells.every(({ left, right, text }) => right - left > 0.25 * width && text.length > 15);
}

/** Most programs draw one column after the other. For those that draw across both, this restores that order. */
function byColumn(rows: Row[]): Row[] {
  const spanning = rows.filter(spansColumns);
  if (spanning.length < 3 || spanning.length < rows.length / 2) return rows;
  const gutter = commonest(spanning.map(({ cells }) => Math.round(cells[1].left))) - spanning[0].size;
  const [first, last] = [rows.indexOf(spanning[0]), rows.indexOf(spanning[spanning.length - 1])];
  const column = (isRight: boolean): Row[] =>
    rows
      .slice(first, last + 1)
      .map((row) => ({ ...row, cells: row.cells.filter(({ left }) => left > gutter === isRight) }))
      .filter(({ cells }) => cells.length > 0);
  const rest = rows.slice(last + 1);
  return [...rows.slice(0, first), ...column(false), ...column(true), ...rest];
}

/** A page's rows, in reading order. */
export function rowsOf(runs: Run[]): Row[] {
  return byColumn(baselinesOf(runs).map(inReadingOrder).map(rowOf));
}
