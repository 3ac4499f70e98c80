import { DomHandler, DomUtils, Parser } from 'htmlparser2';
import { LIMITS } from '../../core/limits.js';
import { tooDeep } from './refusals.js';

export type Root = DomHandler['root'];
export type Node = Root['children'][number];
export type Element = ReturnType<typeof DomUtils.getElementsByTagName>[number];

/** The nesting limit makes it safe to walk the tree by recursion. */
class ShallowHandler extends DomHandler {
  override onopentag(name: string, attributes: Record<string, string>): void {
    if (this.tagStack.length > LIMITS.nesting) throw tooDeep();
    super.onopentag(name, attributes);
  }
}

export function parseMarkup(markup: string, syntax: 'html' | 'xml'): Root {
  const handler = new ShallowHandler();
  new Parser(handler, { xmlMode: syntax === 'xml', recognizeSelfClosing: true }).end(markup);
  return handler.root;
}

export const isElement = (node: Node): node is Element => 'attribs' in node;

/** The elements below a node that pass a test, in document order, without those inside one that passed. */
export function findOutermost(parent: Root | Element, test: string | ((element: Element) => boolean)): Element[] {
  const found: Element[] = [];
  const visit = (node: Node): void => {
    if (!isElement(node)) return;
    if (typeof test === 'string' ? node.name === test : test(node)) found.push(node);
    else node.children.forEach(visit);
  };
  parent.children.forEach(visit);
  return found;
}

export const textIn = (nodes: Root | Node | Node[]): string => DomUtils.textContent(nodes);

/** Without white space. */
export const lengthOf = (node: Root | Element | Element[]): number => textIn(node).replace(/\s+/g, '').length;

export const isMostlyLinks = (element: Element): boolean =>
  lengthOf(findOutermost(element, 'a')) > lengthOf(element) / 2;
