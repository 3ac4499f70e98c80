import type { Paragraph } from './paragraphs.js';
import { isLarge, type Typography } from './typography.js';

/** "Chapter 3", "Appendix B", "Part IV", "第3章", or the number alone. */
const NUMBERED =
  /^(?:(?:\p{L}{2,15}\.? )?(?:\d{1,3}|[IVXL]{1,6}|\p{Lu})[.:]?|[第제].{1,6}[章部編篇장]|[付附][録录錄] ?\w)$/u;
/** "CHAPTER" and "TWENTY-ONE", each on a line of its own. */
const SPELLED = /^\p{Lu}{2,15}(?:[ -]\p{Lu}{2,15}){0,2}$/u;
const MOST_LABEL_LINES = 2;

function labels(title: Paragraph, { text, first, isCode }: Paragraph, body: Typography): boolean {
  // A bare number may be set larger than its title. Larger words are a heading of their own.
  const isLarger = first.size > title.first.size && !/^[\dIVXL]+$/.test(text);
  if (isCode || isLarger || first.y < title.first.y) return false;
  return NUMBERED.test(text) ? isLarge(first, body) : title.page > 0 && SPELLED.test(text);
}

/** Books set a chapter's number on a line above its title. This makes one paragraph of the two, at the top of a page. */
export function withChapterLabelJoined(page: Paragraph[], body: Typography): Paragraph[] {
  for (let count = Math.min(MOST_LABEL_LINES, page.length - 1); count > 0; count--) {
    const title = page[count];
    // A title that has its own number is the first section of a chapter without a title.
    if (!isLarge(title.first, body) || /^\w{1,3}\.\d|^.$/u.test(title.text)) continue;
    const lines = page.slice(0, count);
    if (!lines.every((line) => labels(title, line, body))) continue;
    return [{ ...title, text: [...lines, title].map(({ text }) => text).join('\n') }, ...page.slice(count + 1)];
  }
  return page;
}
