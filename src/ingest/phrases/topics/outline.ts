import { bareHeading } from '../../../text/headings.js';
import { normalise } from '../../../text/normalise.js';
import type { Analysis } from '../analysis.js';
import { type PathWords, pathWords } from './path-words.js';
import { withoutSiteName } from './site-name.js';
import { readingsOfName, type TitleWord, titleClauses } from './title-words.js';
import { type WordFacts, Words } from './word-facts.js';

export interface Naming {
  title?: string;
  url?: string;
  /** Read as a path where there is no URL. */
  id?: string;
}

/** A heading and the text under it. */
export interface Section {
  clauses: TitleWord[][];
  level: number;
  /** The number of its heading's topic words. */
  topicWords: number;
  /** In words, with its subsections. */
  length: number;
}

/** A section that is shorter than this many words, or a heading that is longer, names no topic. */
const SECTION = { fewestWords: 20, longestHeading: 12 };

/** What a document says that it is about: its title, its address and its headings. */
export class Outline {
  readonly words: Words;
  readonly title: TitleWord[][];
  /** The title as a key, between spaces. */
  readonly titleKey: string;
  /** By clause of the title: the number of its topic words. */
  readonly clauseSizes: number[] = [];
  readonly path: PathWords;
  readonly sections: Section[] = [];

  constructor(
    readonly analysis: Analysis,
    { title = '', url = '', id = '' }: Naming,
  ) {
    this.words = new Words(analysis);
    const clauses = titleClauses(analysis, bareHeading(withoutSiteName(title, url))).filter((words) =>
      words.some(({ rarity }) => rarity > 0),
    );
    this.title = clauses.flat().some(({ isInText }) => isInText) ? clauses : [];
    this.titleKey = ` ${this.title.map((words) => words.map(({ key }) => key).join(' ')).join(' | ')} `;
    this.path = pathWords(analysis, url || id);
    for (const [n, facts] of this.#factsIn(this.path.folders).entries()) facts.folderRank = n;
    for (const [n, facts] of this.#factsIn(this.path.name).entries()) facts.namePlace = n;
    let place = 0;
    for (const [clause, words] of this.title.entries()) {
      const topics = this.#factsIn(words);
      this.clauseSizes.push(topics.length);
      for (const word of words.filter(({ rarity }) => rarity > 0)) {
        for (const facts of this.#factsIn([word, ...readingsOfName(analysis, word).flat()])) {
          if (facts.titlePlace < 0) [facts.titlePlace, facts.titleClause] = [place++, clause];
        }
      }
    }
    this.#addSections(normalise(title));
  }

  #factsIn(words: readonly TitleWord[]): WordFacts[] {
    const forms = words.flatMap(({ key, rarity }) => (rarity > 0 ? this.words.in(key) : []));
    return [...new Set(forms.flatMap(({ isStop, facts }) => (isStop ? [] : facts)))];
  }

  #addSections(titleKey: string): void {
    const { text, blocks, length } = this.analysis.tokens;
    const headings = blocks.filter(({ kind }) => kind === 'heading');
    for (const [n, { start, end, level, firstWord, endWord }] of headings.entries()) {
      let next = n + 1;
      while (next < headings.length && headings[next].level > level) next++;
      const sectionLength = (headings[next]?.firstWord ?? length) - endWord;
      if (sectionLength < SECTION.fewestWords || endWord - firstWord > SECTION.longestHeading) continue;
      const heading = bareHeading(text.slice(start, end));
      if (n === 0 && titleKey.includes(normalise(heading))) continue;
      const clauses = titleClauses(this.analysis, heading);
      const topics = this.#factsIn(clauses.flat());
      for (const facts of topics) facts.sections.push(this.sections.length);
      this.sections.push({ clauses, level, topicWords: topics.length, length: sectionLength });
    }
  }
}
