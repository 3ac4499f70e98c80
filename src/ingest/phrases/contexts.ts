import { enumerate } from '../../core/enumeration.js';
import { traitOf } from '../../index/lexicon/lexicon.js';
import { GAP } from '../../text/gaps.js';
import { ROLE } from './roles.js';
import { CASE, TERM, type Vocabulary } from './vocabulary.js';

/** What precedes a phrase. The values from `verb` on are natural phrase boundaries. */
// biome-ignore format: a scale
export const LEFT_CONTEXTS = [
  'capital', 'content', 'verb', 'modal', 'be', 'otherStop', 'conjunction', 'preposition', 'of', 'determiner', 'the',
  'a', 'clause', 'bracket', 'sentence', 'openingArticle', 'block', 'quote', 'alias', 'naming',
] as const;
export const LEFT = enumerate(LEFT_CONTEXTS);

/** What follows a phrase. The values from `verb` on are natural phrase boundaries. */
// biome-ignore format: a scale
export const RIGHT_CONTEXTS = [
  'capital', 'content', 'verb', 'article', 'otherStop', 'of', 'conjunction', 'modal', 'relative', 'sign', 'comma',
  'closingBracket', 'sentence', 'block', 'quote', 'call', 'bracket', 'colon', 'be', 'definition', 'acronym',
] as const;
export const RIGHT = enumerate(RIGHT_CONTEXTS);

const byRole = (contexts: Partial<Record<keyof typeof ROLE, number>>, otherwise: number): number[] =>
  Object.keys(ROLE).map((role) => contexts[role as keyof typeof ROLE] ?? otherwise);

const LEFT_BY_ROLE = byRole({ ...LEFT, defining: LEFT.verb }, LEFT.otherStop);
const RIGHT_BY_ROLE = byRole(
  {
    ...RIGHT,
    naming: RIGHT.verb,
    defining: RIGHT.definition,
    the: RIGHT.article,
    a: RIGHT.article,
    determiner: RIGHT.article,
  },
  RIGHT.otherStop,
);

const SELDOM_AFTER_ARTICLE = traitOf(0.04);

/** By word: the context of a phrase that starts there, and of one that ends there. */
export function classifyContexts(vocabulary: Vocabulary): { lefts: Uint8Array; rights: Uint8Array } {
  const { length } = vocabulary.tokens;
  const lefts = new Uint8Array(length);
  const rights = new Uint8Array(length);
  for (let word = 0; word < length; word++) {
    lefts[word] = leftOf(vocabulary, word);
    rights[word] = rightOf(vocabulary, word + 1);
  }
  return { lefts, rights };
}

function leftOf(vocabulary: Vocabulary, word: number): number {
  const { gaps, terms, text, starts, keys } = vocabulary.tokens;
  const { roles } = vocabulary;
  if (gaps[word] === GAP.block) return LEFT.block;
  if (gaps[word] === GAP.sentence) return LEFT.sentence;
  if (gaps[word] === GAP.clause) return text[starts[word] - 1] === '(' ? LEFT.bracket : LEFT.clause;

  const role = roles[terms[word - 1]];
  const isArticle = role === ROLE.the || role === ROLE.a;
  if (isArticle && gaps[word - 1] >= GAP.sentence) return LEFT.openingArticle;
  // "called the X", "known as a X", "referred to as X", ", or X"
  let cue = isArticle ? word - 2 : word - 1;
  if (gaps[cue] === GAP.clause && keys[terms[cue]] === 'or') return LEFT.alias;
  if (cue > 1 && keys[terms[cue]] === 'as') cue -= keys[terms[cue - 1]] === 'to' ? 2 : 1;
  if (roles[terms[cue]] === ROLE.naming) return LEFT.naming;
  if (gaps[word] === GAP.quote) return LEFT.quote;
  if (role !== ROLE.content) return LEFT_BY_ROLE[role];
  if (isVerbLike(vocabulary, word - 1)) return LEFT.verb;
  return isCapitalised(vocabulary, word - 1) && gaps[word - 1] < GAP.sentence ? LEFT.capital : LEFT.content;
}

function rightOf(vocabulary: Vocabulary, next: number): number {
  const { gaps, terms } = vocabulary.tokens;
  if (gaps[next] === GAP.block) return RIGHT.block;
  if (gaps[next] === GAP.sentence) return RIGHT.sentence;
  if (gaps[next] === GAP.clause) return punctuationBefore(vocabulary, next);
  const role = vocabulary.roles[terms[next]];
  if (role === ROLE.be && gaps[next + 1] === GAP.space) {
    const following = vocabulary.roles[terms[next + 1]];
    if (following === ROLE.a || following === ROLE.the) return RIGHT.definition;
  }
  if (gaps[next] === GAP.quote) return RIGHT.quote;
  if (role !== ROLE.content) return RIGHT_BY_ROLE[role];
  if (isCapitalised(vocabulary, next)) return RIGHT.capital;
  return isVerbLike(vocabulary, next) ? RIGHT.verb : RIGHT.content;
}

function punctuationBefore({ tokens, cases }: Vocabulary, next: number): number {
  const { text, starts, ends, spellingIds } = tokens;
  const from = ends[next - 1];
  if (text[from] === '(') return RIGHT.call;
  switch (text[text[from] === ' ' ? from + 1 : from]) {
    case '(':
      return cases[spellingIds[next]] >= CASE.mixed && text[ends[next]] === ')' && text[starts[next] - 1] === '('
        ? RIGHT.acronym
        : RIGHT.bracket;
    case ')':
      return RIGHT.closingBracket;
    case ',':
    case ';':
      return RIGHT.comma;
    case ':':
    case '—':
    case '–':
      return RIGHT.colon;
    case '"':
    case '”':
    case '’':
    case '`':
    case '*':
      return RIGHT.quote;
    default:
      return RIGHT.sign;
  }
}

function isCapitalised({ tokens, cases }: Vocabulary, word: number): boolean {
  return cases[tokens.spellingIds[word]] !== CASE.lower;
}

/** A known word that is seldom part of a noun phrase: a verb or an adverb. */
function isVerbLike(vocabulary: Vocabulary, word: number): boolean {
  const term = vocabulary.tokens.terms[word];
  const afterArticle = vocabulary.feature(term, TERM.afterArticle);
  if (afterArticle === 0) return false;
  const beforeArticle = vocabulary.feature(term, TERM.beforeArticle);
  return (
    beforeArticle > afterArticle || (afterArticle < SELDOM_AFTER_ARTICLE && vocabulary.feature(term, TERM.heads) === 0)
  );
}
