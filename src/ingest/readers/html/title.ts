import { type Block, type Layout, unwrap } from '../layout.js';
import { findOutermost, type Root, textIn } from '../markup.js';

const SEPARATOR = /(?: [-|–—·•:»/]+|:) /g;
const HOME_PAGE = /^(\w+:\/\/[^/]+)?[./]*(index\.\w+)?$/;

/** Each way to cut a title in two, from one half to the other. */
function halvesOf(title: string): Map<string, string> {
  return new Map(
    [...title.matchAll(SEPARATOR)].flatMap(({ index, 0: separator }) => {
      const [before, after] = [title.slice(0, index), title.slice(index + separator.length)];
      return [[before, after] as const, [after, before] as const];
    }),
  );
}

function linksHome(root: Root, text: string): boolean {
  return findOutermost(root, 'a').some(
    (link) => link.attribs.href && HOME_PAGE.test(link.attribs.href) && unwrap(textIn(link)) === text,
  );
}

/**
 * Sites add their own name to a page's title, and the first heading shows which part is the page's. If that heading
 * is the site's banner, it is dropped and the other part is the page's.
 */
export function withTitle(root: Root, blocks: Block[]): Layout {
  const [element] = findOutermost(root, ({ name }) => name === 'title' || name === 'svg');
  const title = element?.name === 'title' ? unwrap(textIn(element)) : '';
  const halves = halvesOf(title.slice(0, 1000));
  const parts = new Set([...halves.keys(), ...title.split(SEPARATOR)]);
  const headings = blocks.filter((block) => block.kind === 'heading');
  const [first, second] = headings.slice(0, 2).map(({ text }) => unwrap(text));
  if (!parts.has(first) || first === title) return { blocks, title };
  const isAboveOwnHeading = parts.has(second) && second !== first && blocks.indexOf(headings[1]) < 6;
  const isBanner = isAboveOwnHeading ? !linksHome(root, second) : title.endsWith(first) && linksHome(root, first);
  if (!isBanner) return { blocks, title: first };
  return {
    blocks: blocks.filter((block) => block !== headings[0]),
    title: isAboveOwnHeading ? second : halves.get(first),
  };
}
