import { expect, it } from 'vitest';
import { numeralOf } from '../../../src/ingest/readers/office/numerals.js';
import { readFile } from '../../../src/ingest/readers/read-file.js';
import { SCHEMAS, zipOf } from '../../support/office.js';

const set = (name, value) => `<w:${name} w:val="${value}"/>`;
const level = (depth, format, pattern, more = '') =>
  `<w:lvl w:ilvl="${depth}">${set('start', 1)}${set('numFmt', format)}${set('lvlText', pattern)}${more}</w:lvl>`;
const definition = (id, ...levels) => `<w:abstractNum w:abstractNumId="${id}">${levels.join('')}</w:abstractNum>`;
const list = (id, of, more = '') => `<w:num w:numId="${id}">${set('abstractNumId', of)}${more}</w:num>`;
const numbered = (id, depth = 0) => `<w:numPr>${set('ilvl', depth)}${set('numId', id)}</w:numPr>`;
const paragraph = (properties) => `<w:p><w:pPr>${properties}</w:pPr><w:r><w:t>Text</w:t></w:r></w:p>`;

async function labelsOf(numbering, paragraphs, styles = '') {
  const root = (name, xml) => `<w:${name} xmlns:w="${SCHEMAS}/wordprocessingml/2006/main">${xml}</w:${name}>`;
  const parts = {
    'word/document.xml': root('document', `<w:body>${paragraphs.map(paragraph).join('')}</w:body>`),
    'word/numbering.xml': root('numbering', numbering),
    'word/styles.xml': root('styles', styles),
  };
  const { text } = await readFile('a.docx', zipOf(parts));
  return text.split('\n\n').map((line) => line.replace(/ ?(Text)+$/, ''));
}

const contract = (third = '') =>
  definition(
    0,
    level(0, 'upperRoman', 'Article %1'),
    level(1, 'decimalZero', 'Section %1.%2', `<w:isLgl/>${set('pStyle', 'Section')}`),
    level(2, 'lowerLetter', '(%3)', third),
  ) + list(1, 0);
const atDepths = (...depths) => depths.map((depth) => numbered(1, depth));

it('numbers each level in its format, and starts again under a new outer item', async () => {
  expect(await labelsOf(contract(), atDepths(0, 1, 2, 2, 0, 1, 2, 0))).toEqual(
    'Article I|Section 1.01|(a)|(b)|Article II|Section 2.01|(a)|Article III'.split('|'),
  );
});

it('counts on at a level that never restarts, and counts a level that was skipped', async () => {
  expect(await labelsOf(contract(set('lvlRestart', 0)), atDepths(1, 2, 0, 2))).toEqual(
    'Section 1.01|(a)|Article II|(b)'.split('|'),
  );
});

it('counts on through lists of one definition, unless one starts again', async () => {
  const restart = `<w:lvlOverride w:ilvl="0">${set('startOverride', 7)}</w:lvlOverride>`;
  const numbering = definition(0, level(0, 'decimal', '%1 &amp; &lt;')) + list(1, 0) + list(2, 0) + list(3, 0, restart);
  const paragraphs = [1, 2, 3, 3].map((id) => numbered(id));
  expect(await labelsOf(numbering, paragraphs)).toEqual(['1 & <', '2 & <', '7 & <', '8 & <']);
});

it('takes the list from a style or its base, unless the paragraph opts out', async () => {
  const style = (id, xml) => `<w:style w:type="paragraph" w:styleId="${id}">${xml}</w:style>`;
  const styles =
    style('Section', `<w:pPr><w:numPr>${set('numId', 1)}</w:numPr></w:pPr>`) +
    style('Child', set('basedOn', 'Section')) +
    style('Circle', set('basedOn', 'Circle'));
  const [section, child, circle] = ['Section', 'Child', 'Circle'].map((id) => set('pStyle', id));
  expect(await labelsOf(contract(), [section, section + numbered(0), child, circle], styles)).toEqual(
    'Section 1.01||Section 1.02|'.split('|'),
  );
});

it('gives no number to a bullet, a deleted paragraph, or one that only had a number before', async () => {
  const numbering = contract() + definition(1, level(0, 'bullet', 'o')) + list(2, 1);
  const deleted = `${numbered(1)}<w:rPr><w:del/></w:rPr>`;
  const changed = `<w:pPrChange><w:pPr>${numbered(1)}</w:pPr></w:pPrChange>`;
  expect(await labelsOf(numbering, [numbered(2), deleted, changed, numbered(1)])).toEqual(['', '', 'Article I']);
});

it.each([
  [1994, 'upperRoman', 'MCMXCIV'],
  [4000, 'upperRoman', '4000'],
  [26, 'lowerLetter', 'z'],
  [28, 'lowerLetter', 'bb'],
  [0, 'lowerLetter', '0'],
  [12, 'ordinal', '12th'],
  [22, 'ordinal', '22nd'],
  [4, 'ordinalText', 'Fourth'],
  [10, 'chineseCountingThousand', '十'],
  [23, 'japaneseCounting', '二十三'],
  [3, 'unheardOf', '3'],
])('writes %i in %s as %s', (number, format, numeral) => {
  expect(numeralOf(number, format)).toBe(numeral);
});
