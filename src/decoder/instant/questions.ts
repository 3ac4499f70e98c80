import { wordsInKey } from '../../index/positional-index.js';
import { topicWords } from '../../index/query-support.js';
import { TopK } from '../../index/top-k.js';
import { normalise } from '../../text/normalise.js';
import { isQuestion } from '../../text/search-words.js';
import { sharedFormOf } from '../../text/shared-form.js';
import { headingWordsFor } from '../../text/thesaurus.js';
import type { Tries } from '../candidate.js';
import type { Phrase } from './candidate-set.js';
import type { Typed } from './typed.js';

const MOST_HEADINGS = 3;
/** A question's word counts this many times if the heading itself has it. */
const IN_HEADING = 2;
/** What another word for it counts, against the word itself. */
const SYNONYM = 0.4;
/** A word that is in more than this share of the blocks, or in more places, does not say where the answer is. */
const COMMONEST = { share: 0.3, places: 2000 };
/** A heading must score at least this share of the best one. */
const LEAST_SHARE = 0.75;
/** From this many letters on, a word that is being typed is taken for the document's likeliest one. */
const GUESSED_FROM = 3;

interface Word {
  /** The stem of the word that was asked, for which this may be a synonym. */
  stemId: number;
  rarity: number;
  /** By block that has the word: the heading that it is or stands under. */
  headings: Map<number, number>;
}

/** For a question, the headings of the sections that best hold its words. The weights sum to 1. */
export function answeringHeadings(typed: Typed, tries: Tries): Phrase[] {
  const { positions, content, language } = tries;
  if (!isQuestion(typed.key, language)) return [];
  const { paragraphs } = positions;
  const scores = scoreHeadings(wordsAskedIn(typed, tries), tries);
  const best = new TopK(MOST_HEADINGS);
  for (const [heading, score] of scores) if (paragraphs.textOf(heading) !== '') best.offer(heading, score);
  const scoreOf = (heading: number): number => scores.get(heading) ?? 0;
  const chosen = best.ids.filter((heading) => scoreOf(heading) >= LEAST_SHARE * scoreOf(best.ids[0]));
  const total = chosen.reduce((sum, heading) => sum + scoreOf(heading), 0);
  return chosen.map((heading) => {
    const text = paragraphs.textOf(heading);
    const key = normalise(text);
    const unshouted = text === text.toUpperCase() && text.includes(' ') ? text.toLowerCase() : text;
    return { key, text: content.get(key)?.text ?? unshouted, weight: scoreOf(heading) / total };
  });
}

function wordsAskedIn({ key, splits: [last] }: Typed, { positions, language }: Tries): string[] {
  const { vocabulary } = positions;
  const isWhole = (word: string): boolean => vocabulary.rowOf(word) >= 0 || headingWordsFor(word, language).length > 0;
  const [guess] = last?.tail && !isWhole(last.tail) ? vocabulary.top(last.tail, 1) : [];
  const asked = guess ? last.headKey + (last.tail.length < GUESSED_FROM ? '' : guess.key) : key;
  return topicWords(wordsInKey(asked), language).filter((word) => word.length > 2);
}

/** Undefined for a word that does not say where the answer is. */
function tellingWord(stemId: number, { positions }: Tries): Word | undefined {
  const { paragraphs } = positions;
  if (stemId < 0 || positions.stemCount(stemId) > COMMONEST.places || paragraphs.isInTitle(stemId)) return undefined;
  const headings = paragraphs.headingsOver(stemId);
  const isRare = headings.size <= Math.max(2, COMMONEST.share * paragraphs.size);
  return isRare ? { stemId, headings, rarity: Math.log(paragraphs.size / (headings.size + 0.5)) } : undefined;
}

/** The headings that have another word for this one, as if they had the word itself. */
function synonymOf(word: string, { positions, language }: Tries): Word | undefined {
  const { paragraphs } = positions;
  const headings = new Map<number, number>();
  let blocks = 0;
  for (const other of headingWordsFor(word, language)) {
    const stemId = positions.findStemId(other, language);
    if (stemId < 0 || positions.stemCount(stemId) > COMMONEST.places) continue;
    for (const [block, heading] of paragraphs.headingsOver(stemId)) {
      blocks++;
      // A stem says too little of a word that was not typed: "terminal" is no "termination".
      if (block === heading && hasFormOf(other, paragraphs.textOf(heading), language)) headings.set(block, heading);
    }
  }
  const rarity = SYNONYM * Math.log(paragraphs.size / (blocks + 0.5));
  return headings.size > 0 && rarity > 0
    ? { stemId: positions.findStemId(word, language), headings, rarity }
    : undefined;
}

const hasFormOf = (word: string, text: string, language: string): boolean =>
  wordsInKey(normalise(text)).some((each) => sharedFormOf(each, language) === sharedFormOf(word, language));

/** A heading answers if it has a telling word of the question. Failing that, one paragraph under it must have them all. */
function scoreHeadings(asked: readonly string[], tries: Tries): Map<number, number> {
  const stemIds = [...new Set(asked.map((word) => tries.positions.findStemId(word, tries.language)))];
  const own = stemIds.flatMap((stemId) => tellingWord(stemId, tries) ?? []);
  const words = [...own, ...asked.flatMap((word) => synonymOf(word, tries) ?? [])];

  const [named, mentioned] = [new Map<number, number>(), new Map<number, number>()];
  for (const [block, heading] of new Map(words.flatMap(({ headings }) => [...headings]))) {
    const inHeading = words.filter(({ headings }) => headings.has(heading));
    const inBlock = own.filter(
      ({ stemId, headings }) => headings.has(block) && !inHeading.some((word) => word.stemId === stemId),
    );
    const score = IN_HEADING * weightOf(inHeading) + weightOf(inBlock);
    const hasAll = inBlock.length > 1 && inBlock.length === own.length && !stemIds.includes(-1);
    const scores = inHeading.length > 0 ? named : hasAll ? mentioned : undefined;
    scores?.set(heading, Math.max(scores.get(heading) ?? 0, score));
  }
  return named.size > 0 ? named : mentioned;
}

const weightOf = (words: readonly Word[]): number => words.reduce((sum, { rarity }) => sum + rarity, 0);
