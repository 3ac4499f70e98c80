import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { blocksOf } from '../../src/text/blocks.js';
import { GAP } from '../../src/text/gaps.js';
import { normalise } from '../../src/text/normalise.js';
import { stemOf } from '../../src/text/stems.js';
import { isStopWord } from '../../src/text/stop-words.js';
import { tokenise } from '../../src/text/tokens.js';
import { wordsOf } from '../../src/text/words.js';

const split = (text) => wordsOf(text).map((word) => word.text);

describe('words', () => {
  it('are the same where the pattern alone finds them', () => {
    const pieces = [
      'a',
      'U',
      'word',
      'x'.repeat(79),
      ' ',
      ' ',
      '\n',
      '.',
      ',',
      '-',
      "'",
      '+',
      '#',
      '/',
      '1',
      'é',
      '語',
      '_',
    ];
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(''));
    fc.assert(
      fc.property(texts, (text) => {
        // A word after a tab is never taken for a plain one.
        const byPattern = wordsOf(`\t${text.replace(/[ \n]/g, '\t')}`).map((word) => [word.text, word.start - 1]);
        expect(wordsOf(text).map((word) => [word.text, word.start])).toEqual(byPattern);
      }),
      { seed: 1, numRuns: 3000 },
    );
  });

  it.each(
    String.raw`os.path.join read-only C++ C# résumé --force \relative AT&T Ohm's __init__ $HOME .bashrc std::map U.S. 1,000 3.14 /etc/passwd किताब`.split(
      ' ',
    ),
  )('keeps %s whole', (word) => {
    expect(split(`Use (${word}), then stop.`)).toEqual(['Use', word, 'then', 'stop']);
  });

  it.each([
    ['wait--then go', 'wait then go'],
    ["l'index d’un paquet", 'l index d un paquet'],
    ['TCP/IP', 'TCP IP'],
    ['sign here: ______', 'sign here'],
    ['Debianリポジトリを設定する', 'Debian リポジトリ を 設定 する'],
    ['文件系统', '文件 系统'],
    ['ภาษาไทย', 'ภาษา ไทย'],
  ])('splits %s', (text, words) => {
    expect(split(text).join(' ')).toBe(words);
  });

  it.each(['a', 'a-', '管理', '/a'])('loses no letter of a huge run of %s', (unit) => {
    const letters = (text) => text.replace(/[-/]/g, '').length;
    const text = unit.repeat(30_000);
    expect(letters(split(text).join(''))).toBe(letters(text));
  });
});

describe('blocks', () => {
  const outline = (text) => blocksOf(text).map(({ kind, level, start, end }) => [kind, level, text.slice(start, end)]);

  it('finds headings, code and paragraphs', () => {
    expect(
      outline('## Setup ##\r\nOne\r\ntwo\r\n\r\n```sh\r\n# no heading\r\n\r\nls\r\n```\r\nUsage\r\n-----\r\n#1 fan'),
    ).toEqual([
      ['heading', 2, 'Setup'],
      ['paragraph', 0, 'One\r\ntwo'],
      ['code', 0, '# no heading\r\n\r\nls'],
      ['heading', 2, 'Usage'],
      ['paragraph', 0, '#1 fan'],
    ]);
  });

  it('does not take a text that lost its line breaks for one heading', () => {
    expect(outline(`# Title ${'and then the text '.repeat(30)}`)[0][0]).toBe('paragraph');
  });
});

describe('tokenise', () => {
  const gapBeforeLastWord = (text) => tokenise(text).gaps.at(-2);

  it.each([
    ['one two', GAP.space],
    ['a line that was long enough to be wrapped\nhere', GAP.space],
    ['Short label\nText', GAP.clause],
    ['Roe v. Wade', GAP.link],
    ['written in C. The', GAP.sentence],
    ['the “Premises', GAP.quote],
    ['one, two', GAP.clause],
    ['He said "stop." Then', GAP.sentence],
    ['設定。管理', GAP.sentence],
    ['one\n\ntwo', GAP.block],
  ])('classifies the last gap of %j', (text, gap) => {
    expect(gapBeforeLastWord(text)).toBe(gap);
  });

  it('agrees with splitting and normalising each word on its own', () => {
    const text = fc.string({ unit: fc.constantFrom('a', 'B', 'é', 'the', ' ', ' ', '-', '. ', '\n', '\n\n', '管理') });
    fc.assert(
      fc.property(text, (source) => {
        const { starts, ends, terms, keys } = tokenise(source);
        expect(Array.from(terms, (term, word) => [starts[word], ends[word], keys[term]])).toEqual(
          wordsOf(source).map(({ text, start, end }) => [start, end, normalise(text)]),
        );
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it.each([
    ['en', 'The tenant pays the rent on the first day of each month.'],
    ['en', 'Ada Lovelace 1815, Alan Turing 1912, Grace Hopper 1906'],
    ['en', ''],
    ['de', 'Der Mieter zahlt die Miete am ersten Tag eines jeden Monats an den Vermieter.'],
    ['fr', "Le locataire paie le loyer au début de chaque mois et il ne peut pas l'oublier."],
    ['es', 'El inquilino paga el alquiler el primer día de cada mes y no puede olvidarlo por las vacaciones.'],
    ['ru', 'Арендатор платит за помещение в первый день каждого месяца, и это не меняется.'],
    ['ja', 'apt-get install でパッケージをインストールします。'],
    ['zh', '承租人在每个月的第一天支付租金。'],
  ])('detects %s', (language, text) => {
    expect(tokenise(text).language).toBe(language);
  });
});

describe('by language', () => {
  it('knows stop words, and leaves words that people search for', () => {
    expect([isStopWord('the', 'en'), isStopWord('fur', 'de'), isStopWord('の', 'ja')]).toEqual([true, true, true]);
    expect([isStopWord('make', 'en'), isStopWord('fur', 'en'), isStopWord('recht', 'de')]).toEqual([
      false,
      false,
      false,
    ]);
  });

  it.each([
    ['en', 'lease renewals', "leases renewal's"],
    ['de', 'pakete', 'paketen'],
    ['ru', 'пакеты', 'пакета'],
    ['ja', 'サーバー', 'サーバ'],
  ])('gives the forms of a word one stem in %s', (language, one, other) => {
    expect(stemOf(one, language)).toBe(stemOf(other, language));
  });

  it('stems no identifier, and no word of a language without a stemmer', () => {
    expect([stemOf('os.files', 'en'), stemOf('pakiety', 'pl')]).toEqual(['os.files', 'pakiety']);
  });
});
