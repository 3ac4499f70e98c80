const ROMAN = { m: 1000, cm: 900, d: 500, cd: 400, c: 100, xc: 90, l: 50, xl: 40, x: 10, ix: 9, v: 5, iv: 4, i: 1 };
const CARDINALS = `One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve Thirteen Fourteen Fifteen Sixteen
  Seventeen Eighteen Nineteen Twenty`.split(/\s+/);
const ORDINALS =
  `First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth Thirteenth Fourteenth
  Fifteenth Sixteenth Seventeenth Eighteenth Nineteenth Twentieth`.split(/\s+/);
const HAN_DIGITS = '〇一二三四五六七八九';

/** Past this, a number is written in digits, since its letters would grow with it. */
const LARGEST_SPELLED = 3999;

type Numeral = (number: number) => string | undefined;

function roman(number: number): string {
  const [sign, value] = Object.entries(ROMAN).find(([, least]) => least <= number) ?? [];
  return value ? sign + roman(number - value) : '';
}

function hanCounting(number: number): string | undefined {
  const [tens, ones] = [Math.floor(number / 10), number % 10];
  if (tens > 9) return undefined;
  return `${tens > 1 ? HAN_DIGITS[tens] : ''}${tens ? '十' : ''}${ones ? HAN_DIGITS[ones] : ''}`;
}

/** After "z" Word counts "aa", "bb", "cc". */
const lettered =
  (alphabet: string): Numeral =>
  (number) =>
    alphabet[(number - 1) % alphabet.length].repeat(Math.ceil(number / alphabet.length));

const listed =
  (signs: ArrayLike<string>): Numeral =>
  (number) =>
    signs[number - 1];

/** By the names of `w:numFmt`. */
const NUMERALS = new Map<string, Numeral>([
  ['decimalZero', (number) => String(number).padStart(2, '0')],
  ['lowerRoman', roman],
  ['upperRoman', (number) => roman(number).toUpperCase()],
  ['lowerLetter', lettered('abcdefghijklmnopqrstuvwxyz')],
  ['upperLetter', lettered('ABCDEFGHIJKLMNOPQRSTUVWXYZ')],
  ['russianLower', lettered('абвгдежзиклмнопрстуфхцчшщыэюя')],
  ['russianUpper', lettered('АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ')],
  [
    'ordinal',
    (number) => number + ((Math.floor(number / 10) % 10 !== 1 && ['', 'st', 'nd', 'rd'][number % 10]) || 'th'),
  ],
  ['cardinalText', listed(CARDINALS)],
  ['ordinalText', listed(ORDINALS)],
  ['decimalEnclosedCircle', listed('①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳')],
  ['ideographTraditional', listed('甲乙丙丁戊己庚辛壬癸')],
  ['ganada', listed('가나다라마바사아자차카타파하')],
]);

/** A list item's number as Word writes it in a format, or in digits where the format is not known. */
export function numeralOf(number: number, format: string): string {
  if (format === 'none' || format === 'bullet') return '';
  const numeral = /^(chinese|japanese|taiwanese)Counting/.test(format) ? hanCounting : NUMERALS.get(format);
  return (number >= 1 && number <= LARGEST_SPELLED && numeral?.(number)) || String(number);
}
