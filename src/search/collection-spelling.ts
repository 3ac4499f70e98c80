import { typoLikelihood } from '../decoder/instant/typos.js';
import { type Completion, completeWord } from '../index/collection/completions.js';
import { Matcher } from '../index/collection/matcher.js';
import type { Clause } from '../index/collection/query.js';
import type { SegmentView } from '../index/collection/segment-view.js';
import { normalise } from '../text/normalise.js';
import { wordsOf } from '../text/words.js';

/** The letters that must be typed before each kind of slip is looked for. */
const SHORTEST = { word: 3, oneEdit: 4, twoEdits: 7 };
const LONGEST = 40;
/** A pasted text may have many unknown words, and each costs a walk through the vocabulary. */
const MOST_CORRECTED = 4;
/** A number or a code is typed with care, and its neighbour is another thing. */
const LETTERS = /^[\p{L}\p{M}]+$/u;

/** A word that the visible documents have, and the prefix of it that the typed text may be a slip for. */
export interface Reading {
  prefix: string;
  word: Completion;
  likelihood: number;
}

/** Best first. Two edits are tried only where one leads to no visible word. */
export async function readingsOf(
  views: readonly SegmentView[],
  typed: string,
  isFinished: boolean,
): Promise<Reading[]> {
  if (!LETTERS.test(typed) || typed.length < SHORTEST.oneEdit || typed.length > LONGEST) return [];
  const tables = await Promise.all(views.map(({ segment }) => segment.words()));
  for (const maxEdits of typed.length < SHORTEST.twoEdits ? [1] : [1, 2]) {
    const slips = { maxEdits, inFirstLetter: maxEdits === 1 };
    const corrections = new Map(
      tables.flatMap(({ trie }) => trie.corrections(typed, slips)).map((each) => [each.prefix, each]),
    );
    const found = [...corrections.values()].map(async (correction): Promise<Reading[]> => {
      const words = correction.edits > 0 ? await completeWord(views, correction.prefix, isFinished ? 8 : 1) : [];
      // A correction stops short of a last letter that was mistyped or left out.
      const fits = ({ key }: Completion): boolean =>
        !isFinished || key.length <= Math.max(typed.length + 1, correction.prefix.length);
      const word = words.find(fits);
      return word ? [{ prefix: correction.prefix, word, likelihood: typoLikelihood(typed, correction) }] : [];
    });
    const readings = (await Promise.all(found)).flat();
    if (readings.length > 0)
      return readings.sort((a, b) => b.likelihood * b.word.weight - a.likelihood * a.word.weight);
  }
  return [];
}

/** `wifi` as "wi fi", where a visible document has those two words together. */
async function splitWord(views: readonly SegmentView[], word: string): Promise<string | undefined> {
  const matchers = await Promise.all(views.map(Matcher.open));
  let best: { text?: string; holders: number } = { holders: 0 };
  for (let cut = 1; cut < Math.min(word.length, LONGEST); cut++) {
    const words = [word.slice(0, cut), word.slice(cut)];
    const matches = await Promise.all(matchers.map((matcher) => matcher.match({ kind: 'phrase', words })));
    const holders = matches.reduce((sum, { documents }) => sum + documents.length, 0);
    if (holders > best.holders) best = { text: words.join('-'), holders };
  }
  return best.text;
}

async function correctWord(views: readonly SegmentView[], word: string, isLast: boolean): Promise<string | undefined> {
  if (word.length < SHORTEST.word) return undefined;
  const split = await splitWord(views, word);
  if (split) return split;
  const [finished] = isLast && LETTERS.test(word) ? await completeWord(views, word, 1) : [];
  return (finished ?? (await readingsOf(views, word, true))[0]?.word)?.key;
}

/** The query with its unknown words corrected, or its last word finished. Undefined where nothing changes. */
export async function correctQuery(
  views: readonly SegmentView[],
  query: string,
  absent: readonly Clause[],
): Promise<string | undefined> {
  const unknown = new Set(absent.filter(({ kind }) => kind === 'word').map(({ words }) => words[0]));
  if (unknown.size === 0) return undefined;
  const words = wordsOf(query);
  let corrected = query;
  for (const word of words
    .filter(({ text }) => unknown.has(normalise(text)))
    .slice(0, MOST_CORRECTED)
    .reverse()) {
    const better = await correctWord(views, normalise(word.text), word === words.at(-1));
    if (better) corrected = corrected.slice(0, word.start) + better + corrected.slice(word.end);
  }
  return corrected === query ? undefined : corrected;
}
