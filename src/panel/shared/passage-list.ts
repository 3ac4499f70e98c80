import type { Passage } from '../../core/wire.js';
import { create } from './dom.js';
import { markedText } from './marks.js';

/** A URL is a link only if it leads to a web page: `javascript:` and the like stay text. */
export function webAddress(url: string | undefined): string | undefined {
  return url && /^https?:\/\//i.test(url) ? url : undefined;
}

export interface PassageDisplay {
  hrefOf(passage: Passage): string | undefined;
  /** For passages from several documents. */
  titleOf?(passage: Passage): string;
  opensNewTab?: boolean;
}

/** In characters, around a passage's first match. */
const EXCERPT = { before: 60, after: 150 };

/** From `floor` on, and cut at spaces where there are any. Marks of headings and fences are blanked, to keep the offsets. */
function excerptOf({ snippet, start, matches }: Passage, floor: number): HTMLElement {
  const text = snippet.replace(/^(#+ |[`~=-]{3,}\w*$)/gm, (marks) => ' '.repeat(marks.length));
  const match = matches.find(([from]) => from >= start + floor);
  const [first, last] = match ? match.map((offset) => offset - start) : [floor, floor];
  let [from, to] = [Math.max(floor, first - EXCERPT.before), last + EXCERPT.after];
  if (from > floor) from += text.slice(from, first).search(/\s/) + 1;
  if (to < text.length) to -= /\s\S{0,20}$/.exec(text.slice(last, to))?.[0].length ?? 0;
  const marked = markedText(text.slice(from, to), start + from, matches);
  return create('p', { dir: 'auto' }, from > floor && '… ', marked, to < text.length && '\u00a0…');
}

/** A pasted text may lack dozens of words, and the first few tell as much. */
const MOST_MISSING = 5;

function missingLine(words: string[]): HTMLElement {
  const listed = `${words.slice(0, MOST_MISSING).join(', ')}${words.length > MOST_MISSING ? ', …' : ''}`;
  return create('span', { class: 'missing' }, 'Missing: ', create('bdi', {}, listed));
}

/** Why a passage may not look like what was asked for. */
function remarksOn({ match, missing, ocr }: Passage): HTMLElement | false {
  const remarks = [
    match === 'meaning' && create('span', {}, 'Matched by meaning'),
    missing.length > 0 && missingLine(missing),
    ocr && create('span', { title: 'Some words may be misread' }, 'Read from a scan'),
  ];
  return remarks.some(Boolean) && create('div', { class: 'remarks' }, ...remarks);
}

function itemOf(passage: Passage, { hrefOf, titleOf, opensNewTab }: PassageDisplay): HTMLElement {
  const { snippet, start, matches, heading = '', page, pageLabel } = passage;
  // A passage that opens with its heading shows it once, above the text.
  const opensWithHeading = `${snippet}\n`.startsWith(`${heading}\n`);
  const title = titleOf?.(passage);
  const href = hrefOf(passage);
  const source = create(
    'div',
    { class: 'source' },
    title && create('bdi', { class: 'title' }, title),
    heading && heading !== title && create('bdi', {}, markedText(heading, start, opensWithHeading ? matches : [])),
    page !== undefined &&
      create('span', { class: 'page-number' }, pageLabel ? `p. ${pageLabel} (sheet ${page})` : `p. ${page}`),
  );
  const text = excerptOf(passage, opensWithHeading ? heading.length : 0);
  const remarks = remarksOn(passage);
  const link = { href, ...(opensNewTab && { target: '_blank', rel: 'noreferrer' }) };
  return create('li', {}, href ? create('a', link, source, text, remarks) : create('div', {}, source, text, remarks));
}

export function passageList(passages: Passage[], display: PassageDisplay): HTMLElement {
  return create('ol', { class: 'passages' }, ...passages.map((passage) => itemOf(passage, display)));
}
