import type { TrieEntry } from '../../index/trie.js';
import { normalise } from '../../text/normalise.js';
import type { Analysis } from './analysis.js';
import { isConnector, isUnlikelyEnding } from './roles.js';
import { unforced } from './spelling.js';
import { readingsOfName, siteWord, type TitleWord, titleClauses } from './title-words.js';

export interface Naming {
  title?: string;
  url?: string;
}

interface Run {
  words: TitleWord[];
  text: string;
  key: string;
  weight: number;
  /** Whether it cuts a compound, as "stock investment" does in "preferred stock investment agreement". */
  isCut: boolean;
}

const LONGEST_RUN = 6;
/** A name of this many words has enough sub-phrases to fill a list. */
const LONG_NAME = 6;
const MOST_TOPICS = 24;
/** A topic that weighs less than this share of the best one is dropped. */
const LEAST_SHARE = 0.02;

// Set by hand: book indexes cannot teach how people search for a page.
const EACH_FURTHER_WORD = 0.8;
const EACH_LATER_CLAUSE = 0.4;
const PART_OF_NAME = 0.5;
const PAIRED = 0.3;
const CUT = 0.6;
/** The weight factor for a run that cuts a compound and that the text does not support. */
const LEAST_TRUST = 0.05;

/**
 * Typed searches name a page's topic in its title's words: a short run of rare ones, a name taken apart, or the topic
 * and the product in either order, as in "python os.path". There are no entries if the title says
 * nothing of the text. `phrases` are the text's own, weighted by probability.
 */
export function titleTopics(
  analysis: Analysis,
  { title = '', url = '' }: Naming,
  phrases: readonly TrieEntry[],
): TrieEntry[] {
  const clauses = titleClauses(analysis, title).filter((words) => words.some(({ rarity }) => rarity > 0));
  const groups = clauses.map((words, n) => runsOfClause(analysis, words, EACH_LATER_CLAUSE ** n));
  const wanted = new Set(groups.flat().map(({ key }) => key));
  const known = new Map(
    phrases.filter(({ key, count }) => count > 0 && wanted.has(key)).map((entry) => [entry.key, entry]),
  );
  for (const run of groups.flat()) {
    const entry = known.get(run.key);
    run.text = entry?.text ?? run.text;
    const timesTheMean = (entry?.weight ?? 0) * phrases.length;
    if (run.isCut) run.weight *= CUT * Math.min(1, Math.max(LEAST_TRUST, timesTheMean / 4));
  }

  for (const runs of groups) dropPiecesOfLongName(runs, (key) => known.get(key)?.count ?? 0);

  const site = siteWord(analysis, url, clauses);
  const lastClause = clauses.length > 1 ? clauses[clauses.length - 1].filter(({ rarity }) => rarity > 0) : [];
  const products = [...(site ? [site] : []), ...(lastClause.length === 1 ? lastClause : [])];
  const pairs = products.flatMap((product) => pairsOf(analysis, product, groups[0] ?? []));
  return bestOf([...groups.flat(), ...pairs].filter(({ words }) => words.some(({ isInText }) => isInText)));
}

/** "Seed Preferred Stock" is no topic if the text has it only inside "Series Seed Preferred Stock". */
function dropPiecesOfLongName(runs: Run[], countOf: (key: string) => number): void {
  if (!runs.some(({ words }) => words.length >= LONG_NAME && words.every(({ isStop }) => !isStop))) return;
  for (const run of runs.filter(({ isCut, words }) => isCut && words.length > 2)) {
    const isInside = ({ key }: Run): boolean =>
      key !== run.key && key.includes(run.key) && countOf(key) >= countOf(run.key);
    if (runs.some(isInside)) run.weight = 0;
  }
}

function runOf(analysis: Analysis, words: TitleWord[], weight: number, isCut = false): Run {
  const spellings = unforced(
    analysis,
    words.map(({ text }) => text),
    words.map(({ key }) => key),
  );
  const text = spellings.map((spelling, n) => (n > 0 ? words[n].joiner : '') + spelling).join('');
  const content = words.filter(({ isStop }) => !isStop);
  const rarity = content.reduce((sum, word) => sum + word.rarity, 0) / content.length;
  return {
    words,
    text,
    key: normalise(text),
    weight: weight * rarity * EACH_FURTHER_WORD ** Math.max(0, content.length - 2),
    isCut,
  };
}

function runsOfClause(analysis: Analysis, words: TitleWord[], weight: number): Run[] {
  const names = (at: number): boolean => words[at]?.rarity > 0;
  const isBound = (at: number): boolean => words[at]?.joiner === '/';
  const runs: Run[] = [];
  for (let start = 0; start < words.length; start++) {
    if (!names(start) || isBound(start)) continue;
    runs.push(...runsOfName(analysis, words[start], weight * PART_OF_NAME));
    for (let end = start + 1; end <= Math.min(words.length, start + LONGEST_RUN); end++) {
      const last = words[end - 1];
      if (last.isStop && !isConnector(last.key, analysis.tokens.language)) break;
      if (last.isStop || isBound(end) || isUnlikelyEnding(last.text, analysis.tokens.language)) continue;
      const isWhole = start === 0 && end === words.length;
      const isCut = names(start - 1) || words[end]?.isStop === false || (last.rarity === 0 && !isWhole);
      runs.push(runOf(analysis, words.slice(start, end), weight, isCut));
    }
  }
  return runs;
}

/** "Array.prototype.map" is searched for as "array map", "map" and "map array". */
function runsOfName(analysis: Analysis, name: TitleWord, weight: number): Run[] {
  return readingsOfName(analysis, name).flatMap((parts) => {
    if (parts.length < 2) return parts.map((part) => runOf(analysis, [part], weight));
    const tail = parts.slice(-2);
    return [
      runOf(analysis, parts, 2 * weight),
      runOf(analysis, tail, weight),
      runOf(analysis, tail.slice(1), weight),
      runOf(analysis, tail.toReversed(), PAIRED * weight),
    ];
  });
}

function pairsOf(analysis: Analysis, product: TitleWord, topics: Run[]): Run[] {
  const name = runOf(analysis, [product], 1);
  return topics
    .filter(({ words, isCut }) => !isCut && words.length <= 3 && words.every(({ key }) => key !== product.key))
    .flatMap((topic) =>
      [
        [name, topic],
        [topic, name],
      ].map(([first, second], n) => ({
        ...topic,
        text: `${first.text} ${second.text}`,
        key: normalise(`${first.text} ${second.text}`),
        // The product more often comes first.
        weight: (topic.weight * PAIRED) / (1 + n),
      })),
    );
}

function bestOf(runs: Run[]): TrieEntry[] {
  const ranked = runs.toSorted((a, b) => b.weight - a.weight);
  const best = ranked
    .filter(
      (run, n) => run.weight >= LEAST_SHARE * ranked[0].weight && ranked.findIndex(({ key }) => key === run.key) === n,
    )
    .slice(0, MOST_TOPICS);
  return best.map(({ key, text, weight }) => ({ key, text, weight, count: 0 }));
}
