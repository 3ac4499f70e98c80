import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Trie } from '../../src/index/trie.js';
import { compileLexical } from '../../src/ingest/stages/lexical-stage.js';
import { PassageFinder } from '../../src/rag/passages.js';

const LEASE = readFileSync('samples/lease.md', 'utf8');
const FILLER = `${'Nothing of note is said in this sentence, which only takes up room. '.repeat(5)}\n\n`;

function finderOf(text, fields = {}) {
  const document = { id: 'a', text, ...fields };
  const { blobs, description } = compileLexical(document);
  const finder = new PassageFinder(document, blobs, description.language);
  return {
    find: (query, size) => finder.byWords(finder.analyser.analyse(query), size),
    matches: (query) => finder.matches(finder.analyser.analyse(query)),
  };
}

const matched = (text, query) =>
  finderOf(text)
    .matches(query)
    .map((span) => text.slice(...span));

describe('exact occurrences', () => {
  it.each([
    ['resume', 'Her RÉSUMÉ and his re\u0301sume\u0301 were presumed lost.', ['RÉSUMÉ', 're\u0301sume\u0301']],
    [
      'read only',
      'It is read-only, or read_only, or read\n   only, but not spread only.',
      ['read-only', 'read_only', 'read\n   only'],
    ],
    ['strasse', 'Die ﬁnale Straße, die Gasse.', ['Straße']],
    ['c', 'In C, not in C++ or C#.', ['C']],
    ['c++', 'In C, not in C++ or C#.', ['C++']],
    ['force option', 'The `force` option.', ['force` option']],
    ['f(x)', 'Call f(x) and fx.', ['f(x)']],
    [
      'パッケージ管理',
      'この章で詳しく説明するのはDebianのパッケージ\n管理とパッケージ管理。',
      ['パッケージ\n管理', 'パッケージ管理'],
    ],
    ['debian パッケージ', 'これはDebianパッケージです。', ['Debianパッケージ']],
    [' ', 'Some text.', []],
  ])('of "%s"', (query, text, wanted) => {
    expect(matched(text, query)).toEqual(wanted);
  });
});

describe('the best passage', () => {
  it('is the heading, then the definition, before any mention', () => {
    const [first, second] = finderOf(LEASE).find('security deposit', 5);
    expect(first).toMatchObject({ heading: '3. Security Deposit', snippet: LEASE.slice(first.start, first.end) });
    expect(second.snippet).toContain('"Security Deposit" means');
  });

  it.each(['1.1 Notice . . . . . . . 4\n\n1.2 Rent . . . . . . . 5', '1.1. Notice\n1.2. Rent', 'Notice 4\nRent 5'])(
    'is not the line of the contents %j',
    (contents) => {
      const [best] = finderOf(`${contents}\n\n${FILLER}Either party may give notice in writing.`).find('notice', 1);
      expect(best.snippet).toContain('give notice');
    },
  );

  it('has the query as typed before one with its words in another form and order', () => {
    const text = `Renewing the leases is easy. ${FILLER}Ask about lease renewal. ${FILLER}A lease is long.`;
    const passages = finderOf(text).find('lease renewal', 5);
    expect(passages.map(({ matches }) => matches.map((span) => text.slice(...span)))).toEqual([
      ['lease renewal'],
      ['Renewing', 'leases'],
    ]);
  });

  it('has as many of the words as any has, or is the start for a word of the title', () => {
    const finder = finderOf(LEASE, { title: 'Zeppelin hangar' });
    expect(finder.find('how to calculate the late fee', 1)[0].snippet).toContain('late fee');
    expect(finder.find('zeppelin', 3)).toMatchObject([{ start: 2, matches: [] }]);
    expect(finder.find('submarine', 3)).toEqual([]);
  });

  it('exists for every phrase that the document suggests', () => {
    const finder = finderOf(LEASE);
    const keys = [...new Trie(compileLexical({ id: 'a', text: LEASE }).blobs.trie).entries()].map(({ key }) => key);
    expect(keys.length).toBeGreaterThan(300);
    expect(keys.filter((key) => finder.find(key, 1).length === 0)).toEqual([]);
  });
});

describe('links', () => {
  const text = `${FILLER}We call it the R&D sign-off for short, always.`;
  const linkOf = (fields) => finderOf(text, fields).find('r&d sign off', 1)[0];

  it('name the page of the match', () => {
    const passage = linkOf({ url: 'https://a.example/b.pdf#old', pages: [0, 10, text.indexOf('R&D')] });
    expect(passage).toMatchObject({ page: 3, url: 'https://a.example/b.pdf#page=3' });
  });

  it('else quote its words and their neighbours, with the syntax of a text fragment encoded', () => {
    const directive = ':~:text=call%20it%20the-,R%26D%20sign%2Doff,-for%20short';
    expect(linkOf({ url: '/docs/b.html' }).url).toBe(`/docs/b.html#${directive}`);
    expect(linkOf({ url: 'https://a.example/#part:~:text=old' }).url).toBe(`https://a.example/#part${directive}`);
  });

  it('never run a script', () => {
    expect(linkOf({ url: ' Java\tScript:alert(1)//' })).not.toHaveProperty('url');
  });
});
