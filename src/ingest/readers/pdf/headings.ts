import type { Bookmark } from './extract.js';
import type { Paragraph } from './paragraphs.js';
import { countsOf } from './tally.js';
import { isLarge, type Typography } from './typography.js';

const LONGEST_HEADING = 160;
/** Text that repeats more often than this is the label of a box, such as "Note", and not a heading. */
const MOST_REPEATS = 8;
/** In pages. */
const SHORTEST_BOOK = 10;
const SECTION_NUMBER = /^(?:\d{1,3}|[A-Z](?=\.\d))(?:\.\d{1,3})*(?=\.? )/;

/** Bookmarks often leave the section's number out. */
const keyOf = (title: string): string =>
  title
    .replace(SECTION_NUMBER, '')
    .replace(/\P{L}+/gu, '')
    .toLowerCase();

function addLevels(bookmarks: Bookmark[], level: number, levels: Map<string, number>): Map<string, number> {
  for (const { title, items } of bookmarks) {
    levels.set(keyOf(title), level);
    if (level < 6) addLevels(items, level + 1, levels);
  }
  return levels;
}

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

/** Returns a function that gives a heading's level, from the outline, its number's depth or its font size. */
export function headingLevels(
  paragraphs: Paragraph[],
  outline: Bookmark[],
  body: Typography,
): (paragraph: Paragraph) => number | undefined {
  const bookmarked = addLevels(outline, 1, new Map());
  const short = paragraphs.filter(isShort);
  const repeats = countsOf(short.map(({ text }) => text));
  const sizes = [
    ...new Set(short.filter(({ first }) => isLarge(first, body)).map(({ first }) => Math.round(first.size))),
  ];
  return (paragraph) => {
    const { text, first } = paragraph;
    if (!isShort(paragraph) || (repeats.get(text) ?? 0) > MOST_REPEATS) return undefined;
    const level = bookmarked.get(keyOf(text));
    const isHeading =
      isLarge(first, body) || (standsOut(paragraph, body) && (level || readsLikeTitle(paragraph, body)));
    if (!isHeading) return undefined;
    const rank = sizes.filter((size) => size > Math.round(first.size)).length + 1;
    return level ?? SECTION_NUMBER.exec(text)?.[0].split('.').length ?? rank;
  };
}

/** On a book's title page, the subtitle and the authors are set large but head nothing. */
export function bylinesOf(firstPage: Paragraph[], pageCount: number): Paragraph[] {
  const isTitlePage = pageCount >= SHORTEST_BOOK && firstPage.every(({ text }) => text.length <= LONGEST_HEADING);
  const largest = Math.max(...new Set(firstPage.map(({ first }) => first.size)));
  return isTitlePage ? firstPage.filter(({ first }) => first.size < largest) : [];
}

/** TeX draws a heading's underscores as rules, which are not text. The document's code has the name in full. */
export function identifierSpeller(paragraphs: Paragraph[]): (heading: string) => string {
  const identifiers = new Set(paragraphs.flatMap(({ text }) => (text.includes('_') ? text.split(/\W+/) : [])));
  return (heading) => {
    const joined = heading.replaceAll(' ', '_');
    return identifiers.has(joined) ? joined : heading;
  };
}
