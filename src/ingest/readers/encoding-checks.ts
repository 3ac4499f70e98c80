import { isAscii } from 'node:buffer';
import { stripVTControlCharacters } from 'node:util';
import iconv from 'iconv-lite';
import type { chardet } from 'jschardet';

/** The detector's confidence when nothing fits. */
const NO_MATCH = 0.1;
/** Below the detector's own threshold, a few bytes beyond ASCII can mislead it: an Italian line passes for Cyrillic. */
const WEAK = { confidence: 0.2, minBytes: 5 };
/** A lone word can score well in the wrong encoding. */
const MIN_BYTES = 16;
/** A smaller lead over a different reading is a tie. Hungarian leads by little more, on its quotation marks alone. */
const MIN_LEAD = 0.00015;
/** The detector scores no further than this. */
const SCORED_BYTES = 16_384;
/** Text that the detector takes for English tells it nothing about characters other than these. */
const BEYOND_ENGLISH = /[^\p{ASCII}\xa0‘’“”–—…•€£©®™°§é]/u;

const countOf = (text: string, pattern: RegExp): number => text.length - text.replace(pattern, '').length;

/** Whether the detector's ranking leaves its first legacy encoding in doubt. */
export function isUnsure(bytes: Buffer, [best, ...others]: ReturnType<typeof chardet.detectAll>): boolean {
  if (!best.encoding || best.confidence <= NO_MATCH || bytes.length < MIN_BYTES) return true;
  if (best.confidence < WEAK.confidence && bytes.filter((byte) => byte > 0x7f).length < WEAK.minBytes) return true;
  const isDeclaredInMarkup = best.mimeType !== 'text/plain';
  if (isDeclaredInMarkup) return false;
  const read = (name: string | null): string => (name && iconv.encodingExists(name) ? iconv.decode(bytes, name) : '');
  const text = read(best.encoding);
  if (isAscii(bytes.subarray(0, SCORED_BYTES)) || (best.language === 'en' && BEYOND_ENGLISH.test(text))) return true;
  return others.some(({ confidence, encoding }) => best.confidence - confidence < MIN_LEAD && read(encoding) !== text);
}

/** Whether more is valid UTF-8 than legacy text is by chance: half of what is beyond ASCII, or a Latin word. */
export function holdsUtf8(bytes: Buffer): boolean {
  const text = bytes.toString();
  return countOf(text, /[\x80-\ufffc]+/g) >= (countOf(text, /\ufffd+/g) || 1) || /[a-z][à-ü’][a-z]/.test(text);
}

/** Whether text that is called UTF-8 has more than stray bytes wrong with it. */
export function isMostlyInvalid(text: string): boolean {
  return countOf(text, /\ufffd+/g) > countOf(text, /[\x80-\ufffc]+/g) + 1;
}

export function isBinary(bytes: Buffer): boolean {
  const start = bytes.toString('latin1', 0, 8192);
  const controls = countOf(stripVTControlCharacters(start), /(?![\s\b\x80-\x9f])\p{Cc}/gu);
  return controls > 2 && controls > start.length / 20;
}

/** Tells of each piece in turn whether it is valid UTF-8, where a character may span two pieces. */
export function utf8Validator(): (piece: Uint8Array) => boolean {
  const strict = new TextDecoder('utf-8', { fatal: true });
  return (piece) => {
    try {
      strict.decode(piece, { stream: true });
      return true;
    } catch {
      return false;
    }
  };
}
