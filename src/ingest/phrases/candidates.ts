import { FEATURE, PHRASE_TRAITS_COLUMN } from './features/columns.js';
import { FeatureWriter } from './features/writer.js';
import { HashIndex, hashOf, joinHashes, shiftOf } from './hashes.js';
import { type Lexicon, TRAIT } from './lexicon.js';
import { minePhrases } from './mining.js';
import { spell, spellWords } from './spelling.js';
import type { Phrase, Survey } from './survey.js';
import { Source, VARIANT_RULES, type VariantRule } from './variants.js';

/** Something that the ranker scores: a phrase of the document or, with a rule, a rewording of one. */
export interface Candidate {
  phrase: Phrase;
  rule?: VariantRule;
  /** Of its words' keys. */
  hash: number;
}

/** Visits every candidate with its features. The row is overwritten after each call. */
export function forEachCandidate(survey: Survey, visit: (candidate: Candidate, row: Float32Array) => void): void {
  const phrases = minePhrases(survey);
  const index = new HashIndex(phrases.length);
  for (let n = 0; n < phrases.length; n++) index.set(phrases[n].hash, n);
  const writer = new FeatureWriter(survey);
  const { row } = writer;
  const { lexicon } = survey.vocabulary;
  const rules = survey.tokens.language === 'en' ? VARIANT_RULES : [];

  for (const phrase of phrases) {
    const other = index.get(otherNumberHash(survey, phrase));
    writer.describe(phrase, other < 0 ? undefined : phrases[other]);
    visit({ phrase, hash: phrase.hash }, row);

    const source = new Source(survey, phrase);
    for (let n = 0; n < rules.length; n++) {
      if (!rules[n].applies(source, row)) continue;
      const keys = rules[n].reword(source, source.keys());
      const hash = hashOf(keys.join(' '));
      if (index.get(hash) >= 0) continue;
      describeVariant(lexicon, n, keys, hash, row);
      visit({ phrase, rule: rules[n], hash }, row);
    }
  }
}

/** A rewording keeps its phrase's features, and adds what other books say of its own words. */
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

export function textOf(survey: Survey, { phrase, rule }: Candidate): string {
  return rule ? rule.reword(new Source(survey, phrase), spellWords(survey, phrase)).join(' ') : spell(survey, phrase);
}

function otherNumberHash(survey: Survey, { start, length }: Phrase): number {
  const key = survey.vocabulary.otherNumber(survey.tokens.terms[start + length - 1]);
  return length === 1 ? hashOf(key) : joinHashes(survey.hashAt(start, length - 1), hashOf(key), shiftOf(key));
}
