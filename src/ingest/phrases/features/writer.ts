import type { Analysis, Phrase } from '../analysis.js';
import { CASE, SHAPE, TERM } from '../vocabulary.js';
import { FEATURE, FEATURE_NAMES } from './columns.js';
import { describeCues, describeNeighbours } from './neighbours.js';
import { describeBursts, describeIntroduction, describeOther, describePlaces } from './places.js';
import { describeWords } from './words.js';

/** Describes phrases of one document as rows of FEATURE_NAMES. Training and ingestion both read these rows. */
export class FeatureWriter {
  readonly row = new Float32Array(FEATURE_NAMES.length);
  readonly #blank = new Float32Array(FEATURE_NAMES.length);

  constructor(readonly analysis: Analysis) {
    const { tokens, vocabulary } = analysis;
    let names = 0;
    let identifiers = 0;
    for (let term = 0; term < tokens.keys.length; term++) {
      if (vocabulary.cases[vocabulary.usualSpellings[term]] === CASE.capital) names++;
      const shape = vocabulary.feature(term, TERM.shape);
      if (shape === SHAPE.identifier || shape === SHAPE.signed) identifiers++;
    }
    // Coarse, so that the trees learn kinds of document and cannot tell single chapters apart.
    const coarse = (share: number): number => Math.round(Math.log2(share + 1e-3));
    this.#blank[FEATURE.documentLength] = coarse(tokens.length);
    this.#blank[FEATURE.documentHeadings] = Number(analysis.headingIds.at(-1) !== -1);
    this.#blank[FEATURE.documentBlocks] = Number(tokens.blocks.length > 1);
    this.#blank[FEATURE.documentNames] = coarse(names / tokens.keys.length);
    this.#blank[FEATURE.documentIdentifiers] = coarse(identifiers / tokens.keys.length + 0.01);
  }

  /** Fills `row`. `other` is the same phrase in the other grammatical number, if the document has it. */
  describe(phrase: Phrase, other: Phrase | undefined): void {
    const { analysis, row } = this;
    row.set(this.#blank);
    describeWords(analysis, phrase, row);
    describeNeighbours(analysis, phrase, row);
    describeCues(analysis, phrase, row);
    describePlaces(analysis, phrase, row);
    describeBursts(analysis, phrase, row);
    describeIntroduction(analysis, phrase, row);
    if (other) describeOther(analysis, phrase, other, row);
  }
}
