import type { TrieEntry } from '../../../index/trie.js';
import { hasPluralEnding } from '../../../text/inflection.js';
import type { TopicCandidate } from './candidates.js';
import type { Outline } from './outline.js';
import type { Form, WordFacts } from './word-facts.js';

// biome-ignore format: a table
const OF_WORD = [
  'spread', 'asVerb', 'asNoun', 'density', 'firstPlace', 'titlePlace', 'sections', 'ending', 'letters', 'probability',
];

// biome-ignore format: a table
export const TOPIC_FEATURES: readonly string[] = [
  'isEnglish', 'documentLength', 'documentSections', 'titleLength', 'titleClauses',
  'origin', 'probability', 'count', 'density', 'words', 'stops', 'typedWords', 'letters', 'capitals', 'hasDigit',
  'inTitle', 'outsideTitle', 'titleClause', 'clauseCover', 'titleRun', 'folderWords',
  'leastSpread', 'mostSpread', 'leastDensity', 'mostDensity', 'latestPlace', 'sharedBlocks',
  'inHeading', 'headingCover', 'headingLevel', 'sectionLength', 'sectionShare',
  'first.folderRank', 'last.folderRank', 'inName', 'nameCover', 'restInTitle',
  'startCount', 'endCount', 'endProbability', 'otherNumber', 'firstIsName',
  ...OF_WORD.map((name) => `first.${name}`),
  ...OF_WORD.map((name) => `last.${name}`),
];

/** These bound the work for a common word. */
const MOST = { sections: 6, sharedBlocks: 8 };

/** Describes the topic candidates of one document. */
export class TopicFeatures {
  readonly #blocks = new Map<WordFacts, Set<number>>();
  readonly #row = new Float32Array(TOPIC_FEATURES.length);
  #column = 0;

  constructor(
    private readonly outline: Outline,
    private readonly phrases: ReadonlyMap<string, TrieEntry>,
  ) {}

