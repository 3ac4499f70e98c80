import { DocqacError } from '../core/errors.js';

/** A search for any of `from` also finds each of `to`. In a two-way rule the lists are the same. */
export interface SynonymRule {
  from: string[];
  to: string[];
}

/** Solr's delimited boost, as in `couch|0.8`. */
const BOOST = /\|\d*\.?\d+$/;

/** A backslash takes the meaning from the character after it, and stays in the piece. */
function splitAt(separator: string, text: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === '\\') at++;
    else if (text.startsWith(separator, at)) {
      pieces.push(text.slice(start, at));
      start = at + separator.length;
    }
  }
  return [...pieces, text.slice(start)];
}

function termsOf(side: string): string[] {
  return splitAt(',', side)
    .map((term) => term.trim().replace(BOOST, '').replace(/\\(.)/gs, '$1').trim())
    .filter((term) => term !== '');
}

/** Reads one line of a Solr synonym file. A blank line and a comment hold no rule. */
export function parseSynonymRule(line: string): SynonymRule | undefined {
  const text = line.trim();
  if (text === '' || text.startsWith('#')) return undefined;
  const sides = splitAt('=>', text).map(termsOf);
  if (sides.length > 2) throw new DocqacError('invalid_input', 'It has more than one "=>". Give each its own line.');
  const [from, to = from] = sides;
  if (from.length > 0 && to.length > 0) return { from, to };
  throw new DocqacError('invalid_input', 'A term is missing. Write "a, b" or "a => b".');
}
