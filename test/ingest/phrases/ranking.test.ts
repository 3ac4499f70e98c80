import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Trie } from '../../../src/index/trie.js';
import { Analysis } from '../../../src/ingest/phrases/analysis.js';
import { forEachCandidate, textOf } from '../../../src/ingest/phrases/candidates.js';
import { scorePhrases } from '../../../src/ingest/phrases/rank-phrases.js';
import { rankerFor } from '../../../src/ingest/phrases/ranker.js';
import { pathWords } from '../../../src/ingest/phrases/topics/path-words.js';
import { compileLexical } from '../../../src/ingest/stages/lexical-stage.js';
import { normalise } from '../../../src/text/normalise.js';
import { isStopWord } from '../../../src/text/stop-words.js';
import { tokenise } from '../../../src/text/tokens.js';

const LEASE = readFileSync('samples/lease.md', 'utf8');

const trieOf = (text, fields = {}) => new Trie(compileLexical({ id: 'a', text, ...fields }).blobs.trie);
const top = (trie, prefix, k = 10) => trie.top(prefix, k).map(({ text }) => text);
const keysOf = (trie) => [...trie.entries()].map(({ key }) => key);

describe('the phrases of a lease', () => {
  const trie = trieOf(LEASE);

  it('have probabilities for weights', () => {
    expect(trie.totalWeight).toBeCloseTo(1, 2);
  });

  it('put its terms first, with or without headings and line breaks', () => {
    const flat = trieOf(LEASE.replace(/^#+ /gm, '').replace(/\s+/g, ' '));
    for (const each of [trie, flat]) {
      expect(top(each, 'ind', 2).map(normalise)).toContain('indemnification');
      expect(top(each, 'se', 3)).toContain('Security Deposit');
    }
  });

  it('include every content word, and none ends in a stop word', () => {
    const { keys, isStop } = tokenise(LEASE);
    expect(keys.filter((key, term) => !isStop[term] && /[a-z]/.test(key) && !trie.get(key))).toEqual([]);
    const longer = [...trie.entries()]
      .map(({ text }) => text.toLowerCase().split(' '))
      .filter((words) => words.length > 1);
    expect(longer.filter((words) => isStopWord(words[0], 'en') || isStopWord(words.at(-1), 'en'))).toEqual([]);
  });
});

describe('ranking', () => {
  it('puts a term that is defined once above a word that is merely frequent', () => {
    const filler = 'The results look rather similar in most cases, and people simply say that they seem similar. ';
    const text = `${filler.repeat(3)}This slow drift of the signal is called sidereal slip. ${filler.repeat(3)}`;
    expect(top(trieOf(text), 'si', 1)).toEqual(['sidereal slip']);
  });

  it('crosses no clause, and offers no piece of a web address', () => {
    const keys = keysOf(trieOf('Check the valve, pump and hose at https://example.org/spare/parts today. '.repeat(3)));
    expect(keys).toContain('pump');
    expect(keys.filter((key) => /valve pump|example|spare|https/.test(key))).toEqual([]);
  });

  it('lets a stop word start a phrase only where it is a name', () => {
    const text =
      'Wire it to the CAN bus. Each node MUST send a frame. Test it in an if statement, and see if traffic flows. ';
    const trie = trieOf(text.repeat(3));
    expect([...top(trie, 'can', 1), ...top(trie, 'if', 1)]).toEqual(['CAN bus', 'if statement']);
    expect(keysOf(trie).filter((key) => /^must|^if traffic|^if$/.test(key))).toEqual([]);
  });

  it('offers no defined term with its verb, and no word in a heading’s capitals', () => {
    expect(keysOf(trieOf(LEASE)).filter((key) => / means$/.test(key))).toEqual([]);
    expect(top(trieOf('# LIMITS ON TRANSFER; DRAG ALONG\n\nThe holders must sell.'), 'drag')).toContain('drag');
  });

  it('counts occurrences in any letter case', () => {
    expect(
      trieOf('Base rent is due. The base rent rises. Pay the base\trent or the BASE RENT.').get('base rent').count,
    ).toBe(3);
  });

  it('gives finite weights and normalised keys for any text', () => {
    const pieces = [
      '# ',
      '```',
      '\n',
      '\n\n',
      ' ',
      ' ',
      ', ',
      'the',
      'of',
      'Rent',
      'files',
      'remove',
      "Ohm's",
      '--x',
      'a.b',
      '7',
      '設定',
      '/',
      '\0',
      '(',
      'Ж',
    ];
    const text = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 60, size: 'max' });
    fc.assert(
      fc.property(text, text, (body, title) => {
        for (const { key, text, weight } of trieOf(body, { title }).entries()) {
          expect([key, weight > 0 && weight <= 1.01]).toEqual([normalise(text), true]);
        }
      }),
      { seed: 1, numRuns: 400 },
    );
  });
});

