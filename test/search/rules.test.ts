import { beforeAll, describe, expect, it, vi } from 'vitest';
import { Blocklist } from '../../src/search/rules/blocklist.js';
import { Synonyms } from '../../src/search/rules/synonyms.js';
import { parseSynonymRule } from '../../src/text/synonym-rules.js';
import { collectionWith, LEASE, offered, openLibrary, RECIPE } from '../support/library.js';

const GUIDE = {
  id: 'guide',
  metadata: { team: 'cloud' },
  text: `# Application Load Balancer

An Application Load Balancer routes requests. Create an Application Load Balancer in two zones. Delete an Application Load Balancer last.

## Regions

Requests from ALBANIA are logged. A web access list (WAL) guards it. Each WAL has a name.`,
};
const CONTRACT = {
  id: 'contract',
  metadata: { team: 'legal' },
  text: `# Share agreement

## Right of first refusal

Each holder has a right of first refusal. The right of first refusal lapses after thirty days.

## Cars

The company car is leased. A company car must be insured. Career advice is free.`,
};

const docqac = await openLibrary();
let collection;
const hitsFor = async (query, more = {}) =>
  (await collection.search({ query, rerank: false, ...more })).hits.map(({ document }) => document);
const matchesFor = async (query, { id, text }) =>
  (await collection.matches({ query, document: id })).matches.map((span) => text.slice(...span).toLowerCase());

beforeAll(async () => {
  collection = await collectionWith(docqac, [GUIDE, CONTRACT, LEASE, RECIPE], 'steered');
});

describe("Solr's format", () => {
  it.each([
    ['couch,sofa , divan,', { from: ['couch', 'sofa', 'divan'], to: ['couch', 'sofa', 'divan'] }],
    ['i-pod, i pod => ipod', { from: ['i-pod', 'i pod'], to: ['ipod'] }],
    ['a\\=>a => b\\,b', { from: ['a=>a'], to: ['b,b'] }],
    ['tiger => big cat|0.8', { from: ['tiger'], to: ['big cat'] }],
    ['# a, b', undefined],
    [' \r', undefined],
  ])('reads %s', (line, rule) => expect(parseSynonymRule(line)).toEqual(rule));

  it.each(['a => b => c', 'a =>', '=> b', ',', 'x'.repeat(201), 7])('refuses %s with its line', async (line) => {
    const rules = await collection.setRules({ synonyms: ['kept, held'] });
    await expect(collection.setRules({ synonyms: ['# Words', '', 'a, b', line] })).rejects.toThrow(
      /^Line 4 of the syn/,
    );
    expect(await collection.rules()).toEqual(rules);
  });
});

describe('changing rules', () => {
  it('keeps every change of admins who work at once', async () => {
    const other = docqac.collection('busy');
    const lines = Array.from({ length: 8 }, (_, n) => `word${n}, term${n}`);
    await Promise.all(lines.map((line) => other.changeRules({ add: { synonyms: [line] } })));
    expect((await other.rules()).synonyms.sort()).toEqual(lines);
    const { synonyms } = await other.changeRules({
      remove: { synonyms: ['WORD0,term0'] },
      add: { synonyms: [lines[1]] },
    });
    expect(synonyms.sort()).toEqual(lines.slice(1));
  });

  it.each([{ query: 'a' }, { prefix: 'a', document: 'b' }, { query: 'a', document: 'b', rank: 1 }, null])(
    'refuses the pin %j',
    (pin) => expect(collection.setRules({ pins: [pin] })).rejects.toThrow(/^Line 1 of the pins/),
  );

  it('takes a Solr file over HTTP, and leaves the pins', async () => {
    const server = await docqac.serve();
    const send = async (method, body, type) => {
      const reply = await fetch(`${server.url}/v1/wire/rules`, { method, body, headers: { 'content-type': type } });
      return reply.json();
    };
    const pins = [{ query: 'rent', document: 'lease' }];
    await send('POST', JSON.stringify({ add: { pins } }), 'application/json');
    expect(await send('PUT', '\uFEFF# Ours\r\ntv, telly\r\n', 'text/plain')).toEqual({ synonyms: ['tv, telly'], pins });
    expect((await send('PUT', '{"synonym":[]}', 'application/json')).error.code).toBe('invalid_input');
    await server.close();
  });

  it('compiles once for each change, and not after other writes', async () => {
    const compilers = [vi.spyOn(Synonyms, 'compile'), vi.spyOn(Blocklist.prototype, 'filterFor')];
    await collection.setRules({ synonyms: ['once, twice'] });
    await collection.blocklist({ add: ['nowhere'] });
    await offered(collection, 'le');
    await collection.put({ id: 'note', text: 'A note.' }, { lexicalOnly: true });
    await offered(collection, 'le');
    expect(compilers[0]).toHaveBeenCalledTimes(1);
    expect(new Set(compilers[1].mock.contexts).size).toBe(1);
    vi.restoreAllMocks();
  });
});

