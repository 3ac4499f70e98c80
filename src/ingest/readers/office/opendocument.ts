import { type Block, heading, type Layout, PAGE_END, paragraph, tableRow } from '../layout.js';
import { type Element, findOutermost, isElement, type Node, textIn } from '../markup.js';
import { encrypted } from '../refusals.js';
import { type Parts, parsePart, titleIn } from './parts.js';
import { sheetOf } from './sheet.js';

const LEFT_OUT = ['text:tracked-changes', 'text:table-of-content', 'office:annotation', 'svg:title', 'svg:desc'];
const SPACES = ['text:s', 'text:tab', 'text:line-break'];
const SLIDE_BOILERPLATE = ['page-number', 'footer', 'header', 'date-time'];

/** Notes and frames are anchored in mid-sentence, and are read after it. */
const isAnchored = ({ name }: Element): boolean => name === 'text:note' || name.startsWith('draw:');

function inlineText(node: Node): string {
  if (!isElement(node)) return textIn(node);
  if (SPACES.includes(node.name)) return '\n';
  return LEFT_OUT.includes(node.name) || isAnchored(node) ? '' : node.children.map(inlineText).join('');
}

function blocksOfParagraph(element: Element): Block[] {
  const text = inlineText(element);
  const isHeading = element.name === 'text:h' || element.attribs['text:style-name'] === 'Title';
  const block = isHeading ? heading(text, Number(element.attribs['text:outline-level']) || 1) : paragraph(text);
  return [block, ...findOutermost(element, isAnchored).flatMap(blocksOf)];
}

function blocksOf(element: Element): Block[] {
  const { name, attribs, children, parent } = element;
  if (LEFT_OUT.includes(name) || SLIDE_BOILERPLATE.includes(attribs['presentation:class'])) return [];
  if (name === 'text:p' || name === 'text:h') return blocksOfParagraph(element);
  const blocks = children.filter(isElement).flatMap(blocksOf);
  const texts = (): string[] => blocks.map(({ text }) => text);
  if (name === 'table:table-row') return [tableRow(texts())];
  if (name === 'draw:page') return [...blocks, paragraph(PAGE_END)];
  if (attribs['presentation:class'] === 'title') return [heading(texts().join('\n'), 2)];
  const isSheet = name === 'table:table' && (parent as Element).name === 'office:spreadsheet';
  return isSheet ? sheetOf(attribs['table:name'] ?? '', blocks) : blocks;
}

/** Text documents, spreadsheets and presentations. */
export function readOpenDocument(parts: Parts): Layout {
  const manifest = parsePart(parts, 'META-INF/manifest.xml');
  if (findOutermost(manifest, 'manifest:encryption-data').length > 0) throw encrypted();
  const content = parsePart(parts, 'content.xml');
  return {
    blocks: findOutermost(content, 'office:body').flatMap(blocksOf),
    title: titleIn(parts, 'meta.xml'),
    isPaged: findOutermost(content, 'office:presentation').length > 0,
  };
}
