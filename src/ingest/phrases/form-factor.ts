import { isUnspaced } from '../../text/scripts.js';
import { isUnlikelyEnding } from './roles.js';
import type { Phrase, Survey } from './survey.js';
import { SHAPE, TERM } from './vocabulary.js';

const NUMBER_OR_LETTER = 0.01;
const LONE_CHARACTER = 0.1;
const VERB_OR_ADJECTIVE = 0.2;
/** A phrase that starts or ends with a verb, or ends in an adjective, is a piece of a sentence. */
export const FRAGMENT = 0.02;

/** From 0 to 1: how far a phrase's form lets its count be taken for interest in it. */
export function formFactor({ tokens, vocabulary }: Survey, { start, length }: Phrase): number {
  const { terms, spellings, spellingIds, keys, language } = tokens;
  const last = start + length - 1;
  const key = keys[terms[start]];
  if (vocabulary.feature(terms[start], TERM.shape) === SHAPE.number) return NUMBER_OR_LETTER;
  if (key.length === 1 && !isUnspaced(key)) return NUMBER_OR_LETTER;
  if (key.length === 1 && length === 1) return LONE_CHARACTER;
  if (length > 1 && vocabulary.isOnlyVerb(terms[start]) && key.endsWith('s')) return FRAGMENT;
  const usual = vocabulary.usualSpellings[terms[last]];
  const spelling = spellings[usual < 0 ? spellingIds[last] : usual];
  if (!vocabulary.isOnlyVerb(terms[last]) && !isUnlikelyEnding(spelling, language)) return 1;
  return length === 1 ? VERB_OR_ADJECTIVE : FRAGMENT;
}
