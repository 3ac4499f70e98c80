/** The inside of a character class: the scripts that are written without spaces between words. */
export const UNSPACED = String.raw`\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005-\u3007\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\u{20000}-\u{323af}`;

const STARTS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');

/** Whether a word is Chinese, Japanese, Thai or of another script that puts no space between words. */
export function isUnspaced(word: string): boolean {
  return word.charCodeAt(0) >= 0x0e01 && STARTS_UNSPACED.test(word);
}
