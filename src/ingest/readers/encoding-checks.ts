import { stripVTControlCharacters } from 'node:util';
import iconv from 'iconv-lite';
import type { chardet } from 'jschardet';

/** The detector's confidence when nothing fits. */
const NO_MATCH = 0.1;
/** Below the detector's own threshold, a few bytes beyond ASCII can mislead it: an Italian line passes for Cyrillic. */
const WEAK = { confidence: 0.2, minBytes: 5 };
/** The detector scores no further than this. */
const SCORED_BYTES = 16_384;
/** In Windows-1252, other encodings give runs of accents or signs inside words, and broken UTF-8 gives "Ã" or "â€". */
const GARBLED = /[\xa1-\xff]{4}|(?<![a-zA-Z])[À-ÿ]{3}(?![a-zA-Z])|[a-z][¡-¬®-³µ-ÞŒŠŽŸ™ˆƒ†‡‰][a-z]|Ã(?![A-Z])|â€|\ufffd/;

const countOf = (text: string, pattern: RegExp): number => text.length - text.replace(pattern, '').length;

/** Whether the detector has too little to go by. English tells it nothing about the characters beyond ASCII. */
export function isUnsure(bytes: Buffer, best: ReturnType<typeof chardet.detectAll>[number]): boolean {
  const evidence = bytes.subarray(0, SCORED_BYTES).filter((byte) => byte > 0x7f).length;
  if (best.confidence <= NO_MATCH || best.language === 'en') return true;
  return best.mimeType === 'text/plain' && evidence < (best.confidence < WEAK.confidence ? WEAK.minBytes : 1);
}

/** Whether the bytes cannot be Windows-1252, which is what Excel and Notepad save English text in. */
export function isGarbledAsWestern(bytes: Buffer): boolean {
  return /[\x80-\ufffc]/.test(bytes.toString()) || GARBLED.test(iconv.decode(bytes, 'windows-1252'));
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
