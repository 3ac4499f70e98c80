import { DomUtils } from 'htmlparser2';
import { type Element, findOutermost, isElement, isMostlyLinks, type Node, type Root } from '../markup.js';

/** In the class of a panel, or of the control that opens it. */
const FOLD_CLASS =
  /accordion|collaps|spoiler|disclosure|expand|faq|(\b|_)(tabs?|answer)(\b|_)|tab(bed|item|content|pane|link)/i;
const POPUP = /menu|dialog|tooltip|listbox|modal|popup|popover|dropdown|\bnav|search|cookie/i;
const TARGET_ATTRIBUTES = ['aria-controls', 'data-bs-target', 'data-target'];

const isTab = ({ attribs }: Element): boolean =>
  attribs.role === 'tab' || /^(tab|pill)$/.test(attribs['data-bs-toggle'] ?? attribs['data-toggle']);

const hasFoldClass = ({ attribs }: Element): boolean => FOLD_CLASS.test(attribs.class ?? '');

const parentOf = ({ parent }: Element): Element | undefined => (parent && isElement(parent) ? parent : undefined);

/** A menu opens and closes as a panel does, but is no part of the text. */
function isContent(panel: Element): boolean {
  const { name, attribs } = panel;
  if (attribs.role === 'tabpanel') return true;
  return !POPUP.test(`${name} ${attribs.role} ${attribs.class}`) && !isMostlyLinks(panel);
}

function show({ attribs }: Element): void {
  for (const name of ['hidden', 'aria-hidden', 'style']) delete attribs[name];
}

/** What a control opens: the element that it names, or else the one after it or after its heading. */
function panelOf(control: Element, byId: Map<string, Element>): Element | null | undefined {
  const { name, attribs } = control;
  const target = TARGET_ATTRIBUTES.map((attribute) => attribs[attribute]).find(Boolean);
  if (target) return byId.get(target.replace(/^#/, ''));
  const parent = parentOf(control);
  const isClickable = name === 'button' || name === 'a';
  const folds =
    'aria-expanded' in attribs || (isClickable && (hasFoldClass(control) || (parent && hasFoldClass(parent))));
  if (!folds && !isTab(control)) return undefined;
  if (attribs.href?.startsWith('#') && attribs.href !== '#') return byId.get(attribs.href.slice(1));
  if (isTab(control) || name === 'a') return undefined;
  return DomUtils.nextElementSibling(control) ?? (parent && DomUtils.nextElementSibling(parent));
}

/** A quick test that most of a page's elements fail. */
function mayFold({ name, attribs }: Element): boolean {
  for (const attribute in attribs) if (/^(aria-|data-|hidden|style|role)/.test(attribute)) return true;
  return name === 'button' || (name === 'a' && attribs.href?.startsWith('#'));
}

/** Opens every closed tab and accordion, since a reader can. Each one's label becomes text before its panel. */
export function openFolds(root: Root): void {
  const elements: Element[] = [];
  const byId = new Map<string, Element>();
  const collect = (node: Node): void => {
    if (!isElement(node)) return;
    if (node.attribs.id) byId.set(node.attribs.id, node);
    if (mayFold(node)) elements.push(node);
    node.children.forEach(collect);
  };
  root.children.forEach(collect);
  for (const element of elements) {
    const { attribs } = element;
    const parent = parentOf(element);
    const isClosed = 'hidden' in attribs || 'aria-hidden' in attribs || attribs.style?.includes('none');
    const isPanel = (): boolean =>
      attribs.role === 'tabpanel' ||
      (attribs.role === 'region' && 'aria-labelledby' in attribs) ||
      (!['span', 'i'].includes(element.name) && (hasFoldClass(element) || (!!parent && hasFoldClass(parent))));
    if (isClosed && isPanel() && isContent(element)) show(element);
    const panel = 'aria-haspopup' in attribs ? undefined : panelOf(element, byId);
    if (!panel || !isContent(panel)) continue;
    show(panel);
    if (element.name === 'button') element.name = 'div';
    // The labels of tabs stand together in a strip, away from their panels.
    if (isTab(element) && findOutermost(element, (inner) => inner === panel).length === 0 && element !== panel) {
      element.name = 'div';
      DomUtils.prepend(panel, element);
    }
  }
}
