import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { TIER } from '../../src/decoder/candidate.js';
import { instantCandidates } from '../../src/decoder/instant/candidates.js';
import { finishList } from '../../src/decoder/list.js';
import { triesOf } from '../../src/eval/tries.js';
import { buildTrie, Trie } from '../../src/index/trie.js';
import { normalise, normalisePrefix } from '../../src/text/normalise.js';

const OPTIONS = { limit: 16, typos: true };
const compile = (text: string) => triesOf({ id: 'a', title: 'Notes', text });
const logOf = (counts) =>
  new Trie(
    buildTrie(
      Object.entries<number>(counts).map(([text, weight]) => ({ key: normalise(text), text, weight, count: 0 })),
    ),
  );
const finish = (candidates, language = 'en') => finishList(candidates, { size: 10, language, isBlocked: () => false });
const suggest = (prefix, tries, options = OPTIONS) => finish(instantCandidates(prefix, tries, options), tries.language);
const texts = (prefix, tries, options?) => suggest(prefix, tries, options).map(({ text }) => text);

const lease = compile(`The lease term is two years. A lease renewal needs notice, and the lease renewal is in writing.
A lease break is possible for a fee. The indemnity clause binds the tenant. An indemnity clause has no warranty. Leases are read-only.
The tenant's résumé is filed. Parking is for use of residents, and the tenant may drag along furniture. How to pay is agreed.`);

const manual =
  compile(`Partition pruning is a planner step. With partition pruning, partitions are skipped. Partitioning helps.
Avoid transaction id wraparound. The transaction id wraparound is stopped by vacuum. The value of vacuum grows.
Set autovacuum_freeze_max_age to a fraction. Call os.path.join for each regular expression, as regular expressions need it.
We follow ISO 27001 and ISO 9001, in C++ and C#. The result is a 404.`);

describe('exact matches', () => {
  it('offers every phrase that starts with the prefix', () => {
    expect(texts('lease', lease)).toEqual(expect.arrayContaining(['lease term', 'lease break', 'lease renewal']));
  });

  it.each([
    ['  LEASE   Ren', 'lease renewal'],
    ['resu', 'résumé'],
    ['read o', 'read-only'],
    ['read_o', 'read-only'],
  ])('reads %j as people type it', (prefix, wanted) => {
    expect(texts(prefix, lease)[0]).toBe(wanted);
  });

  it.each([
    ['os.path.j', 'os.path.join'],
    ['autovacuum_fr', 'autovacuum_freeze_max_age'],
    ['iso 27', 'ISO 27001'],
    ['c+', 'C++'],
  ])('keeps the name in %j whole, and invents none', (prefix, wanted) => {
    expect(texts(prefix, manual)[0]).toBe(wanted);
    expect(texts(prefix, manual).filter((text) => !text.includes(wanted))).toEqual([]);
  });

  it('takes a trailing space as the end of a word', () => {
    expect(texts('partition ', manual)[0]).toMatch(/^partition pruning$/i);
    expect(texts('partition ', manual).filter((text) => /^partition\S/i.test(text))).toEqual([]);
  });

  it('spreads an empty prefix over topics', () => {
    const content = logOf({ 'lease term': 9, 'lease renewal': 8, leases: 7, parking: 5, warranty: 4 });
    expect(texts('', { ...lease, content }).slice(0, 3)).toEqual(['lease term', 'parking', 'warranty']);
  });
});

describe('back-off', () => {
  it('keeps the typed head and counts the whole text', () => {
    expect(suggest('What is an indem', lease)).toContainEqual(
      expect.objectContaining({ text: 'What is an indemnity clause', count: 0 }),
    );
    expect(suggest('the indemnity c', lease)[0]).toMatchObject({ text: 'the indemnity clause', count: 1 });
  });

  it('prefers what the text has after the head', () => {
    expect(texts('use of ', lease)[0]).toBe('use of residents');
    const content = logOf({ tenant: 1000, 'use of residents': 0.001 });
    expect(texts('use of ', { ...lease, content })[0]).toBe('use of residents');
    expect(texts('drag al', lease)[0]).toBe('drag along furniture');
    expect(texts('how t', lease)[0]).toBe('how to pay');
  });

  it('takes a typed stop word as finished where the text goes on from it', () => {
    const tries = compile(
      'The right of first refusal binds each officer. An offer goes to the office. The right lapses.',
    );
    expect(texts('right of', tries).filter((text) => !text.startsWith('right of '))).toEqual([]);
    expect(texts('right off', tries)).toContain('right offer');
  });

  it('does not echo a pairing that the document lacks, so that its plural is listed', () => {
    const tries = compile('Removing is easy. Each file is listed, and old files are kept.');
    expect(texts('removing file', tries)).toEqual(['removing files']);
  });

  it('never repeats a word of the head', () => {
    const permits = { ...compile('The permit form is due.'), content: logOf({ permit: 1, permits: 1 }) };
    expect(texts('permit ', permits)).not.toContain('permit permits');
    expect(texts('tenant ', lease).filter((text) => /tenant.*tenant/.test(text))).toEqual([]);
  });

  it('answers the same whatever was typed before, and wherever', () => {
    const text = readFileSync('samples/lease.md', 'utf8');
    const [used, { content, positions }] = [compile(text), compile(text)];
    const word = fc.constantFrom(
      ...'lease Lease term the of rent review security deposit tenant pays zebra'.split(' '),
    );
    const property = fc.property(
      fc.array(word, { minLength: 2, maxLength: 4 }),
      fc.constantFrom(' ', '-'),
      (words, gap) => {
        const query = words.join(gap);
        for (let length = 1; length <= query.length; length++) {
          const prefix = query.slice(0, length);
          instantCandidates(prefix, lease, { ...OPTIONS, limit: 40 });
          const fresh = { ...used, positions, content: new Trie(content.bytes) };
          expect(instantCandidates(prefix, used, OPTIONS)).toEqual(instantCandidates(prefix, fresh, OPTIONS));
        }
      },
    );
    fc.assert(property, { seed: 5, numRuns: 60 });
  });

  it('finishes the last word of an unspaced prefix', () => {
    const tries = compile('賃貸契約の更新には通知が必要です。敷金は返還されます。敷金の金額は二か月分です。');
    expect(texts('更新の敷', tries)).toContain('更新の敷金');
    expect(texts('契約', tries)).toContain('賃貸契約');
  });
});

