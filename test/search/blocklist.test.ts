import { expect, it } from 'vitest';
import { Blocklist } from '../../src/search/rules/blocklist.js';
import { normalise } from '../../src/text/normalise.js';

const isBlocked = await (await Blocklist.compile(['Project Falcon', 'ass', 'résumé', 'C++', '解雇'])).filterFor(['en']);

it.each([
  'project-falcon',
  'the project falcon plan',
  "project falcon's budget",
  'RESUMES',
  'c++ guide',
  '従業員解雇通知',
])('blocks %s', (text) => expect(isBlocked(normalise(text))).toBe(true));

it.each(['project', 'falcon project', 'class', 'assets', 'c guide', '解決'])('lets %s through', (text) =>
  expect(isBlocked(normalise(text))).toBe(false),
);

const blocks = async (term, text, language = 'en') =>
  (await (await Blocklist.compile([term])).filterFor([language]))(normalise(text));

it.each([
  ['layoffs', 'layoff'],
  ['policy', 'policies'],
  ['fire', 'firing'],
  ['fired', 'fires'],
  ['deny', 'denied'],
  ['kidnap', 'kidnapping'],
  ['harass', 'harassed'],
  ['virus', 'viruses'],
  ['crisis', 'crises'],
  ['woman', 'women'],
  ['organisation', 'organizations'],
  ['salary cuts', 'salaries cut'],
  ['wifi', 'Wi-Fi'],
  ['lay offs', 'layoffs'],
  ['パワハラ', 'ぱわはら', 'ja'],
  ['الإيجار', 'ايجار', 'ar'],
  ['Kündigung', 'Kündigungen', 'de'],
  ['увольнение', 'увольнения', 'ru'],
  ['licenciement', 'licenciements', 'fr'],
])('takes %s and %s for one term', async (a, b, language) => {
  expect([await blocks(a, b, language), await blocks(b, a, language)]).toEqual([true, true]);
});

it('blocks the plural of a singular that ends in s', async () => expect(await blocks('alias', 'aliases')).toBe(true));

it.each([
  ['policy', 'police'],
  ['general', 'generation'],
  ['rat', 'rates'],
  ['ass', 'as'],
  ['employer', 'employee'],
  ['university', 'universe'],
])('keeps %s and %s apart', async (a, b) => expect([await blocks(a, b), await blocks(b, a)]).toEqual([false, false]));

it('does not join a stop word to the next word', async () => expect(await blocks('another', 'an other')).toBe(false));
