import { posix } from 'node:path';
import { decodeText } from './decode.js';
import { blocksOfNodes } from './html/blocks.js';
import type { Block, Layout } from './layout.js';
import { type Element, findOutermost, parseMarkup, type Root, textIn } from './markup.js';
import { type Parts, parsePart } from './office/parts.js';
import { unreadable } from './refusals.js';

/** Books differ in the namespace prefixes that they use. */
const elementsIn = (root: Root, name: string): Element[] =>
  findOutermost(root, (element) => element.name.split(':').pop() === name);

const isNavigation = ({ name, attribs }: Element): boolean =>
  name === 'nav' || /\b(pagebreak|noteref)\b/.test(attribs['epub:type'] ?? '');

/** Reads the chapters in the order of the book's spine. */
export function readEpub(parts: Parts): Layout {
  const packagePath = elementsIn(parsePart(parts, 'META-INF/container.xml'), 'rootfile')[0]?.attribs['full-path'];
  if (!parts[packagePath]) throw new Error('its list of chapters is missing');
  const book = parsePart(parts, packagePath);
  const hrefs = new Map(elementsIn(book, 'item').map(({ attribs }) => [attribs.id, attribs.href]));
  // Fonts are listed here too, in books that anyone may read.
  const locked = elementsIn(parsePart(parts, 'META-INF/encryption.xml'), 'CipherReference');
  const lockedPaths = new Set(locked.map(({ attribs }) => decodeURIComponent(attribs.URI)));
  const leftOut: Layout['leftOut'] = [];
  const chapters = new Set(elementsIn(book, 'itemref').map(({ attribs }) => hrefs.get(attribs.idref) ?? attribs.idref));
  const blocks = [...chapters].flatMap((href): Block[] => {
    const path = posix.join(posix.dirname(packagePath), decodeURIComponent(href));
    if (lockedPaths.has(path)) throw unreadable('The book is encrypted with DRM. Get a copy without it.');
    if (parts[path]) return blocksOfNodes(parseMarkup(decodeText(parts[path]), 'html').children, isNavigation);
    leftOut.push({ part: `chapter ${href}`, reason: 'It is missing from the book, or is not HTML.' });
    return [];
  });
  const title = textIn(elementsIn(book, 'title').slice(0, 1));
  // A book must declare a title, so converters make one up.
  return { blocks, leftOut, title: title.replace(/^(unknown( title)?|untitled)$/i, '') };
}
