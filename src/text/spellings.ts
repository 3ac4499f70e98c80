import { normalise } from './normalise.js';

/** A word as it is written, and its normalised key. */
export interface Spelling {
  key: string;
  text: string;
}

/** Arabic letters that people type for one another. The first of each group stands for it. */
const INTERCHANGED = ['اأإآٱ', 'هة', 'يىی', 'كک'];
const INTERCHANGEABLE = new RegExp(`[${INTERCHANGED.join('')}]`, 'g');
const KANA_DISTANCE = 0x60;
const SPELLED_OUT: Readonly<Record<string, string>> = { ä: 'ae', ö: 'oe', ü: 'ue', å: 'aa', ø: 'oe' };
const MOST_SPELLINGS = 48;

const groupOf = (letter: string): string => INTERCHANGED.find((group) => group.includes(letter)) ?? letter;
const shift = (kana: string, distance: number): string => String.fromCharCode(kana.charCodeAt(0) + distance);

export const asKatakana = (text: string): string => text.replace(/[ぁ-ゖ]/g, (kana) => shift(kana, KANA_DISTANCE));
const asHiragana = (text: string): string => text.replace(/[ァ-ヶ]/g, (kana) => shift(kana, -KANA_DISTANCE));

/** Folds what a key keeps because it must still be shown: the two kana, and hamza and its like. Lengths do not change. */
export function foldSpelling(key: string): string {
  if (key < '\u0600') return key;
  return asKatakana(key).replace(INTERCHANGEABLE, (letter) => groupOf(letter)[0]);
}

/** A word's key, and its key as typed on a keyboard with no umlauts, if that differs: "fruhstuck" and "fruehstueck". */
export function keysOf({ key, text }: Spelling): string[] {
  if (text === key || !/[äöüåø]|\u0308/i.test(text)) return [key];
  const letters = text.normalize('NFC').toLowerCase();
  return [key, normalise(letters.replace(/[äöüåø]/g, (letter) => SPELLED_OUT[letter]))];
}

/**
 * The keys, itself first, under which a text that was typed so may be stored. They are guesses, to be checked with
 * `keysOf`: the "ue" of "value" is no umlaut. `isStored` prunes them, and must accept every start of a stored key.
 */
export function storedKeysOf(key: string, isStored: (start: string) => boolean): string[] {
  if (!/[aou]e|aa|[\u0600-\u06ff\u3041-\u30f6]/.test(key)) return [key];
  let starts = [''];
  for (const [piece] of key.matchAll(/[aou]e|aa|[ぁ-ゖァ-ヶー]+|./gsu)) {
    const others = /^[a-z]{2}$/.test(piece)
      ? [piece[0]]
      : [asKatakana(piece), asHiragana(piece), ...alternativesTo(piece)];
    const pieces = [...new Set([piece, ...others])];
    starts = starts.flatMap((start) => pieces.map((each) => start + each)).filter(isStored);
    starts.length = Math.min(starts.length, MOST_SPELLINGS);
  }
  return [...new Set([key, ...starts])];
}

const alternativesTo = (piece: string): string[] => (piece.length === 1 ? [...groupOf(piece)] : []);

const groupSigns = new Map<string, string>();

/** Whether a language writes twelve thousand as 12.000. */
function groupsWithPoint(language: string): boolean {
  // Loading the locale data stalls a keystroke for tens of milliseconds.
  if (language === 'en') return false;
  if (!groupSigns.has(language)) groupSigns.set(language, new Intl.NumberFormat(language).format(10_000)[2]);
  return groupSigns.get(language) === '.';
}

/** A number without thousands separators and leading zeros. Undefined for any other key, a version among them. */
export function plainNumberOf(key: string, language: string): string | undefined {
  if (key < '0' || key >= ':') return undefined;
  if (/^\d+(?:\.\d+)?$/.test(key) && !(/^[1-9]\d{0,2}\.\d{3}$/.test(key) && groupsWithPoint(language)))
    return key.replace(/^0+(?=\d)/, '');
  if (/^\d{1,3}(?:[,']\d{3})+(?:\.\d+)?$/.test(key)) return key.replace(/[,']|\.00$/g, '');
  return /^[1-9]\d{0,2}(?:\.\d{3})+$/.test(key) && groupsWithPoint(language) ? key.replaceAll('.', '') : undefined;
}
