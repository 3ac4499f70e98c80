const IRREGULAR_PLURALS = new Map([
  ['child', 'children'],
  ['man', 'men'],
  ['woman', 'women'],
  ['index', 'indices'],
  ['matrix', 'matrices'],
  ['vertex', 'vertices'],
  ['criterion', 'criteria'],
]);
const IRREGULAR_SINGULARS = new Map([...IRREGULAR_PLURALS].map(([singular, plural]) => [plural, singular]));

/** Gives both numbers of an irregular noun one spelling: "children" becomes "child", and "thesis" "theses". */
export const regularise = (key: string): string => (IRREGULAR_SINGULARS.get(key) ?? key).replace(/(?<=...)sis$/, 'ses');

export const irregularNumberOf = (key: string): string | undefined =>
  IRREGULAR_PLURALS.get(key) ?? IRREGULAR_SINGULARS.get(key);

export const hasPluralEnding = (key: string): boolean => /[^sui']s$/.test(key);
export const looksPlural = (key: string): boolean => key.length > 3 && hasPluralEnding(key);

/** What is left of an English word without -s, -ed and -ing, and the spelling changes that they bring. */
export const stripInflection = (word: string): string =>
  word
    .replace(/ie[sd]$/, 'y')
    .replace(/(?:(?:ing|e)?s|ed|ing|e)$/, '')
    .replace(/(.)\1$/, '$1');

/** Whether a guessed form is a real word. Spelling rules alone would make "datas" and "analysi". */
type IsWord = (key: string) => boolean;

/** The plural of an English singular, or the singular of a plural. */
export function otherNumberOf(key: string, isWord: IsWord): string | undefined {
  if (key.length < 3) return undefined;
  return irregularNumberOf(key) ?? numberGuesses(key).find(isWord);
}

function numberGuesses(key: string): string[] {
  if (looksPlural(key)) {
    if (key.endsWith('ies')) return [`${key.slice(0, -3)}y`, key.slice(0, -1)];
    if (/(?:[sxz]|[cs]h)es$/.test(key)) return [key.slice(0, -1), key.slice(0, -2), `${key.slice(0, -2)}is`];
    return [key.slice(0, -1)];
  }
  if (key.endsWith('is')) return [`${key.slice(0, -2)}es`];
  if (/[^aeiou]y$/.test(key)) return [`${key.slice(0, -1)}ies`];
  return [/(?:[sxz]|[cs]h)$/.test(key) ? `${key}es` : `${key}s`];
}

/** "removing" for "remove", "removes" or "removed". */
export function gerundOf(verb: string, isWord: IsWord): string | undefined {
  if (verb.endsWith('ing')) return verb;
  const base = verb.replace(/ie[sd]$/, 'y').replace(/(?:e[sd]?|(?<!s)s)$/, '');
  return base.length < 2 ? undefined : [`${base}${base.at(-1)}ing`, `${base}ing`, `${verb}ing`].find(isWord);
}

/** A word, and guesses at its other number and at its form without -ing. Some are not real words. */
export function relatedForms(word: string): string[] {
  const root = word.replace(/(?:s|ing)$/, '');
  return [word, `${word}s`, root, `${root}e`];
}
