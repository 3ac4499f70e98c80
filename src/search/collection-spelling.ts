import type { Typed } from '../decoder/instant/typed.js';
import { mayBeSlip, typoLikelihood } from '../decoder/instant/typos.js';
import { type Completion, completeWord } from '../index/collection/completions.js';
import type { Clause } from '../index/collection/query.js';
import type { SegmentView } from '../index/collection/segment-view.js';
import {
  attemptsAt,
  prefixCorrections,
  rankReplacements,
  replaceWord,
  type UnknownWord,
  unknownWords,
  WORDS_PER_PREFIX,
} from '../index/correction.js';
import { normalise } from '../text/normalise.js';

/** A word is taken for a slip only if this many times as many documents have the other. */
const COMMONER_THAN_SLIP = 50;
const MOST_FINISHED_WORDS = 8;

/** A word that the visible documents have, and the prefix of it that the typed text may be a slip for. */
export interface Reading {
  prefix: string;
  word: Completion;
  likelihood: number;
}

/** For a word that is still being typed, best first. Two edits are tried only where one leads to no visible word. */
export async function readingsOf(views: readonly SegmentView[], typed: string): Promise<Reading[]> {
  const tables = await Promise.all(views.map(({ segment }) => segment.words()));
  for (const corrections of prefixCorrections(
    typed,
    tables.map(({ trie }) => trie),
  )) {
    const found = corrections.map(async (correction): Promise<Reading[]> => {
      const [word] = correction.edits > 0 ? await completeWord(views, correction.prefix, 1) : [];
      return word ? [{ prefix: correction.prefix, word, likelihood: typoLikelihood(typed, correction) }] : [];
    });
    const readings = (await Promise.all(found)).flat();
    if (readings.length > 0)
      return readings.sort((a, b) => b.likelihood * b.word.weight - a.likelihood * a.word.weight);
  }
  return [];
}

/** The word that a finished one is a slip for, or else that word itself. Some page of a large collection has any common slip. */
async function meantBy(views: readonly SegmentView[], word: string, language: string): Promise<string> {
  if (!mayBeSlip(word, language)) return word;
  const [readings, starting] = await Promise.all([
    readingsOf(views, word),
    completeWord(views, word, WORDS_PER_PREFIX),
  ]);
  const documents = starting.find(({ key }) => key === word)?.weight ?? 0;
  const meant = readings.find(
    (each) => Math.abs(each.word.key.length - word.length) <= 1 && each.word.weight >= COMMONER_THAN_SLIP * documents,
  );
  return meant?.word.key ?? word;
}

/** A prefix's key with the slips in its finished words corrected. Undefined where there is none. */
export async function respellFinished(
  views: readonly SegmentView[],
  { splits: [last] }: Typed,
  language: string,
): Promise<string | undefined> {
  const words = last?.headKey.split(' ') ?? [];
  if (!last || words.length > MOST_FINISHED_WORDS) return undefined;
  const headKey = (await Promise.all(words.map((word) => meantBy(views, word, language)))).join(' ');
  return headKey === last.headKey ? undefined : headKey + last.tail;
}

async function replacementFor(
  views: readonly SegmentView[],
  word: UnknownWord,
  language: string,
): Promise<string | undefined> {
  const tables = await Promise.all(views.map(({ segment }) => segment.words()));
  for (const attempt of attemptsAt(
    word,
    tables.map(({ trie }) => trie),
    language,
  )) {
    const found = await Promise.all(attempt.prefixes.map((prefix) => completeWord(views, prefix, WORDS_PER_PREFIX)));
    // A key, since a segment's spelling of a word may be that of a document that the caller may not read.
    const [best] = rankReplacements(word.key, attempt, found.flat());
    if (best) return best.key;
  }
  return undefined;
}

/** The query with its unknown words corrected, or its last word finished. Undefined where nothing changes. */
export async function correctQuery(
  views: readonly SegmentView[],
  query: string,
  absent: readonly Clause[],
  language: string,
): Promise<string | undefined> {
  const unknown = new Set(absent.filter(({ kind }) => kind === 'word').map(({ words }) => words[0]));
  if (unknown.size === 0 || views.length === 0) return undefined;
  let corrected = query;
  for (const word of unknownWords(query, language, ({ text }) => unknown.has(normalise(text)))) {
    const replacement = !word.isRealWord && (await replacementFor(views, word, language));
    if (replacement) corrected = replaceWord(corrected, word, replacement);
  }
  return corrected === query ? undefined : corrected;
}
