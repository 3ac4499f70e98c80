import type { TrieEntry } from '../../index/trie.js';
import { normalise } from '../../text/normalise.js';
import { isUnspaced } from '../../text/scripts.js';
import { isStopWord } from '../../text/stop-words.js';
import { wordsOf } from '../../text/words.js';
import { hashOf } from './hashes.js';
import { TRAIT } from './lexicon.js';
import { isConnector } from './roles.js';
import { unforcedSpelling } from './spelling.js';
import type { Survey } from './survey.js';

interface TitleWord {
  text: string;
  key: string;
  isStop: boolean;
  /** From 0 for a word of every book to 1 for one of none. */
  rarity: number;
  /** What joins it to the word before; absent after punctuation. */
  joiner?: string;
}

interface Run {
  words: TitleWord[];
  text: string;
  weight: number;
}

const MOST_TITLE_WORDS = 20;
const LONGEST_RUN = 5;
/** Only runs of up to this many words are paired with others. */
const LONGEST_PAIRED_RUN = 2;
const MOST_TOPICS = 40;
const SEPARATOR = /::|(?<!\d)\.(?=\w\w)|_+/;
const CAPITAL_INSIDE = /(?<=[a-z]{2})(?=[A-Z][a-z]{2})/;
const FILE_EXTENSION = /\.(?:pdf|txt|md|html?|docx?|rst|pptx|xlsx|odt)$/i;

// Set by hand: book indexes cannot teach how people search for a page.
const EACH_FURTHER_WORD = 0.7;
const EACH_LATER_PLACE = 0.9;
const SPLIT_NAME = 0.6;
const PAIRED = 0.15;
const CUT_COMPOUND = 0.5;

/**
 * Typed searches name a page's topic in its title's words: a short run of rare ones, or two runs in either order, as in
 * "python os.path". The weights sum to 1; there are no entries if the title says nothing of the text.
 */
export function titleTopics(survey: Survey, title: string): Omit<TrieEntry, 'count'>[] {
  const words = titleWords(survey, title.replace(FILE_EXTENSION, ''));
  const readings = [runsOf(words, 1)];
  for (const boundary of [SEPARATOR, new RegExp(`${SEPARATOR.source}|${CAPITAL_INSIDE.source}`)]) {
    const parts = words.flatMap((word) => splitName(survey, word, boundary));
    if (parts.length > words.length) readings.push(runsOf(parts, SPLIT_NAME));
  }
  const topics = new Map<string, Omit<TrieEntry, 'count'>>();
  for (const { words: run, text, weight } of readings.flat()) {
    const key = normalise(text);
    if (weight > (topics.get(key)?.weight ?? 0) && run.some((word) => isInText(survey, word)))
      topics.set(key, { key, text, weight });
  }
  const best = [...topics.values()].sort((a, b) => b.weight - a.weight).slice(0, MOST_TOPICS);
  const total = best.reduce((sum, { weight }) => sum + weight, 0);
  return best.map((topic) => ({ ...topic, weight: topic.weight / total }));
}

function isInText({ tokens }: Survey, { key, isStop }: TitleWord): boolean {
  return (
    !isStop &&
    (tokens.termByKey.has(key) || tokens.keys.some((other) => other.includes('.') && other.split(/[. ]/).includes(key)))
  );
}

function titleWords(survey: Survey, title: string): TitleWord[] {
  const words = wordsOf(title).slice(0, MOST_TITLE_WORDS);
  return words.map(({ text, start }, n) => {
    const between = n > 0 ? title.slice(words[n - 1].end, start) : '.';
    return titleWord(survey, text, /^(?:\s*|[/'’・]| & )$/.test(between) ? between.replace(/\s+/, ' ') : undefined);
  });
}

function titleWord(survey: Survey, text: string, joiner: string | undefined): TitleWord {
  const key = normalise(text);
  const { words } = survey.vocabulary.lexicon;
  const isStop = isStopWord(key, survey.tokens.language);
  const spread = words.trait(hashOf(key), TRAIT.spread) / 255;
  const saysLittle = isStop || !/\p{L}/u.test(key) || (key.length === 1 && isUnspaced(key));
  return {
    text: unforcedSpelling(survey, text, key),
    key,
    isStop,
    rarity: saysLittle ? 0 : 1 - 0.8 * spread ** 2,
    joiner,
  };
}

function splitName(survey: Survey, word: TitleWord, boundary: RegExp): TitleWord[] {
  const parts = word.text.split(boundary).filter((part) => part !== '');
  return parts.length < 2 ? [word] : parts.map((part, n) => titleWord(survey, part, n === 0 ? word.joiner : ' '));
}

function runsOf(words: TitleWord[], weight: number): Run[] {
  const runs: (Run & { clause: number })[] = [];
  const continues = (at: number): boolean => words[at]?.joiner !== undefined;
  let clause = 0;
  words.forEach((first, start) => {
    if (!continues(start)) clause++;
    for (let end = start + 1; first.rarity > 0 && end <= Math.min(words.length, start + LONGEST_RUN); end++) {
      const last = words[end - 1];
      if (
        end - 1 > start &&
        (!continues(end - 1) || (last.isStop && !isConnector(last.key, 'en') && last.key.length > 3))
      )
        break;
      if (last.isStop) continue;
      const run = words.slice(start, end);
      const text = run.map((word, n) => (n > 0 ? word.joiner : '') + word.text).join('');
      const cut = continues(end) && words[end].rarity > 0 ? CUT_COMPOUND : 1;
      runs.push({ words: run, text, clause, weight: weight * cut * worthOf(run) * EACH_LATER_PLACE ** start });
    }
  });
  const short = runs.filter((run) => run.words.length <= LONGEST_PAIRED_RUN);
  const pairs = short.flatMap((a) =>
    short
      .filter((b) => a.clause !== b.clause && !a.words.some(({ key }) => b.words.some((word) => word.key === key)))
      .map((b) => ({
        words: [...a.words, ...b.words],
        text: `${a.text} ${b.text}`,
        weight: PAIRED * Math.sqrt(a.weight * b.weight) * Math.min(worthOf(a.words), worthOf(b.words)),
      })),
  );
  return [...runs, ...pairs];
}

function worthOf(run: TitleWord[]): number {
  const content = run.filter(({ isStop }) => !isStop);
  const rarity = content.reduce((sum, word) => sum + word.rarity, 0) / content.length;
  return rarity * EACH_FURTHER_WORD ** Math.max(0, content.length - 2);
}
