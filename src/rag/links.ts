import type { Span } from '../core/document.js';

const LINKABLE = new Set(['http:', 'https:', 'file:']);
/** Lets a relative URL be parsed; it is never part of a link. */
const ANY_BASE = 'http://localhost/';
const REACH = 80;
/** Only plain words are sure to stand in the page as they do in its text. */
const WORDS_BEFORE = /(?<=[ \n])[\p{L}\p{N}]+(?: [\p{L}\p{N}]+){0,2}(?= $)/u;
const WORDS_AFTER = /(?<=^\s+)\p{L}+(?: [\p{L}\p{N}]+){0,2}(?=[,.;:]?\s)/u;

/** A hyphen is syntax in a text directive. The detour through UTF-8 replaces lone surrogates, which cannot be encoded. */
function encode(text: string): string {
  return encodeURIComponent(Buffer.from(text).toString().replace(/\s+/g, ' ')).replaceAll('-', '%2D');
}

/** The words on each side tell the browser which occurrence is meant. */
function textDirective(text: string, [start, end]: Span): string {
  const before = WORDS_BEFORE.exec(text.slice(Math.max(0, start - REACH), start))?.[0];
  const after = WORDS_AFTER.exec(text.slice(end, end + REACH))?.[0];
  const terms = [before && `${encode(before)}-`, encode(text.slice(start, end)), after && `-${encode(after)}`];
  return `:~:text=${terms.filter(Boolean).join(',')}`;
}

/** A link to a place in a document: its page, or else its words. None for a URL that could run a script. */
export function linkInto(
  url: string,
  text: string,
  span: Span | undefined,
  page: number | undefined,
): string | undefined {
  if (!URL.canParse(url, ANY_BASE) || !LINKABLE.has(new URL(url, ANY_BASE).protocol)) return undefined;
  if (page !== undefined) return `${url.split('#')[0]}#page=${page}`;
  if (!span) return url;
  const [address] = url.split(':~:');
  return `${address}${address.includes('#') ? '' : '#'}${textDirective(text, span)}`;
}
