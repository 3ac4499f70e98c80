import { hyphenMender } from '../hyphens.js';
import { type Block, code, heading, type Layout, PAGE_END, type PageListener, paragraph } from '../layout.js';
import { withoutBoilerplate } from './boilerplate.js';
import { extract } from './extract.js';
import { bylinesOf, headingLevels, identifierSpeller } from './headings.js';
import { paragraphsOf } from './paragraphs.js';
import { rowsOf } from './rows.js';
import { typographyOf } from './typography.js';

/** What programs put in the title field when the author has not. */
const PLACEHOLDER_TITLE =
  /^(\(?(untitled|unknown|anonymous|unspecified)\)?$|untitled.?(doc|\d)|about:blank|document\d*$|microsoft \w+ - |powerpoint presentation)|\.[a-z]{3,4}$/i;

export async function readPdf(bytes: Uint8Array, onPage?: PageListener): Promise<Layout> {
  const { title, outline, pages } = await extract(bytes, onPage);
  const runs = pages.flatMap((page) => page.runs);
  if (!runs.some(({ text }) => /\p{L}/u.test(text))) {
    return { blocks: pages.map(() => paragraph(PAGE_END)), isPaged: true };
  }
  const laidOut = pages.map((page) => ({ ...page, rows: rowsOf(page.runs) }));
  const body = typographyOf(
    runs,
    laidOut.flatMap(({ rows }) => rows),
  );
  const items = paragraphsOf(withoutBoilerplate(laidOut, body.size), body);
  const paragraphs = items.filter((item) => item !== PAGE_END);
  const mend = hyphenMender(paragraphs.map(({ text }) => text));
  const levelOf = headingLevels(paragraphs, outline, body);
  const respell = identifierSpeller(paragraphs);
  const bylines = new Set(bylinesOf(paragraphs.slice(0, items.indexOf(PAGE_END)), pages.length));
  const blocks = items.map((item): Block => {
    if (item === PAGE_END) return paragraph(PAGE_END);
    if (item.isCode) return code(item.text);
    const level = bylines.has(item) ? undefined : levelOf(item);
    return level ? heading(respell(mend(item.text)), level) : paragraph(mend(item.text));
  });
  return { blocks, title: PLACEHOLDER_TITLE.test(title.trim()) ? undefined : title, isPaged: true };
}
