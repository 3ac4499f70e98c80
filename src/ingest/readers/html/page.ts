import type { Layout } from '../layout.js';
import { type Element, findOutermost, isMostlyLinks, lengthOf, parseMarkup } from '../markup.js';
import { blocksOfNodes } from './blocks.js';
import { openFolds } from './folds.js';
import { withTitle } from './title.js';

const BOILERPLATE_ROLE = /^(navigation|banner|contentinfo|complementary|search|dialog|alertdialog|menu|menubar)$/;

/** Matches whole class names and ids only, since a section's id comes from its heading and may hold any word. */
const BOILERPLATE_NAME = new RegExp(
  '^((site|page|top|main|global|left|right|side|sphinx|doc|docs|mw)[-_]?)?' +
    '(nav|navbar|navigation|navheader|navfooter|navbox|menu|sidebar|footer|masthead|breadcrumbs?|toc|pagination|' +
    'editsection|skip[-_]?(link|nav)|cookie[-_]?(banner|notice|consent|bar))$',
  'i',
);

const CONTAINERS = ['div', 'ul', 'ol', 'table', 'td'];
/** Enough, in a container that is mostly links. */
const BOILERPLATE_HINT = /nav|menu|sidebar|header|footer|breadcrumb|related|share|social/i;

const isMain = (element: Element): boolean => element.name === 'main' || element.attribs.role === 'main';

function isWithin(element: Element, test: (ancestor: Element) => boolean): boolean {
  const parent = element.parent as Element | null;
  return !!parent?.attribs && (test(parent) || isWithin(parent, test));
}

const isContent = (element: Element): boolean => isMain(element) || ['article', 'section'].includes(element.name);

function isMarkedAsBoilerplate(element: Element): boolean {
  const { name, attribs } = element;
  if (['nav', 'dialog'].includes(name) || BOILERPLATE_ROLE.test(attribs.role ?? '')) return true;
  // Inside the content these hold notes and bylines.
  if (name === 'aside' || name === 'footer') return !isWithin(element, isContent) || isMostlyLinks(element);
  return name === 'header' && !isWithin(element, isContent) && findOutermost(element, 'h1').length === 0;
}

/** Themes give such names to the page's wrapper too, so a long element is dropped only if it is mostly links. */
function isNamedAsBoilerplate(element: Element, pageLength: number): boolean {
  const { name, attribs } = element;
  const labels = `${attribs.id ?? ''} ${attribs.class ?? ''}`;
  if (name === 'section' || /^h\d$/.test(name) || /\bsection\b/.test(labels)) return false;
  const isNamed = labels.split(' ').some((label) => BOILERPLATE_NAME.test(label));
  if (isNamed && lengthOf(element) < pageLength / 2) return true;
  return (isNamed || (CONTAINERS.includes(name) && BOILERPLATE_HINT.test(labels))) && isMostlyLinks(element);
}

/** Reads a whole web page: its main content, without what the site puts around it. */
export function readWebPage(html: string): Layout {
  const root = parseMarkup(html, 'html');
  openFolds(root);
  const main = findOutermost(root, isMain).filter((element) => lengthOf(element) > 0);
  const pageLength = lengthOf(main.length > 0 ? main : root);
  const isBoilerplate = (element: Element): boolean =>
    isMarkedAsBoilerplate(element) || isNamedAsBoilerplate(element, pageLength);
  const blocks = blocksOfNodes(main.length > 0 ? main : root.children, isBoilerplate);
  return withTitle(root, blocks);
}
