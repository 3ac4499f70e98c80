import { GAP } from '../../text/gaps.js';
import { ROLE } from './roles.js';
import { CASE, type Vocabulary } from './vocabulary.js';

/** The stop words that are keywords in programming languages. */
const KEYWORDS = new Set(
  'and between do else for from having if in like not or unless until when where while with'.split(' '),
);
const SHORTEST_NOUN = 3;

/** By word: 1 where an English stop word is part of a name, and so may start a phrase: "the if statement", "for US citizens". */
export function namedStopWords({ tokens, roles, cases }: Vocabulary): Uint8Array {
  const { terms, keys, gaps, isStop, spellingIds, length, language } = tokens;
  const isNamed = new Uint8Array(length);
  const isUpper = (word: number): boolean => cases[spellingIds[word]] === CASE.upper;
  for (let word = 1; language === 'en' && word + 1 < length; word++) {
    const next = terms[word + 1];
    if (!isStop[terms[word]] || !isStop[terms[word - 1]] || isStop[next] || keys[next].length < SHORTEST_NOUN) continue;
    if (gaps[word] >= GAP.clause || gaps[word + 1] >= GAP.clause || isUpper(word - 1)) continue;
    const before = roles[terms[word - 1]];
    const followsArticle = before === ROLE.the || before === ROLE.a;
    const isAcronym = isUpper(word) && (followsArticle || before === ROLE.of || before === ROLE.preposition);
    isNamed[word] = Number(isAcronym || (followsArticle && KEYWORDS.has(keys[terms[word]])));
  }
  return isNamed;
}
