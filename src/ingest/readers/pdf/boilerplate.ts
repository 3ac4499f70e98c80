import { type Row, textOf } from './rows.js';
import { commonest, countsOf } from './tally.js';

export interface Page {
  rows: Row[];
  bottom: number;
  top: number;
}

/** Shares of the page's height. In the outer margin a row need not stand apart from the text to be a header. */
const MARGIN = { outer: 0.07, inner: 0.18 };
const MOST_HEADER_ROWS = 4;

/** A number alone, or as in "- 3 -", "Page 3 of 9" and "第3页". Only punctuation may stand around it. */
const PAGE_NUMBER =
  /^[\p{P}\s|]*((page|seite|página|pagina|стр\.?|страница|σελίδα|עמוד|صفحة|第) ?)?(?<number>\d{1,4}|[ivxlc]{1,7})( ?(\/|\p{L}{2,4}) ?\d{1,4})?( ?(页|頁|ページ))?[\p{P}\s|]*$/iu;

const SENTENCE_END = /\p{Sentence_Terminal}$/u;

/** The rows at one edge of a page that stand apart from its text. */
function rowsAtEdge({ rows, bottom, top }: Page, edge: number): Row[] {
  const depthOf = (row: Row): number => Math.abs(row.y - edge);
  const nearest = rows.toSorted((a, b) => depthOf(a) - depthOf(b)).slice(0, MOST_HEADER_ROWS + 1);
  const last = nearest.slice(0, MOST_HEADER_ROWS).findLastIndex((row, n) => {
    const share = depthOf(row) / (top - bottom);
    const standsApart = !nearest[n + 1] || depthOf(nearest[n + 1]) - depthOf(row) > 1.7 * row.size;
    return share < MARGIN.outer || (share < MARGIN.inner && standsApart);
  });
  return nearest.slice(0, last + 1);
}

/** Keys for matching a row across pages: its words, or the offset between its number and the page's. */
function signaturesOf(row: Row, pageNumber: number): string[] {
  const text = textOf(row);
  const numbers = [/^\d+(?= )/, /(?<= )\d+$/].flatMap((pattern) => pattern.exec(text) ?? []);
  const counters = numbers.map((number) => Number(number) - pageNumber);
  // Sentences that differ only in a number are numbered clauses, not headers.
  const words = SENTENCE_END.test(text) ? text : text.replace(/\d+/g, '0');
  return [words, ...new Set(counters)].map((signature) => `${Math.round(row.y)} ${signature}`);
}

/** The rows that hold only their page's number. A year or an amount looks the same, but is not in step with the pages. */
function pageNumberRows(candidates: { row: Row; page: number }[]): Set<Row> {
  const numbered = candidates.flatMap(({ row, page }) => {
    const number = PAGE_NUMBER.exec(textOf(row))?.groups?.number;
    // Roman numerals all give NaN, so they count as one sequence.
    return number ? [{ row, offset: Number(number) - page }] : [];
  });
  const repeats = countsOf(numbered.map(({ offset }) => offset));
  return new Set(numbered.filter(({ offset }) => offset === 0 || (repeats.get(offset) ?? 0) > 1).map(({ row }) => row));
}

/** A page's first row is a header, however close to the text, if most pages open with the very same. */
function repeatedFirstRows(pages: Page[]): Row[] {
  const firsts = pages.flatMap(({ rows }) => (rows.length > 1 ? [rows[0]] : []));
  const repeats = countsOf(firsts.map(textOf));
  return firsts.filter((row) => (repeats.get(textOf(row)) ?? 0) > Math.max(2, 0.7 * pages.length));
}

