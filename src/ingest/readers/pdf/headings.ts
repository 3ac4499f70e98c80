import type { Bookmark } from './extract.js';
import type { Paragraph } from './paragraphs.js';
import { countsOf } from './tally.js';
import type { Typography } from './typography.js';

const LONGEST_HEADING = 160;
/** What comes more often is the label of a box, such as "Note". */
const MOST_REPEATS = 8;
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

/** Returns what gives a paragraph's heading level: its number's depth, its place in the outline, or its size's rank. */
export function headingLevels(
  paragraphs: Paragraph[],
  outline: Bookmark[],
  body: Typography,
): (paragraph: Paragraph) => number | undefined {
  const bookmarked = addLevels(outline, 1, new Map());
  const isShort = ({ text, isCode }: Paragraph): boolean =>
    !isCode && text.length <= LONGEST_HEADING && /\p{L}{2}/u.test(text);
  const isLarge = ({ first }: Paragraph): boolean => first.size > 1.15 * body.size;
  const largeSizes = paragraphs
    .filter((item) => isShort(item) && isLarge(item))
    .map(({ first }) => Math.round(first.size));
  const sizes = [...new Set(largeSizes)].sort((a, b) => b - a);
  const repeats = countsOf(paragraphs.filter(isShort).map(({ text }) => text));
  return (paragraph) => {
    const { text, first } = paragraph;
    if (!isShort(paragraph) || (repeats.get(text) ?? 0) > MOST_REPEATS) return undefined;
    const depth = SECTION_NUMBER.exec(text)?.[0].split('.').length;
    const level = bookmarked.get(keyOf(text));
    if (isLarge(paragraph)) return level ?? depth ?? sizes.indexOf(Math.round(first.size)) + 1;
    // At the size of the text, a heading still has a font of its own.
    const standsOut = !first.fonts.has(body.font) && first.size > 0.95 * body.size && first.cells.length === 1;
    if (!standsOut || /[,;:。]$/.test(text)) return undefined;
    const isTitleLike =
      text.length < 60 && /^\p{Lu}/u.test(text) && ![...first.fonts].some((font) => body.codeFonts.has(font));
    return level ?? (/[.\d]$/.test(text) ? undefined : (depth ?? (isTitleLike ? sizes.length + 1 : undefined)));
  };
}
