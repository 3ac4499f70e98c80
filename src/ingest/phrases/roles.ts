import { enumerate } from '../../core/enumeration.js';
import { isUnspaced } from '../../text/scripts.js';

/** The grammatical part that a word plays next to a phrase. Only English stop words are told apart. */
export const ROLE = enumerate([
  'content',
  'naming',
  'defining',
  'otherStop',
  'the',
  'a',
  'determiner',
  'of',
  'preposition',
  'conjunction',
  'modal',
  'be',
  'relative',
]);

const ENGLISH_ROLES = new Map(
  Object.entries({
    naming: 'called termed named term terms known referred dubbed coined call calls',
    defining: 'refers refer means describes denotes involves occurs consists specifies',
    the: 'the',
    a: 'a an',
    determiner: 'this these those each every any some all its their his her your our another no',
    of: 'of',
    preposition: 'in on for with by from at as into between through about within without over under during',
    conjunction: 'and or',
    modal: 'to can cannot may must will would should could might not you we they',
    be: 'is are was were be been being',
    relative: 'that which who where when',
  }).flatMap(([role, keys]) => keys.split(' ').map((key) => [key, ROLE[role as keyof typeof ROLE]] as const)),
);

export function roleOf(key: string, isStop: boolean, language: string): number {
  return (language === 'en' ? ENGLISH_ROLES.get(key) : undefined) ?? (isStop ? ROLE.otherStop : ROLE.content);
}

/** The stop words that may stand inside a phrase. Any other makes it a piece of a sentence. */
const CONNECTORS = new Map(
  Object.entries({
    en: 'of the and in for to a an on with from by at as or without per between',
    de: 'der des die das den dem von vom fur und mit im in zur zum auf aus eines einer',
    fr: 'de du des d a au aux en la le les l et par pour sur sans un une',
    es: 'de del la el los las en y por para con a al sin',
    it: 'di del della dei delle dell degli da a al in e per con il la l',
    pt: 'de do da dos das em no na e por para com a o',
    nl: 'van de het en voor met in op',
    ru: 'в для и с по из на к о от без',
    ja: 'の',
    zh: '的 和 与',
  }).map(([language, keys]) => [language, new Set(keys.split(' '))]),
);

export function isConnector(key: string, language: string): boolean {
  return CONNECTORS.get(language)?.has(key) ?? (key.length <= 3 || isUnspaced(key));
}

/** Verbs and adjectives, where their endings give them away. English has the lexicon for this. */
const UNLIKELY_ENDINGS = new Map([
  ['de', /^[a-zäöüß]{3,}(?:en|e[rmst]?|[ghlmnrz]t|lich|bar|ig|isch)$/],
  ['fr', /[a-zé]{2}(?:ez|aient|[rs]ont|iser|isée?s?)$/],
  [
    'ru',
    /[а-яё]{2}(?:[аяие]ть|ться|[еиюя]тся|[ийь]те|[ауя][ею]т|[ое]го|[ое]му|ы[йехм]|ыми|ая|ое|ую)$(?<!(?:данн|переменн).+|память|печать)/,
  ],
  ['ja', /[うくぐすつぬぶむるっのたてにはをがでな]$/],
]);

/** Whether a word, as written, seldom ends the name of a topic. */
export function isUnlikelyEnding(spelling: string, language: string): boolean {
  return UNLIKELY_ENDINGS.get(language)?.test(spelling) ?? false;
}