describe('synonyms', () => {
  beforeAll(() =>
    collection.setRules({
      synonyms: ['automobile, car', 'bond => security deposit', 'sourdough starter, levain', 'us, usa'],
    }),
  );

  it.each([undefined, 'contract'])('are suggested in %s, as whole words that the text has', async (document) => {
    for (const prefix of ['automobile', 'autom']) {
      const texts = await offered(collection, prefix, document);
      expect(texts[0]).toMatch(/^cars?$/);
      expect(texts.join()).not.toMatch(/career/);
    }
    expect(await offered(collection, 'company automobile', document)).toContain('company car');
    expect((await offered(collection, 'car', document)).join()).not.toMatch(/automobile/);
  });

  it('complete the words after them', async () =>
    expect((await offered(collection, 'bond ea', 'lease'))[0]).toMatch(/^security deposit earns/));

  it('are found in any form, and are no typo', async () => {
    expect(await collection.search({ query: 'insured automobiles' })).toMatchObject({
      total: 1,
      hits: [{ document: 'contract', passages: [{ missing: [] }] }],
    });
    expect(await hitsFor('levain')).toEqual(['recipe']);
    expect(await matchesFor('company automobile', CONTRACT)).toEqual(['company car', 'company car']);
    expect(await collection.passages({ query: 'bond', document: 'lease' })).toMatchObject({
      passages: [{ match: 'words', missing: [], heading: 'Deposit' }],
    });
  });

  it('hold one way where the rule says so, and never in quotes', async () => {
    const bonds = await collectionWith(docqac, [{ id: 'bond', text: 'The bond is due. Use it.' }, LEASE]);
    await bonds.setRules({ synonyms: ['bond => security deposit', 'us => landlord'] });
    const totalFor = async (query) => (await bonds.search({ query })).total;
    expect(await Promise.all(['bond', 'security deposit', '"bond"', 'use'].map(totalFor))).toEqual([2, 1, 1, 1]);
  });

  it("count in a suggestion's number of matches", async () => {
    await collection.changeRules({ add: { synonyms: ['tenant, landlord'] } });
    const { suggestions } = await collection.suggest({ prefix: 'tenant', document: 'lease', mode: 'instant' });
    expect(suggestions.find(({ text }) => text === 'tenant').count).toBe(4);
    expect(await matchesFor('tenant', LEASE)).toHaveLength(4);
  });
});

describe('an acronym with no rule', () => {
  it.each([
    ['alb', 'guide', 'application load balancer'],
    ['ROFR', 'contract', 'right of first refusal'],
    ['rofr', 'contract', 'right of first refusal'],
  ])('%s leads to its key phrase', async (typed, id, phrase) => {
    for (const document of [id, undefined]) expect((await offered(collection, typed, document))[0]).toBe(phrase);
    expect(await hitsFor(typed)).toEqual([id]);
    const { passages, corrected } = await collection.passages({ query: typed, document: id });
    expect([passages[0].snippet.toLowerCase().includes(phrase), corrected]).toEqual([true, undefined]);
  });

  it('is the same as what the text spells out, both ways', async () => {
    expect(await offered(collection, 'wal', 'guide')).toContain('web access list');
    for (const query of ['wal', 'web access list'])
      expect(await matchesFor(query, GUIDE)).toEqual(['web access list', 'wal', 'wal']);
  });

  it('is not a word that happens to be initials', async () => {
    const text = 'Read the cost and tax rules. The cost and tax rules apply. Cost and tax is due. Pay cost and tax.';
    const costs = await collectionWith(docqac, [{ id: 'costs', text }]);
    expect((await costs.search({ query: 'cat' })).total).toBe(0);
    expect((await costs.matches({ query: 'cat', document: 'costs' })).matches).toEqual([]);
  });
});

