import { bookmarkedLevels } from './bookmarked-headings.js';
import type { Bookmark } from './outline.js';
import type { Paragraph } from './paragraphs.js';
import { commonest, countsOf } from './tally.js';
import { isLarge, type Typography } from './typography.js';

const LONGEST_HEADING = 160;
/** Text that repeats more often than this is the label of a box, such as "Note", and not a heading. */
const MOST_REPEATS = 8;
/** Fewer do not show what the sizes of type mean. */
const FEWEST_BOOKMARKS = 3;
/** In pages. */
const SHORTEST_BOOK = 10;
const SECTION_NUMBER = /^(?:\d{1,3}|[A-Z](?=\.\d))(?:\.\d{1,3})*(?=\.? )/;

/** A title, a half title and the page between them. */
const MOST_TITLE_PAGES = 3;

function isShort({ text, isCode }: Paragraph): boolean {
  return !isCode && text.length <= LONGEST_HEADING && /\p{L}{2}/u.test(text);
}

/** At the size of the text, a heading still has a font and a line of its own. */
function standsOut({ text, first }: Paragraph, body: Typography): boolean {
  const hasOwnFont = !first.fonts.has(body.font) && first.size > 0.95 * body.size;
  return hasOwnFont && first.cells.length === 1 && !/[,;:。]$/.test(text);
}

function readsLikeTitle({ text, first }: Paragraph, body: Typography): boolean {
  if (/[.\d]$/.test(text)) return false;
  const hasCode = [...first.fonts].some((font) => body.codeFonts.has(font));
  return SECTION_NUMBER.test(text) || (text.length < 60 && /^\p{Lu}/u.test(text) && !hasCode);
}

const sizeOf = ({ first }: Paragraph): number => Math.round(first.size);

/** The level that each size of type has in the outline. Another size is one level below the next larger. */
function levelsBySize(bookmarked: Map<Paragraph, number>): (size: number) => number {
  const sizes = [...new Set([...bookmarked.keys()].map(sizeOf))].sort((a, b) => a - b);
  const levels = sizes.map((size) =>
    commonest([...bookmarked].flatMap(([each, level]) => (sizeOf(each) === size ? [level] : []))),
  );
  return (size) => {
    const n = sizes.findIndex((known) => known >= size);
    return n < 0 ? 1 : levels[n] + Number(sizes[n] > size);
  };
}

/** Returns a function that gives a heading's level, from the outline, its number's depth or its font size. */
export function headingLevels(
  paragraphs: Paragraph[],
  outline: Bookmark[],
  body: Typography,
): (paragraph: Paragraph) => number | undefined {
  const short = paragraphs.filter(isShort);
  const bookmarked = bookmarkedLevels(short, outline, (each) => isLarge(each.first, body) || standsOut(each, body));
  const repeats = countsOf(short.map(({ text }) => text));
  const sizes = [...new Set(short.filter(({ first }) => isLarge(first, body)).map(sizeOf))];
  const isOutlined = bookmarked.size >= FEWEST_BOOKMARKS;
  const listsSections = isOutlined && new Set(bookmarked.values()).size > 1;
  const levelOfSize = isOutlined
    ? levelsBySize(bookmarked)
    : (own: number): number => sizes.filter((size) => size > own).length + 1;
  return (paragraph) => {
    const { text, first } = paragraph;
    if (bookmarked.has(paragraph)) return bookmarked.get(paragraph);
    if (!isShort(paragraph) || (repeats.get(text) ?? 0) > MOST_REPEATS) return undefined;
    const depth = SECTION_NUMBER.exec(text)?.[0].split('.').length;
    // Where the outline lists sections, other bold lines are the heads of tables and the terms of lists.
    const isMinorHeading = standsOut(paragraph, body) && readsLikeTitle(paragraph, body) && (depth || !listsSections);
    if (!isLarge(first, body) && !isMinorHeading) return undefined;
    // An item of a numbered list must not outrank the outline's chapters.
    if (isOutlined) return Math.max(depth ?? 1, levelOfSize(sizeOf(paragraph)));
    return depth ?? levelOfSize(sizeOf(paragraph));
  };
}

/** Subtitles and authors are set large but head nothing: those on a book's title pages, and the declared author. */
export function bylinesOf(paragraphs: Paragraph[], author: string, pageCount: number): Set<Paragraph> {
  const opening = Array.from({ length: MOST_TITLE_PAGES }, (_, n) => paragraphs.filter(({ page }) => page === n));
  const largestOf = (page: Paragraph[]): Paragraph | undefined =>
    page.toSorted((a, b) => b.first.size - a.first.size)[0];
  const title = largestOf(opening.find((page) => page.length > 0) ?? []);
  const isTitlePage = (page: Paragraph[]): boolean =>
    pageCount >= SHORTEST_BOOK &&
    largestOf(page)?.text === title?.text &&
    (page[0] !== opening[0][0] || page.every(({ text }) => text.length <= LONGEST_HEADING));
  const authors = author.split(/[,;&] ?| and /).filter((name) => name.includes(' '));
  const isByline = (paragraph: Paragraph, page: Paragraph[]): boolean =>
    paragraph !== title &&
    (isTitlePage(page)
      ? paragraph.page > 0 || paragraph.first.size !== title?.first.size
      : authors.some((name) => paragraph.text.replace(/^by /i, '').startsWith(name.trim())));
  return new Set(opening.flatMap((page) => page.filter((paragraph) => isByline(paragraph, page))));
}

/** TeX draws a heading's underscores as rules, which are not text. The document's code has the name in full. */
export function identifierSpeller(paragraphs: Paragraph[]): (heading: string) => string {
  const identifiers = new Set(paragraphs.flatMap(({ text }) => (text.includes('_') ? text.split(/\W+/) : [])));
  return (heading) => {
    const joined = heading.replaceAll(' ', '_');
    return identifiers.has(joined) ? joined : heading;
  };
}
