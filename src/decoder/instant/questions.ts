import { wordsInKey } from '../../index/positional-index.js';
import { topicWords } from '../../index/query-support.js';
import { TopK } from '../../index/top-k.js';
import { normalise } from '../../text/normalise.js';
import { isQuestion } from '../../text/search-words.js';
import type { Tries } from '../candidate.js';
import type { Phrase } from './candidate-set.js';
import type { Typed } from './typed.js';

const MOST_HEADINGS = 3;
/** A question's word counts this many times if the heading itself has it. */
const IN_HEADING = 2;
/** A word that is in more than this share of the blocks, or in more places, does not say where the answer is. */
const COMMONEST = { share: 0.3, places: 2000 };
/** A heading must score at least this share of the best one. */
const LEAST_SHARE = 0.75;
/** From this many letters on, a word that is being typed is taken for the document's likeliest one. */
const GUESSED_FROM = 4;

interface Word {
  rarity: number;
  /** By block that has the word: the heading that it is or stands under. */
  headings: Map<number, number>;
}

/** For a question, the headings of the sections that best hold its words. The weights sum to 1. */
export function answeringHeadings(typed: Typed, tries: Tries): Phrase[] {
  const { positions, content, language } = tries;
  if (!isQuestion(typed.key, language)) return [];
  const { paragraphs } = positions;
  const scores = scoreHeadings(stemIdsOf(typed, tries), tries);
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

function stemIdsOf({ key, splits: [last] }: Typed, { positions, language }: Tries): number[] {
  const { vocabulary } = positions;
  const [guess] = last?.tail && vocabulary.rowOf(last.tail) < 0 ? vocabulary.top(last.tail, 1) : [];
  const asked = guess ? last.headKey + (last.tail.length < GUESSED_FROM ? '' : guess.key) : key;
  const words = topicWords(wordsInKey(asked), language).filter((word) => word.length > 2);
  return [...new Set(words.map((word) => positions.findStemId(word, language)))];
}

/** A heading answers if it has a telling word of the question. Failing that, one paragraph under it must have them all. */
function scoreHeadings(stemIds: readonly number[], { positions }: Tries): Map<number, number> {
  const { paragraphs } = positions;
  const words = stemIds
    .filter((stemId) => stemId >= 0 && positions.stemCount(stemId) <= COMMONEST.places && !paragraphs.isInTitle(stemId))
    .map((stemId): Word => {
      const headings = paragraphs.headingsOver(stemId);
      return { headings, rarity: Math.log(paragraphs.size / (headings.size + 0.5)) };
    })
    .filter(({ headings }) => headings.size <= Math.max(2, COMMONEST.share * paragraphs.size));

  const [named, mentioned] = [new Map<number, number>(), new Map<number, number>()];
  for (const [block, heading] of new Map(words.flatMap(({ headings }) => [...headings]))) {
    const inHeading = words.filter(({ headings }) => headings.has(heading));
    const inBlock = words.filter(({ headings }) => headings.has(block) && !headings.has(heading));
    const score = IN_HEADING * weightOf(inHeading) + weightOf(inBlock);
    const hasAll = inBlock.length > 1 && inBlock.length === words.length && !stemIds.includes(-1);
    const scores = inHeading.length > 0 ? named : hasAll ? mentioned : undefined;
    scores?.set(heading, Math.max(scores.get(heading) ?? 0, score));
  }
  return named.size > 0 ? named : mentioned;
}

const weightOf = (words: readonly Word[]): number => words.reduce((sum, { rarity }) => sum + rarity, 0);