describe('spelling', () => {
  it.each([
    ['# Memory Limits\n\nSet them early.', 'memory limits'],
    ['Backups run at night. Keep backups for a year.', 'backups'],
    ['# Installing Debian\n\nWe run Debian here.', 'Installing Debian'],
    ['Send your résumé to us.', 'résumé'],
    ['The disk is read-only at first.', 'read-only'],
    ['It speaks TCP/IP. We like TCP/IP.', 'TCP/IP'],
    ['We are certified to ISO 27001 now.', 'ISO 27001'],
    ['The court decided Roe v. Wade in that year.', 'Roe v. Wade'],
    ['Call os.path.join on it.', 'os.path.join'],
  ])('of %j is %s', (text, expected) => {
    expect(trieOf(text).get(normalise(expected))?.text).toBe(expected);
  });
});

describe('rewordings', () => {
  it.each([
    ["We use Ohm's law.", 'Ohm'],
    ['Set $EDITOR first.', 'EDITOR'],
    ['Call os.path.join on it.', 'join'],
    ['# Input and output streams', 'input streams'],
    ['# Memory limits', 'memory limit'],
    ['You can remove a file.', 'removing files'],
    ['# Precedence of operators', 'operator precedence'],
    ['# Operator precedence', 'precedence of operators'],
  ])('of %j include %s', (text, expected) => {
    const analysis = new Analysis(tokenise(text), '', rankerFor('en').lexicon);
    const variants = [];
    forEachCandidate(
      analysis,
      (candidate) => candidate.rule && variants.push(textOf(analysis, candidate).toLowerCase()),
    );
    expect(variants).toContain(expected.toLowerCase());
  });
});

describe('the address', () => {
  const text =
    '# Views\n\nAthena can create a view from a query. A view is a logical table. You may drop a view in Athena.';
  const wordsAt = (address) => {
    const { folders, name } = pathWords(scorePhrases(tokenise(text)).analysis, address);
    return [folders.map(({ text }) => text), name.map(({ key }) => key)];
  };

  it.each([
    'amazon-athena-user-guide/create-view.md',
    'Athena/CreateView.docx',
    'Athena\\create_view.pdf',
    'https://athena.example.org/docs/create-view/',
    'https://example.org/athena/create%20view/index.html?table=query#drop',
  ])('%s names a product and a subject', (address) => {
    expect(wordsAt(address)).toEqual([['Athena'], ['create', 'view']]);
  });

  it.each(['', '4711', 'redshift/unload.md', '100%'])('"%s" gives no word that the text lacks', (address) => {
    expect(wordsAt(address)).toEqual([[], []]);
  });

  it('is the id where there is no URL, and gives topics', () => {
    const id = 'athena/create-view.md';
    expect(keysOf(trieOf(text, { id }))).toEqual(expect.arrayContaining(['create view', 'athena create view']));
    expect(keysOf(trieOf(text, { id, url: 'https://example.org/4711' }))).not.toContain('athena create view');
  });
});

describe('the title', () => {
  const text = 'In JavaScript the map method of an array makes a new array. Array.prototype.map skips holes.';

  it('is offered taken apart, and with the name of the product in either order', () => {
    const trie = trieOf(text, { title: 'Array.prototype.map()', url: 'https://example.org/docs/JavaScript/map' });
    expect(keysOf(trie)).toEqual(expect.arrayContaining(['array map', 'javascript array map', 'array map javascript']));
  });

  it('does not fill the list with pieces of a long name', () => {
    const title = 'Series Seed Preferred Stock Investment Agreement';
    const trie = trieOf(`This ${title} binds us. We sell Series Seed Preferred Stock. `.repeat(3), { title });
    const pieces = ['Seed Preferred Stock', 'Preferred Stock Investment', 'Stock Investment Agreement'];
    expect(top(trie, '', 8).filter((text) => pieces.includes(text))).toEqual([]);
    expect(top(trie, 'ser', 3)).toContain('Series Seed Preferred Stock');
  });

  it('adds no topic that the text lacks', () => {
    expect(keysOf(trieOf(text, { title: 'Quarterly figures' }))).toEqual(keysOf(trieOf(text)));
  });
});

describe('other languages', () => {
  it.each([
    [
      'Die automatische Sicherung läuft nachts. Sie prüfen die automatische Sicherung, wenn der Dienst steht.',
      'automatische Sicherung',
    ],
    [
      'Le gestionnaire de paquets est lent. Il faut relancer le gestionnaire de paquets dans ce cas.',
      'gestionnaire de paquets',
    ],
    ['Мы храним исходный код в архиве. Если исходный код потерян, то его нельзя собрать.', 'исходный код'],
    ['パッケージ管理は重要です。ここではパッケージ管理について説明します。', 'パッケージ管理'],
    ['文件系统很重要。我们在这里检查文件系统。', '文件系统'],
  ])('finds a phrase of several words in %s', (text, phrase) => {
    expect(top(trieOf(text), normalise(phrase).slice(0, 2), 2)).toContain(phrase);
  });
});

describe('the description', () => {
  it('takes the first heading for a title, else the id', () => {
    const titleOf = (text) => compileLexical({ id: 'notes.md', text }).description.title;
    expect([titleOf('Draft\n\n## Fire safety\n\nRun.'), titleOf('Run.')]).toEqual(['Fire safety', 'notes.md']);
  });

  it('compiles a text with no words', () => {
    expect(compileLexical({ id: 'a', text: '?!' }).description).toMatchObject({ words: 0 });
  });
});
