import { LONGEST_PAGE_LABEL } from '../../../core/document.js';
import { hyphenMender } from '../hyphens.js';
import { type Block, code, heading, type Layout, PAGE_END, type PageListener, paragraph } from '../layout.js';
import { printedLabels, withoutBoilerplate } from './boilerplate.js';
import { extract } from './extract.js';
import { bylinesOf, headingLevels, identifierSpeller } from './headings.js';
import { paragraphsOf } from './page-breaks.js';
import { rowsOf } from './rows.js';
import { typographyOf } from './typography.js';

/** What programs put in the title field when the author has not. */
const PLACEHOLDER_TITLE =
  /^(\(?(untitled|unknown|anonymous|unspecified)\)?$|untitled.?(doc|\d)|about:blank|document\d*$|microsoft \w+ - |powerpoint presentation)/i;
const FILE_NAME =
  /\.(pdf|do[ct][xm]?|rtf|txt|od[tspg]|wpd|pages|xls[xm]?|pptx?|vsdx?|pub|dvi|tex|e?ps|indd|qx[dp]|pmd|cdr|dwg|s?html?|xml|jpe?g|png|tiff?|psd|tmp)$/i;

const differsFromSheets = (labels: string[]): boolean => labels.some((label, n) => label && label !== String(n + 1));

export async function readPdf(bytes: Uint8Array, onPage?: PageListener): Promise<Layout> {
  const { title, author, outline, labels, pages } = await extract(bytes, onPage);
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
  const bylines = bylinesOf(paragraphs, author, pages.length);
  const blocks = items.map((item): Block => {
    if (item === PAGE_END) return paragraph(PAGE_END);
    if (item.isCode) return code(item.text);
    const level = bylines.has(item) ? undefined : levelOf(item);
    return level ? heading(respell(mend(item.text)), level) : paragraph(mend(item.text));
  });
  const declared = labels && differsFromSheets(labels) ? labels : undefined;
  const pageLabels = (declared ?? printedLabels(laidOut))?.map((label) => label.slice(0, LONGEST_PAGE_LABEL));
  const differs = pageLabels && differsFromSheets(pageLabels);
  const isPlaceholder = PLACEHOLDER_TITLE.test(title.trim()) || FILE_NAME.test(title.trim());
  return { blocks, title: isPlaceholder ? undefined : title, isPaged: true, ...(differs && { pageLabels }) };
}