describe('pins', () => {
  const only = (ids) => ({
    isAdmin: false,
    restrictionIn: async () => ({
      readable: async (entries) => entries.filter(({ id }) => ids.includes(id)),
      find: async () => ids,
    }),
  });
  beforeAll(() =>
    collection.setRules({
      synonyms: [],
      pins: [
        { prefix: 'le', suggestion: 'Right of first refusal' },
        { prefix: 'le', suggestion: 'Leave policy' },
        { prefix: 'pa', suggestion: 'Paid parking', document: 'lease' },
        { query: 'lease renewals', document: 'contract' },
        { query: 'lease renewal', document: 'gone' },
        { query: 'sourdogh', document: 'guide' },
      ],
    }),
  );

  it('lead the list for their prefix, and stay while the suggestion is typed', async () => {
    const { suggestions } = await collection.suggest({ prefix: 'LE', size: 3, mode: 'instant' });
    expect(suggestions).toMatchObject([
      { text: 'Right of first refusal', source: 'pin', document: 'contract' },
      { text: 'Leave policy', source: 'pin' },
      { source: 'document' },
    ]);
    expect((await offered(collection, 'leav'))[0]).toBe('leave policy');
    for (const prefix of ['l', 'leas']) expect(await offered(collection, prefix)).not.toContain('leave policy');
  });

  it('hold in their own document, or in those that have the phrase', async () => {
    expect((await offered(collection, 'pa', 'lease'))[0]).toBe('paid parking');
    for (const document of ['recipe', undefined])
      expect(await offered(collection, 'pa', document)).not.toContain('paid parking');
    expect((await offered(collection, 'le', 'contract'))[0]).toBe('right of first refusal');
    expect(await offered(collection, 'le', 'lease')).not.toContain('right of first refusal');
  });

  it('put a document first, once over all pages, and count it', async () => {
    expect(await collection.search({ query: 'Lease renewal', facets: ['team'] })).toMatchObject({
      total: 2,
      hits: [{ document: 'contract', pinned: true }, { document: 'lease' }],
      facets: { team: [{ value: 'legal', count: 1 }] },
    });
    expect(await hitsFor('lease renewal', { from: 1 })).toEqual(['lease']);
    expect(await hitsFor('late lease renewal')).toEqual(['lease']);
    expect(await hitsFor('sourdogh')).toEqual(['guide']);
  });

  it("lead to the start of a document that lacks the query's words", async () => {
    const { passages } = await collection.passages({ query: 'sourdogh', rerank: false });
    expect(passages[0]).toMatchObject({ document: 'guide', start: '# '.length, matches: [] });
  });

  it('never show what a filter excludes, or what the reader may not read', async () => {
    expect(await hitsFor('lease renewal', { filter: 'team:cloud' })).toEqual([]);
    expect((await offered(collection, 'le', undefined, { filter: 'team:cloud' })).join()).not.toMatch(/refusal|policy/);
    expect((await offered(collection, 'le', undefined, { filter: 'team:legal' }))[0]).toBe('right of first refusal');
    const reader = docqac.collection('steered', only(['lease']));
    expect(await reader.search({ query: 'lease renewal' })).toMatchObject({ total: 1, hits: [{ document: 'lease' }] });
    for (const prefix of ['le', 'rofr']) expect((await offered(reader, prefix)).join()).not.toMatch(/refusal|policy/);
    await expect(reader.rules()).rejects.toMatchObject({ code: 'forbidden' });
  });

  it('give way to the blocklist', async () => {
    await collection.blocklist({ add: ['policies'] });
    expect(await offered(collection, 'le')).not.toContain('leave policy');
  });
});
