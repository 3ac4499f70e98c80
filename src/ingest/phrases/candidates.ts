import { HashIndex, hashOf, joinHashes, shiftOf } from '../../index/lexicon/hashes.js';
import { type Lexicon, TRAIT } from '../../index/lexicon/lexicon.js';
import type { Analysis, Phrase } from './analysis.js';
import { FEATURE, PHRASE_TRAITS_COLUMN } from './features/columns.js';
import { FeatureWriter } from './features/writer.js';
import { minePhrases } from './mining.js';
import { spell, spellWords } from './spelling.js';
import { BasePhrase, VARIANT_RULES, type VariantRule } from './variants.js';

/** Something that the ranker scores: a phrase of the document or, with a rule, a rewording of one. */
export interface Candidate {
  phrase: Phrase;
  rule?: VariantRule;
  /** The hash of its words' keys. */
  hash: number;
}

/** Visits every candidate with its features. The row is overwritten after each call. */
export function forEachCandidate(analysis: Analysis, visit: (candidate: Candidate, row: Float32Array) => void): void {
  const phrases = minePhrases(analysis);
  const index = new HashIndex(phrases.length);
  for (let n = 0; n < phrases.length; n++) index.set(phrases[n].hash, n);
  const writer = new FeatureWriter(analysis);
  const { row } = writer;
  const { lexicon } = analysis.vocabulary;
  const rules = analysis.tokens.language === 'en' ? VARIANT_RULES : [];

  for (const phrase of phrases) {
    const other = index.get(otherNumberHash(analysis, phrase));
    writer.describe(phrase, other < 0 ? undefined : phrases[other]);
    visit({ phrase, hash: phrase.hash }, row);

    const base = new BasePhrase(analysis, phrase);
    for (let n = 0; n < rules.length; n++) {
      if (!rules[n].applies(base, row)) continue;
      const keys = rules[n].reword(base, base.keys());
      const hash = hashOf(keys.join(' '));
      if (index.get(hash) >= 0) continue;
      describeVariant(lexicon, n, keys, hash, row);
      visit({ phrase, rule: rules[n], hash }, row);
    }
  }
}

/** A variant has its base phrase's features, plus the lexicon's statistics for its own words. */
function describeVariant(
  { words, phrases }: Lexicon,
  rule: number,
  keys: string[],
  hash: number,
  row: Float32Array,
): void {
  row[FEATURE.variant] = rule + 1;
  row[FEATURE.variantFirst] = words.trait(hashOf(keys[0]), keys.length > 1 ? TRAIT.startsQuery : TRAIT.isQuery);
  row[FEATURE.variantLast] = words.trait(hashOf(keys[keys.length - 1]), TRAIT.endsQuery);
  phrases.copy(hash, row, PHRASE_TRAITS_COLUMN);
}

export function textOf(analysis: Analysis, { phrase, rule }: Candidate): string {
  return rule
    ? rule.reword(new BasePhrase(analysis, phrase), spellWords(analysis, phrase)).join(' ')
    : spell(analysis, phrase);
}

function otherNumberHash(analysis: Analysis, { start, length }: Phrase): number {
  const key = analysis.vocabulary.otherNumber(analysis.tokens.terms[start + length - 1]);
  return length === 1 ? hashOf(key) : joinHashes(analysis.hashAt(start, length - 1), hashOf(key), shiftOf(key));
}
