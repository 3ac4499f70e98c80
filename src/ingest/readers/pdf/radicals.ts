import iconv from 'iconv-lite';
import type { Run } from './rows.js';

/** Radicals, and the compatibility forms of whole characters. */
const LOOK_ALIKE = /[\u2e80-\u2ef3\u2f00-\u2fd5\uf900-\ufad9]/g;

/**
 * The character for each radical from U+2E80 on, which normalising leaves as it is. These are Unicode's equivalent
 * unified ideographs, but for two where the Noto fonts share the glyph with another.
 */
const SUPPLEMENT = [
  ...'⺀厂乛乚乙亻冂𠘨刀刂卜㔾小小兀尣尢𡯂巳幺彑彐忄心扌攵⺚旡日月歺母民氵氺灬爫爫丬牛犭王𤴔罒示礻𥫗糹纟罓罒㓁冗𦉫羊𦍌𦍋耂肀',
  ...'聿肉𦥑艹艹艹虎衤覀西见角𧢲讠贝𧾷车辶辶辶邑钅長镸长门𨸏阝雨青韦页风飞食𩙿飠饣𩠐马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀龟',
];

/** The one radical whose character differs between Japanese, simplified and traditional Chinese. */
const DOOR = '\u2f3e';
const SAMPLE_LENGTH = 5000;

const isInBig5 = (character: string): boolean => iconv.encode(character, 'big5').length === 2;

/** GB 2312, the simplified set, is the part of GBK in which both bytes are high. */
function isInGb2312(character: string): boolean {
  const [lead, trail] = iconv.encode(character, 'gbk');
  return lead >= 0xb0 && trail >= 0xa1;
}

function doorIn(text: string): string {
  const characters = text.match(/[\u3041-\u30fa\u4e00-\u9fff]/g)?.slice(0, SAMPLE_LENGTH) ?? [];
  const kana = characters.filter((character) => character < '\u4e00');
  if (kana.length > characters.length / 20) return '戸';
  return characters.filter(isInBig5).length > characters.filter(isInGb2312).length ? '戶' : '户';
}

/** Where a font draws a radical and a character with one glyph, Chromium and macOS name the radical. Mends the runs. */
export function replaceRadicals(runs: Run[]): void {
  const door = runs.some(({ text }) => text.includes(DOOR)) ? doorIn(runs.map(({ text }) => text).join('')) : DOOR;
  const characterFor = (form: string): string =>
    form === DOOR ? door : (SUPPLEMENT[form.charCodeAt(0) - 0x2e80] ?? form.normalize('NFKC'));
  for (const run of runs) run.text = run.text.replace(LOOK_ALIKE, characterFor);
}