/** Running headers, running footers and page numbers. */
function boilerplateOf(pages: Page[], bodySize: number): Set<Row> {
  const candidates = pages.flatMap((page, n) =>
    [...new Set([...rowsAtEdge(page, page.top), ...rowsAtEdge(page, page.bottom)])]
      .filter((row) => row.size < 1.25 * bodySize)
      .map((row) => ({ row, page: n + 1, height: Math.round(row.y), signatures: signaturesOf(row, n) })),
  );
  const repeats = countsOf(candidates.flatMap(({ signatures }) => signatures));
  const enough = pages.length > 3 ? 3 : 2;
  const pageNumbers = pageNumberRows(candidates);
  const running = candidates.filter(
    ({ row, signatures }) => pageNumbers.has(row) || signatures.some((key) => (repeats.get(key) ?? 0) >= enough),
  );
  // If most rows at a height are running headers, the others there are the headers of short chapters.
  const [all, marked] = [candidates, running].map((some) => countsOf(some.map(({ height }) => height)));
  const isReserved = (height: number): boolean => (marked.get(height) ?? 0) > 0.6 * (all.get(height) ?? 0);
  // A sentence there is the body of a page that has no header, unless it repeats.
  const repeating = new Set(running.map(({ row }) => row));
  const boilerplate = candidates
    .filter(({ row, height }) => isReserved(height) && (repeating.has(row) || !SENTENCE_END.test(textOf(row))))
    .map(({ row }) => row);
  const isEverything = boilerplate.length === pages.flatMap(({ rows }) => rows).length;
  return new Set(isEverything ? [] : [...boilerplate, ...repeatedFirstRows(pages)]);
}

/** A page's number, alone in its row or at either end of a running header. */
function printedNumberOf(row: Row): string | undefined {
  const alone = PAGE_NUMBER.exec(textOf(row))?.groups?.number;
  return (
    alone ??
    [row.cells.at(-1), row.cells[0]].map((cell) => PAGE_NUMBER.exec(cell?.text ?? '')?.groups?.number).find(Boolean)
  );
}

/**
 * The number that each page bears, for a file that declares no labels. Pages without one, such as the first of a
 * chapter, are counted from the others. It is empty for those before page 1, unless they bear a Roman numeral.
 */
export function printedLabels(pages: Page[]): string[] | undefined {
  const printed = pages.map((page) =>
    [...rowsAtEdge(page, page.bottom), ...rowsAtEdge(page, page.top)].flatMap((row) => printedNumberOf(row) ?? []),
  );
  const offsets = printed.flatMap((numbers, n) =>
    [...new Set(numbers)].filter(Number).map((number) => Number(number) - n),
  );
  if (offsets.length < 2) return undefined;
  const offset = commonest(offsets);
  if (offsets.filter((each) => each === offset).length < Math.max(2, pages.length / 2)) return undefined;
  return printed.map((numbers, n) => {
    if (n + offset < 1) return numbers.find((number) => /^\D/.test(number)) ?? '';
    return numbers.length === 0 || numbers.includes(String(n + offset)) ? String(n + offset) : '';
  });
}

const LEADER = /(?:[.·…] ?){4,}/g;
const PAGE_REFERENCE = /(?:[.·…] ?){3} ?(\d{1,4}|[ivxlc]{1,7})(?:[,–-] ?\d{1,4})*$/;

/** Contents and indexes repeat the text's own words, and would come before it as passages. */
function withoutListings(rows: Row[], pageCount: number): Row[] {
  const isEntry = (row: Row): boolean => {
    const page = PAGE_REFERENCE.exec(textOf(row).slice(-80))?.[1];
    return page !== undefined && !(Number(page) > pageCount);
  };
  const entries = rows.filter(isEntry);
  const [first, last] = [rows.indexOf(entries[0]), rows.indexOf(entries[entries.length - 1])];
  // Chapters are listed without dots, and long entries wrap.
  const isListing = entries.length > (last - first) / 3;
  const kept = rows.filter((row, n) => (isListing ? (n < first || n > last) && textOf(row).length > 1 : !isEntry(row)));
  for (const cell of kept.flatMap(({ cells }) => cells)) cell.text = cell.text.replace(LEADER, '… ');
  return kept;
}

/** Each page's rows, without headers, footers, page numbers, contents and indexes. */
export function withoutBoilerplate(pages: Page[], bodySize: number): Row[][] {
  const boilerplate = boilerplateOf(pages, bodySize);
  return pages.map(({ rows }) =>
    withoutListings(
      rows.filter((row) => !boilerplate.has(row)),
      pages.length,
    ),
  );
}
