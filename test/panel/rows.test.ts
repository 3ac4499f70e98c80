import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SECTION_LENGTH, sectionsOf } from '../../src/panel/page/sections.js';
import { keepingSelected, typedSpan } from '../../src/panel/suggest/rows.js';
import { blocksOf } from '../../src/text/blocks.js';

describe('the typed part of a suggestion', () => {
  it.each([
    ['Indemnification', 'ind', 'Ind'],
    ['résumé writing', 'RESU', 'résu'],
    ['re\u0301sume\u0301', 're', 're\u0301'],
    ['read-only mode', ' read  o', 'read-o'],
    ['current rent', 'ren', 'ren'],
    ['Straße', 'strass', 'Straß'],
    ['warranty', 'warar', 'war'],
    ['warranty', 'qarr', ''],
    ['東京都の天気予報', '天気', '天気'],
    ['𠮷野家', '𠮷', '𠮷'],
    ['ﬁle name', 'f', 'ﬁ'],
  ])('of %s, for %s, is %s', (text, typed, part) => {
    expect(text.slice(...typedSpan(text, typed))).toBe(part);
  });

  it('is at the start of a word where it can be', () => {
    expect(typedSpan('current rent', 'ren')).toEqual([8, 11]);
  });
});

it('keeps the selected row in its place, with no row twice and the new ones in their order', () => {
  const list = fc.uniqueArray(fc.constantFrom(...'abcdefghij')).map((texts) => texts.map((text) => ({ text })));
  const property = fc.property(list, list, fc.nat(), (shown, next, seed) => {
    fc.pre(shown.length > 0);
    const selected = seed % shown.length;
    const texts = keepingSelected(shown, selected, next).map(({ text }) => text);
    const others = texts.toSpliced(selected, 1);
    const fresh = next.map(({ text }) => text).filter((text) => text !== shown[selected].text);
    expect(texts[selected]).toBe(shown[selected].text);
    expect(new Set(texts).size).toBe(texts.length);
    expect(others.slice(0, fresh.length)).toEqual(fresh.slice(0, others.length));
  });
  fc.assert(property, { seed: 1 });
});

it('cuts any text into bounded sections that lose nothing and split no character', () => {
  const run = fc.tuple(
    fc.constantFrom('word ', 'a', '😀', 'An end. ', '\n\n', '\n# Head\n', '\n```\n  '),
    fc.nat(8000),
  );
  const property = fc.property(fc.array(run, { maxLength: 6 }), (runs) => {
    const text = runs.map(([part, times]) => part.repeat(part.includes('\n') ? 1 : times)).join('');
    const blocks = blocksOf(text);
    const pieces = sectionsOf(text, blocks).flatMap((section) => section.blocks);
    const ink = (spans) => spans.map(({ start, end }) => text.slice(start, end).replace(/\s/g, '')).join('');
    expect(ink(pieces)).toBe(ink(blocks));
    for (const { start, end } of pieces) {
      expect(end - start).toBeLessThanOrEqual(SECTION_LENGTH);
      expect(text.slice(start, end).isWellFormed()).toBe(true);
    }
  });
  fc.assert(property, { seed: 1 });
});
