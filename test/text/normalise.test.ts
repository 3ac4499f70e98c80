import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { normalise, normalisePrefix } from '../../src/text/normalise.js';

describe('normalise', () => {
  it.each([
    ['  Lease \t RENEWAL\n', 'lease renewal'],
    ['Résumé', 'resume'],
    ['re\u0301sume\u0301', 'resume'],
    ['Größe', 'grosse'],
    ['İstanbul', 'istanbul'],
    ['ΛΌΓΟΣ', 'λογοσ'],
    ['ＡＰＴ ﬁle', 'apt file'],
    ['ﾊﾟｯｹｰｼﾞ', 'パッケージ'],
    ['Ohm’s', "ohm's"],
    ['read-only', 'read only'],
    ['read‑only', 'read only'],
    ['max_size', 'max size'],
    ['--dry-run', '--dry run'],
    ['hy\u00adphen', 'hyphen'],
    ['a\0b', 'a b'],
    ['Debianパッケージ', 'debian パッケージ'],
  ])('folds %j to %j', (text, key) => {
    expect(normalise(text)).toBe(key);
  });

  it.each([
    '__init__',
    '_exit',
    '--force',
    '\\relative',
    'c++',
    'c#',
    'at&t',
    'os.path.join',
    'がぎ',
    'йод',
    'किताब',
    'ง่าย',
    '한국어',
  ])('leaves %s as it is', (text) => {
    expect(normalise(text)).toBe(text);
  });

  it('keeps one trailing space in a prefix, typed as a space or a hyphen', () => {
    expect(['Lease   ', 'read-', ' ', '--'].map(normalisePrefix)).toEqual(['lease ', 'read ', '', '--']);
  });

  const text = fc.string({ unit: fc.constantFrom(...'aZéß-_ .+Σς’パが管1\n—') });

  it('changes nothing the second time', () => {
    fc.assert(
      fc.property(text, (typed) => normalise(normalise(typed)) === normalise(typed)),
      { seed: 1, numRuns: 2000 },
    );
  });

  it('makes every typed prefix a prefix of the key', () => {
    fc.assert(
      fc.property(text, text, (head, tail) => `${normalise(head + tail)} `.startsWith(normalisePrefix(head))),
      { seed: 1, numRuns: 2000 },
    );
  });
});
