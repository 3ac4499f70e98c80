import { type Block, code, heading, paragraph, tableRow } from '../layout.js';
import { type Element, findOutermost, isElement, type Node, parseMarkup, textIn } from '../markup.js';

const names = (list: string): Set<string> => new Set(list.split(' '));

const NOT_TEXT = names(
  'title script style noscript template svg canvas iframe object audio video select textarea rt rp annotation',
);
const BLOCKS = names(
  'address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form ' +
    'header hgroup hr legend li main menu nav ol p section summary table td th tr ul',
);
const HEADING = /^h[1-6]$/;

const isInPageLink = (element: Element): boolean => element.name === 'a' && !!element.attribs.href?.startsWith('#');

function isHidden({ name, attribs, parent }: Element): boolean {
  // In a heading, a button holds the title of a section that folds.
  if (name === 'button') return !HEADING.test((parent as Element).name);
  if (NOT_TEXT.has(name) || attribs['aria-hidden'] === 'true') return true;
  if (attribs.hidden !== undefined) return attribs.hidden !== 'until-found';
  return (
    /display:\s*none/i.test(attribs.style ?? '') || /\b(sr-only|visually-hidden|linenos)\b/.test(attribs.class ?? '')
  );
}

/** A permalink sign, or the mark of a footnote, which would stick to the word before it. */
function isReferenceMark(element: Element): boolean {
  if (element.name === 'sup') return findOutermost(element, isInPageLink).length > 0;
  if (element.name !== 'a' || !element.attribs.href?.includes('#')) return false;
  return /^(|[¶§#↑↩🔗]\ufe0e?|\[\d+\])$/u.test(textIn(element).trim());
}

class BlockWriter {
  readonly blocks: Block[] = [];
  #text = '';

  constructor(readonly isLeftOut: (element: Element) => boolean) {}

  write(nodes: Node[]): Block[] {
    for (const node of nodes) this.#visit(node);
    this.#endParagraph();
    return this.blocks;
  }

  #visit(node: Node): void {
    if (node.type === 'text') this.#text += node.data;
    if (!isElement(node) || this.#skips(node)) return;
    if (node.name === 'br') this.#endParagraph();
    else if (node.name === 'pre') this.#add(code(this.#verbatim(node)));
    else if (HEADING.test(node.name)) this.#add(heading(this.#flatten(node), Number(node.name[1])));
    else if (node.name === 'tr') this.#addRow(node);
    else if (BLOCKS.has(node.name)) {
      this.#endParagraph();
      this.write(node.children);
    } else for (const child of node.children) this.#visit(child);
  }

  #skips(element: Element): boolean {
    return isHidden(element) || isReferenceMark(element) || this.isLeftOut(element);
  }

  #verbatim(node: Node): string {
    if (!isElement(node)) return node.type === 'text' ? node.data : '';
    if (node.name === 'br') return '\n';
    return this.#skips(node) ? '' : node.children.map((child) => this.#verbatim(child)).join('');
  }

  #blocksIn(element: Element): Block[] {
    return new BlockWriter(this.isLeftOut).write(element.children);
  }

  #flatten(element: Element): string {
    return this.#blocksIn(element)
      .map((block) => block.text)
      .join(' ');
  }

  /** A row of plain cells is one line. Any other row is page layout, and its cells keep their own structure. */
  #addRow(row: Element): void {
    const cells = row.children.filter(isElement).map((cell) => (this.#skips(cell) ? [] : this.#blocksIn(cell)));
    const isPlain = cells.every((blocks) => blocks.length <= 1 && blocks.every(({ kind }) => kind === 'paragraph'));
    const blocks = cells.flat();
    for (const block of isPlain ? [tableRow(blocks.map(({ text }) => text))] : blocks) this.#add(block);
  }

  #add(block: Block): void {
    this.#endParagraph();
    this.blocks.push(block);
  }

  #endParagraph(): void {
    if (/\S/.test(this.#text)) this.blocks.push(paragraph(this.#text));
    this.#text = '';
  }
}

export function blocksOfNodes(nodes: Node[], isLeftOut: (element: Element) => boolean = () => false): Block[] {
  return new BlockWriter(isLeftOut).write(nodes);
}

/** For HTML that is all content, such as a converter writes. */
export function blocksOfHtml(html: string): Block[] {
  return blocksOfNodes(parseMarkup(html, 'html').children);
}
