import { expect, it } from 'vitest';
import { Blocklist } from '../../src/search/blocklist.js';
import { normalise } from '../../src/text/normalise.js';

const isBlocked = new Blocklist(['Project Falcon', 'ass', 'résumé', 'C++', '解雇']).filterFor(['en']);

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

const blocks = (term, text, language = 'en') => new Blocklist([term]).filterFor([language])(normalise(text));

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
])('takes %s and %s for one term', (a, b, language) => {
  expect([blocks(a, b, language), blocks(b, a, language)]).toEqual([true, true]);
});

it('blocks the plural of a singular that ends in s', () => expect(blocks('alias', 'aliases')).toBe(true));

it.each([
  ['policy', 'police'],
  ['general', 'generation'],
  ['rat', 'rates'],
  ['ass', 'as'],
  ['employer', 'employee'],
  ['university', 'universe'],
])('keeps %s and %s apart', (a, b) => expect([blocks(a, b), blocks(b, a)]).toEqual([false, false]));

it('does not join a stop word to the next word', () => expect(blocks('another', 'an other')).toBe(false));