  /** A row of TOPIC_FEATURES, which the next call overwrites. */
  describe({ key, text, origin, words, phrase }: TopicCandidate): Float32Array {
    const { analysis, sections, title, titleKey, clauseSizes } = this.outline;
    const { length, language } = analysis.tokens;
    const content = words.some(({ isStop }) => !isStop) ? words.filter(({ isStop }) => !isStop) : words;
    let [inTitle, clause, leastSpread, mostSpread, leastCount, mostCount, latest] = [
      0,
      title.length,
      255,
      0,
      length,
      0,
      0,
    ];
    for (const { facts, spread } of content) {
      if (facts.titlePlace >= 0) [inTitle, clause] = [inTitle + 1, Math.min(clause, facts.titleClause)];
      leastSpread = Math.min(leastSpread, spread);
      mostSpread = Math.max(mostSpread, spread);
      leastCount = Math.min(leastCount, facts.count);
      mostCount = Math.max(mostCount, facts.count);
      latest = Math.max(latest, facts.firstPlace);
    }
    const count = phrase?.count ?? 0;
    const at = inTitle === 0 ? -1 : titleKey.indexOf(` ${key} `);
    const startsClause = at === 0 || titleKey[at - 1] === '|';
    const endsClause = (titleKey[at + key.length + 2] ?? '|') === '|';

    this.#column = 0;
    this.#put(Number(language === 'en'), length, sections.length, clauseSizes[0] ?? 0, title.length);
    this.#put(origin, logWeightOf(phrase), count, count / length, content.length);
    this.#put(
      words.length - content.length,
      text.split(' ').length,
      key.length,
      capitalsOf(text),
      Number(/\d/.test(key)),
    );
    this.#put(
      inTitle / content.length,
      content.length - inTitle,
      inTitle > 0 ? clause : -1,
      inTitle / (clauseSizes[clause] || 1),
      at < 0 ? 0 : 1 + Number(startsClause) + 2 * Number(endsClause),
    );
    this.#put(
      content.filter(({ facts }) => facts.folderRank >= 0).length,
      leastSpread,
      mostSpread,
      leastCount / length,
      mostCount / length,
    );
    this.#row[this.#column++] = latest;
    this.#row[this.#column++] = count > 0 || content.length === 1 ? -1 : this.#sharedBlocks(content);
    this.#putSection(content);
    this.#putPath(content);
    this.#putParts(key, text);
    this.#putWord(content[0]);
    this.#putWord(content[content.length - 1]);
    return this.#row;
  }

  /** The section whose heading the candidate matches best. */
  #putSection(words: readonly Form[]): void {
    const { sections, analysis } = this.outline;
    let [best, bestShared, bestFit] = [-1, 0, 0];
    for (const { facts } of words) {
      for (let n = 0; n < Math.min(MOST.sections, facts.sections.length); n++) {
        const id = facts.sections[n];
        let shared = 0;
        for (const other of words) shared += Number(other.facts === facts || other.facts.sections.includes(id));
        const fit = shared + shared / sections[id].topicWords;
        if (fit > bestFit) [best, bestShared, bestFit] = [id, shared, fit];
      }
    }
    const { topicWords = 1, level = 0, length = 0 } = sections[best] ?? {};
    this.#put(bestShared / words.length, bestShared / topicWords, level, length, length / analysis.tokens.length);
  }

  /** How its words relate to the document's address. The shares are of those that no folder has; −2 says that no folder has any. */
  #putPath(words: readonly Form[]): void {
    const { path } = this.outline;
    const rest = words.filter(({ facts }) => facts.folderRank < 0);
    const inName = rest.filter(({ facts }) => facts.namePlace >= 0).length;
    const inTitle = rest.filter(({ facts }) => facts.titlePlace >= 0).length;
    this.#put(
      path.folders.length ? words[0].facts.folderRank : -2,
      words[words.length - 1].facts.folderRank,
      inName / (rest.length || 1),
      inName / (path.name.length || 1),
      rest.length ? inTitle / rest.length : -1,
    );
  }

  /** Whether the candidate's two ends, and its other number, are phrases of the text. */
  #putParts(key: string, text: string): void {
    const { phrases } = this;
    const [firstSpace, lastSpace] = [key.indexOf(' '), key.lastIndexOf(' ')];
    const [start, end] =
      firstSpace < 0 ? [] : [phrases.get(key.slice(0, lastSpace)), phrases.get(key.slice(firstSpace + 1))];
    const other = phrases.get(hasPluralEnding(key) ? key.slice(0, -1) : `${key}s`);
    const first = firstSpace < 0 ? text : (phrases.get(key.slice(0, firstSpace))?.text ?? '');
    this.#put(start?.count ?? 0, end?.count ?? 0, logWeightOf(end), logWeightOf(other), capitalsOf(first));
  }

  #putWord({ key, facts, spread, asVerb, asNoun }: Form): void {
    this.#put(spread, asVerb, asNoun, facts.count / this.outline.analysis.tokens.length, facts.firstPlace);
    const ending = key.endsWith('ing') ? 2 : Number(hasPluralEnding(key));
    this.#put(facts.titlePlace, facts.sections.length, ending, key.length, logWeightOf(this.phrases.get(key)));
  }

  /** Five at a time, since a rest parameter would allocate. */
  #put(a: number, b: number, c: number, d: number, e: number): void {
    const row = this.#row;
    const at = this.#column;
    row[at] = a;
    row[at + 1] = b;
    row[at + 2] = c;
    row[at + 3] = d;
    row[at + 4] = e;
    this.#column += 5;
  }

  /** In how many blocks all the words stand. */
  #sharedBlocks(words: readonly Form[]): number {
    const [rarest, ...others] = words.map(({ facts }) => this.#blocksOf(facts)).sort((a, b) => a.size - b.size);
    let shared = 0;
    for (const block of rarest) {
      if (others.every((blocks) => blocks.has(block)) && ++shared === MOST.sharedBlocks) break;
    }
    return shared;
  }

  #blocksOf(facts: WordFacts): Set<number> {
    let blocks = this.#blocks.get(facts);
    if (blocks) return blocks;
    const { vocabulary, ngrams, blockIds } = this.outline.analysis;
    const nexts = ngrams.nextStarts(1);
    blocks = new Set();
    for (const term of facts.terms) {
      const first = vocabulary.firstWords[term];
      blocks.add(blockIds[first]);
      for (let word = nexts[first]; word > 0; word = nexts[word]) blocks.add(blockIds[word]);
    }
    this.#blocks.set(facts, blocks);
    return blocks;
  }
}

const logWeightOf = (phrase?: TrieEntry): number => (phrase ? Math.log(phrase.weight) : -30);

/** 0 in lower case, 1 with a capital first, 2 with one inside a word, and 3 if all in capitals. */
function capitalsOf(text: string): number {
  if (text === text.toLowerCase()) return 0;
  if (text === text.toUpperCase()) return 3;
  return /[^ ][A-Z]/.test(text) ? 2 : 1;
}