describe('inexact matches', () => {
  it.each([
    ['renew', lease, /^lease renewal$/],
    ['renewal ', lease, /^lease renewal$/],
    ['wraparound', manual, /^transaction id wraparound$/],
    ['freeze_max', manual, /^autovacuum_freeze_max_age$/],
    ['pruning part', manual, /^partition pruning$/i],
  ])('finds %j at a later word or in another order', (prefix, tries, wanted) => {
    expect(texts(prefix, tries)).toContainEqual(expect.stringMatching(wanted));
  });

  it.each([
    ['wra', lease, 'warranty'],
    ['vaccum', manual, 'vacuum'],
    ['laese ren', lease, 'lease renewal'],
    ['indemnty clause', lease, 'indemnity clause'],
    ['os.path.jion', manual, 'os.path.join'],
    ['lease rnew', lease, 'lease renewal'],
    ['laese rneewal', lease, 'lease renewal'],
    ['trasnacton id w', manual, 'transaction id wraparound'],
    ['what is a waranty', lease, 'what is a warranty'],
  ])('corrects %j, unless typos are off', (prefix, tries, wanted) => {
    expect(texts(prefix, tries)[0]).toBe(wanted);
    expect(texts(prefix, tries, { ...OPTIONS, typos: false })).not.toContain(wanted);
  });

  it('takes words that are run together as a spelling, not a typo', () => {
    expect(texts('leaserenewal', lease, { ...OPTIONS, typos: false })[0]).toBe('lease renewal');
  });

  it('ranks typos below an exact match, however common they are', () => {
    const tries = {
      ...compile('karta, karto, karti, kartu'),
      content: logOf({ karta: 1, karto: 900, karti: 800, kartu: 700 }),
    };
    expect(texts('karta', tries)).toEqual(['karta', 'karto', 'karti', 'kartu']);
  });

  it('reads hiragana as the katakana that it will become', () => {
    expect(texts('ぱっけ', compile('パッケージを更新します。パッケージは安全です。'))[0]).toBe('パッケージ');
  });

  it('offers nothing for what the document lacks', () => {
    expect(texts('zebra cro', lease)).toEqual([]);
  });
});

describe('logs', () => {
  it('puts a document’s own searches first, with their true counts', () => {
    const documentLog = logOf({ 'late fees': 5, 'lease break': 3 });
    expect(suggest('l', { ...lease, documentLog }).slice(0, 2)).toMatchObject([
      { text: 'late fees', source: 'document-log', count: 0 },
      { text: 'lease break', source: 'document-log', count: 1 },
    ]);
  });

  it('lets a query that it must hide sway nothing', () => {
    const tries = { ...lease, globalLog: logOf({ 'merger break': 900 }) };
    const plain = instantCandidates('lease', lease, OPTIONS);
    expect(instantCandidates('lease', { ...tries, isProtected: true }, OPTIONS)).toEqual(plain);
    expect(instantCandidates('lease', tries, OPTIONS)).not.toEqual(plain);
  });

  it('offers a query from elsewhere only if it fits', () => {
    const globalLog = logOf({ 'parking fees example': 50, 'parking tickets': 900, 'parking fee': 40 });
    const offered = (isProtected) =>
      instantCandidates('park', { ...lease, globalLog, isProtected }, OPTIONS)
        .filter(({ source }) => source === 'global-log')
        .map(({ text }) => text);
    expect(offered(false)).toEqual(['parking fees example', 'parking fee']);
    expect(offered(true)).toEqual(['parking fee']);
  });
});

it('gives any prefix true probabilities, keys that match their texts, and exact matches that extend it', () => {
  const piece = fc.constantFrom(
    'lease',
    'Ten',
    'of',
    'the',
    'r',
    'é',
    ' ',
    ' ',
    ' ',
    '-',
    '_',
    '.',
    "'s",
    '契',
    '\0',
    '\ud800',
  );
  const property = fc.property(fc.string({ unit: piece, maxLength: 6 }), (prefix) => {
    const candidates = instantCandidates(prefix, lease, OPTIONS);
    expect(candidates.reduce((sum, { score }) => sum + Math.exp(score), 0)).toBeLessThanOrEqual(1 + 1e-9);
    for (const { key, text, tier } of candidates) {
      expect(normalise(text)).toBe(key);
      if (tier === TIER.exact) expect(key.startsWith(normalisePrefix(prefix))).toBe(true);
    }
  });
  fc.assert(property, { seed: 11, numRuns: 1500 });
});
