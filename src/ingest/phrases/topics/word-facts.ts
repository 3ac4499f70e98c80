import { hashOf } from '../../../index/lexicon/hashes.js';
import { TRAIT } from '../../../index/lexicon/lexicon.js';
import { stemOf } from '../../../text/stems.js';
import { isStopWord } from '../../../text/stop-words.js';
import type { Analysis } from '../analysis.js';
import { TERM } from '../vocabulary.js';

/** What a document says of a word, in any of its forms. */
export interface WordFacts {
  count: number;
  /** The word at which it first stands. */
  firstPlace: number;
  /** The terms that it is, or is a part of. */
  terms: number[];
  /** Its place among the title's topic words, or −1. */
  titlePlace: number;
  /** Which part of the title has it, or −1. */
  titleClause: number;
  /** Its place among the words of the document's folders, and of its file's name, or −1. */
  folderRank: number;
  namePlace: number;
  /** The sections whose headings have it. */
  sections: number[];
}

/** One form of a word. The last three are lexicon traits. */
export interface Form {
  key: string;
  isStop: boolean;
  facts: WordFacts;
  spread: number;
  asVerb: number;
  asNoun: number;
}

const PART_BREAK = /[ .:]+/;

/** The words of one document, by stem. A name such as `os.path` or `pg_ctl` counts for each of its parts. */
export class Words {
  readonly #facts = new Map<string, WordFacts>();
  readonly #forms = new Map<string, Form>();

  constructor(private readonly analysis: Analysis) {
    const { tokens, vocabulary } = analysis;
    for (const [term, key] of tokens.keys.entries()) {
      if (tokens.isStop[term]) continue;
      for (const part of partsOf(key)) {
        const facts = this.#factsOf(part);
        facts.count += vocabulary.feature(term, TERM.count);
        facts.firstPlace = Math.min(facts.firstPlace, vocabulary.firstWords[term]);
        facts.terms.push(term);
      }
    }
  }

  /** The words of a normalised text. */
  in(key: string): Form[] {
    return partsOf(key).map((part) => this.#forms.get(part) ?? this.#addForm(part));
  }

  #addForm(key: string): Form {
    const { words } = this.analysis.vocabulary.lexicon;
    const hash = hashOf(key);
    const form = {
      key,
      isStop: isStopWord(key, this.analysis.tokens.language),
      facts: this.#factsOf(key),
      spread: words.trait(hash, TRAIT.spread),
      asVerb: words.trait(hash, TRAIT.afterModal),
      asNoun: words.trait(hash, TRAIT.heads),
    };
    this.#forms.set(key, form);
    return form;
  }

  #factsOf(key: string): WordFacts {
    const { language, length } = this.analysis.tokens;
    const stem = stemOf(key, language);
    let facts = this.#facts.get(stem);
    if (!facts) {
      facts = {
        count: 0,
        firstPlace: length,
        terms: [],
        titlePlace: -1,
        titleClause: -1,
        folderRank: -1,
        namePlace: -1,
        sections: [],
      };
      this.#facts.set(stem, facts);
    }
    return facts;
  }
}

function partsOf(key: string): string[] {
  return PART_BREAK.test(key) ? key.split(PART_BREAK).filter(Boolean) : [key];
}
