import { createRequire } from 'node:module';

/** A syllable, or a consonant on its own as a key holds it. */
const LAST_LETTER = /[가-힣\u1100-\u1112]$/;
const INITIALS = 'ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ';

let hangul: typeof import('es-hangul') | undefined;

export const endsInHangul = (key: string): boolean => LAST_LETTER.test(key);

/** The keys that are pressed for a Korean text. An input method shows 댗 on the way to 대출, and both start ㄷㅐㅊ. */
export function keystrokesOf(key: string): string {
  hangul ??= createRequire(import.meta.url)('es-hangul') as typeof import('es-hangul');
  return hangul.disassemble(key.replace(/[\u1100-\u1112]/g, (initial) => INITIALS[initial.charCodeAt(0) - 0x1100]));
}
