import type { Bookmark } from './outline.js';
import type { Paragraph } from './paragraphs.js';

/** In letters and digits. A page may put a label such as "Appendix B" before the bookmark's title. */
const LONGEST_LABEL = 24;
/** How far a heading's baseline may lie above and below the height that its bookmark points to, in its own sizes. */
const REACH = { above: 1.5, below: 4 };

const keyOf = (text: string): string =>
  text
    .normalize('NFKC')
    .replace(/[^\p{L}\p{N}]+/gu, '')
    .toLowerCase();

/** Either may have a number that the other lacks. */
function isSameTitle(printed: string, bookmarked: string): boolean {
  const [shorter, longer] = [printed, bookmarked].sort((a, b) => a.length - b.length);
  return shorter !== '' && longer.endsWith(shorter) && longer.length - shorter.length <= LONGEST_LABEL;
}

/**
 * The level of each paragraph that the outline points to. It is found by its words on the bookmark's page, or else
 * by its place there. `candidates` are short enough to be headings, and `looksLikeHeading` judges by type alone.
 */
export function bookmarkedLevels(
  candidates: Paragraph[],
  outline: Bookmark[],
  looksLikeHeading: (paragraph: Paragraph) => boolean,
): Map<Paragraph, number> {
  const keys = new Map(candidates.map((paragraph) => [paragraph, keyOf(paragraph.text)]));
  // Bookmarks with no page are looked for among all that looks like a heading.
  const byPage = new Map<number | undefined, Paragraph[]>([[undefined, candidates.filter(looksLikeHeading)]]);
  for (const paragraph of candidates) byPage.set(paragraph.page, [...(byPage.get(paragraph.page) ?? []), paragraph]);
  const levels = new Map<Paragraph, number>();
  const freeOn = (page?: number): Paragraph[] => (byPage.get(page) ?? []).filter((each) => !levels.has(each));
  const byTitle = ({ title, page, top }: Bookmark): Paragraph | undefined => {
    const key = keyOf(title);
    const isNamed = (paragraph: Paragraph): boolean => {
      const printed = keys.get(paragraph) ?? '';
      if (looksLikeHeading(paragraph)) return isSameTitle(printed, key);
      return printed.replace(/^\d+/, '') === key.replace(/^\d+/, '');
    };
    const named = freeOn(page).filter(isNamed);
    const styled = named.some(looksLikeHeading) ? named.filter(looksLikeHeading) : named;
    if (top !== undefined) styled.sort((a, b) => Math.abs(a.first.y - top) - Math.abs(b.first.y - top));
    // TeX may put the anchor at the foot of the page before the heading.
    return (
      styled[0] ??
      (page === undefined
        ? undefined
        : freeOn(page + 1)
            .filter(looksLikeHeading)
            .slice(0, 1)
            .find(isNamed))
    );
  };
  const byPlace = ({ page, top = Number.NaN }: Bookmark): Paragraph | undefined =>
    freeOn(page)
      .filter(looksLikeHeading)
      .find(({ first: { y, size } }) => y < top + REACH.above * size && y > top - REACH.below * size);
  let unplaced = outline;
  for (const find of [byTitle, byPlace]) {
    unplaced = unplaced.filter((bookmark) => {
      const paragraph = find(bookmark);
      if (paragraph) levels.set(paragraph, bookmark.level);
      return !paragraph;
    });
  }
  return levels;
}
