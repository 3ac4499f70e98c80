import { stopWordsOf } from './stop-words.js';

/** The languages that each script may stand for, the likeliest first. */
const SCRIPTS: readonly [letter: RegExp, languages: string[]][] = [
  [/^[\u3041-\u30ff\u3400-\u9fff]/, ['zh', 'ja']],
  [/^[\u0400-\u04ff]/, ['ru', 'uk', 'bg']],
  [/^[\u0600-\u06ff]/, ['ar', 'fa']],
  [/^[\uac00-\ud7af]/, ['ko']],
  [/^[\u0370-\u03ff]./, ['el']],
  [/^[\u05d0-\u05ea]/, ['he']],
  [/^[\u0904-\u097f]/, ['hi']],
  [/^[\u0985-\u09ff]/, ['bn']],
  [/^[\u0e01-\u0e4e]/, ['th']],
];
const LATIN_LANGUAGES = 'en de fr es it pt nl sv no da fi pl cs hu ro tr id ca vi'.split(' ');

/** Technical text in any script is full of Latin names, so a smaller share of words decides. */
const SCRIPT_SHARE = 0.2;
const SURELY_ENGLISH_SHARE = 0.25;
/** With fewer stop words than this, a table or a list of names would get a language by chance. */
const LEAST_STOP_SHARE = 0.08;

/**
 * The ISO 639-1 code of a text's main language, from a fair sample of its normalised words; English if nothing tells.
 */
export function detectLanguage(sample: readonly string[]): string {
  const foreign = sample.filter((key) => key.charCodeAt(0) >= 0x370);
  for (const [letter, languages] of SCRIPTS) {
    const keys = foreign.filter((key) => letter.test(key));
    if (keys.length > SCRIPT_SHARE * sample.length)
      return languages[0] === 'zh' ? hanLanguage(keys) : bestOf(languages, keys);
  }
  const words = sample.filter((key) => key.length > 1 && key >= 'a');
  if (stopCount(words, 'en') >= SURELY_ENGLISH_SHARE * words.length) return 'en';
  // Every language's list includes the commonest English stop words, so those do not count as evidence for it.
  const english = stopWordsOf('en');
  const others = words.filter((key) => !english.has(key));
  const language = bestOf(LATIN_LANGUAGES, others);
  const needed = Math.max(1, words.length - others.length, LEAST_STOP_SHARE * words.length);
  return stopCount(others, language) > needed ? language : 'en';
}

function hanLanguage(keys: readonly string[]): string {
  return keys.filter((key) => /[\u3041-\u30ff]/.test(key)).length > 0.05 * keys.length ? 'ja' : 'zh';
}

function bestOf(languages: readonly string[], keys: readonly string[]): string {
  const counts = languages.map((language) => stopCount(keys, language));
  return languages[counts.indexOf(Math.max(...counts))];
}

function stopCount(keys: readonly string[], language: string): number {
  const stopWords = stopWordsOf(language);
  return keys.reduce((count, key) => count + Number(stopWords.has(key)), 0);
}
