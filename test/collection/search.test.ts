import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/core/limits.js';
import { shuffled } from '../../src/eval/random.js';
import { startCommand } from '../support/command.js';
import { fileOf } from '../support/ingestion.js';
import { collectionWith, LEASE, offered, openLibrary, RECIPE } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

/** Real sentences. Most pages share two of them with many others, and the first pages have one that is theirs alone. */
const sentences = [
  ...new Set(
    ['LICENSE', 'samples/lease.md'].flatMap((path) =>
      readFileSync(path, 'utf8')
        .replace(/\s+/g, ' ')
        .match(/[A-Z][a-z ,]{30,}/g),
    ),
  ),
];
const [common, rare] = [sentences.slice(0, 11), sentences.slice(11)];
const PAGES = Array.from({ length: 330 }, (_, n) => ({
  id: `p${n}`,
  title: `Page ${n}`,
  text: [common[n % 11], common[(n >> 2) % 11], rare[n] ?? []].flat().join('. '),
  metadata: { team: ['red', 'green', 'blue'][n % 3], year: 2000 + (n % 10) },
}));
const wordsOf = (text) => text.toLowerCase().match(/[a-z]+/g);
const holders = (words, pages = PAGES) =>
  pages.filter(({ text }) => ` ${wordsOf(text).join(' ')} `.includes(` ${words} `));
const idsOf = ({ hits }) => hits.map(({ document }) => document);

const data = scratchFolder();
let [docqac, large, small] = [];
beforeAll(async () => {
  docqac = await openLibrary({ data });
  large = docqac.collection('large');
  await large.ingest([fileOf(PAGES)], { lexicalOnly: true });
  small = await collectionWith(docqac, [
    { ...LEASE, metadata: { kind: 'contract' } },
    { ...RECIPE, metadata: { kind: 'food' } },
    { id: 'hr/Travel_Policy-2024.pdf', text: 'Book trains early. The hotel has Wi-Fi. A deposit is never repaid.' },
  ]);
});

describe('a collection of hundreds of real pages', () => {
  const vocabulary = [...new Set(PAGES.flatMap(({ text }) => wordsOf(text)))];

  it('finds every word, and counts every page that has a quoted phrase', async () => {
    for (const word of vocabulary) {
      expect((await large.search({ query: word, size: 1 })).total, word).toBeGreaterThanOrEqual(holders(word).length);
    }
    for (const sentence of shuffled(sentences, 1, String).slice(0, 60)) {
      const phrase = wordsOf(sentence).slice(1, 5).join(' ');
      expect((await large.search({ query: `"${phrase}"`, size: 1 })).total, phrase).toBe(holders(phrase).length);
    }
  });

  it('offers nine in ten of the words that one page has, before their last letter', async () => {
    const words = vocabulary.filter((word) => word.length > 5 && holders(word).length === 1);
    const lists = await Promise.all(words.map((word) => offered(large, word.slice(0, -1))));
    expect(words.length).toBeGreaterThan(50);
    expect(words.filter((word, n) => lists[n].includes(word)).length / words.length).toBeGreaterThanOrEqual(0.9);
  });

  it('finds what it suggests, and fills its lists', async () => {
    for (const prefix of ['', 'c', 'l', 'p']) {
      const texts = await offered(large, prefix);
      expect(texts).toHaveLength(10);
      for (const query of texts) expect((await large.search({ query, size: 1 })).total, query).toBeGreaterThan(0);
    }
  });

  it('pages through every hit once, and counts facets over them all', async () => {
    const request = { query: 'page', facets: ['team', 'absent'], filter: 'year:2000..2004', size: 40 };
    const pages = await Promise.all([0, 40, 80, 120, 160].map((from) => large.search({ ...request, from })));
    const due = PAGES.filter(({ metadata }) => metadata.year <= 2004);
    expect(pages.flatMap(idsOf).sort()).toEqual(due.map(({ id }) => id).sort());
    expect(pages[0]).toMatchObject({ total: 165, facets: { absent: [] } });
    expect(pages[0].facets.team).toEqual(['blue', 'green', 'red'].map((value) => ({ value, count: 55 })));
  });

  it('gives a filtered or restricted reader what a collection of just their pages gives', async () => {
    const own = PAGES.filter(({ metadata }) => metadata.team === 'red');
    const alone = docqac.collection('alone');
    await alone.ingest([fileOf(own)], { lexicalOnly: true });
    const ids = own.map(({ id }) => id);
    const restriction = {
      readable: async (entries) => entries.filter(({ id }) => ids.includes(id)),
      find: async () => ids,
    };
    const guest = docqac.collection('large', { isAdmin: false, restrictionIn: async () => restriction });
    for (const query of [
      'tenant rent',
      'work',
      'the copyright owner',
      'landlrod',
      ...rare.slice(0, 6).map((text) => text.slice(0, 80)),
    ]) {
      const due = await alone.search({ query, facets: ['year'] });
      expect(await guest.search({ query, facets: ['year'] })).toEqual(due);
      expect(await large.search({ query, facets: ['year'], filter: 'team:red' })).toEqual(due);
    }
    for (const prefix of ['', 't', 'co', 'ten', 'the l', 'lnadlo']) {
      const due = await offered(alone, prefix);
      expect(await offered(guest, prefix), prefix).toEqual(due);
      expect(await offered(large, prefix, undefined, { filter: 'team:red' }), prefix).toEqual(due);
    }
  });

  it('draws a list of passages from many pages', async () => {
    const { passages } = await large.passages({ query: wordsOf(common[0]).slice(0, 4).join(' ') });
    expect(new Set(passages.map(({ document }) => document)).size).toBe(10);
  });
});

describe('search', () => {
  it('gives each hit its title, address, metadata and best passages', async () => {
    const { total, hits } = await small.search({ query: 'security deposit' });
    expect(total).toBe(1);
    expect(hits[0]).toMatchObject({
      document: 'lease',
      title: LEASE.title,
      url: LEASE.url,
      metadata: { kind: 'contract' },
    });
    expect(hits[0].passages[0].heading).toBe('Deposit');
  });

  it.each([
    ['sourdough bread', ['recipe']],
    ['travel policy', ['hr/Travel_Policy-2024.pdf']],
    ['Travel_Policy-2024.pdf', ['hr/Travel_Policy-2024.pdf']],
    ['renewals', ['lease']],
    ['Who holds the security deposit in a volcano?', ['lease']],
    ['deposit "is never"', ['hr/Travel_Policy-2024.pdf']],
    ['"deposit security"', []],
    ['?!', []],
  ])('answers %s', async (query, ids) => {
    expect(idsOf(await small.search({ query }))).toEqual(ids);
  });

  it.each([
    ['secruity deposit', 'security deposit'],
    ['sourdough sta', 'sourdough starter'],
  ])('corrects %s, and says so', async (query, corrected) => {
    expect(await small.search({ query })).toMatchObject({ total: 1, corrected });
    expect(await small.passages({ query })).toMatchObject({ corrected });
  });

  it("corrects a query in the visible documents' commonest language, not the first stored one's", async () => {
    const german =
      'Der Mieter zahlt die Miete, und der Vermieter ist für die Heizung und das Dach des Hauses zuständig.';
    const mixed = await collectionWith(docqac, [{ id: 'a', text: german }, LEASE, RECIPE]);
    // With no dictionary for German, a word of four letters would be left alone.
    expect(await mixed.search({ query: 'viod' })).toMatchObject({ corrected: 'void' });
  });

  it('refuses a page past the limit, and a collection that does not exist', async () => {
    expect((await small.search({ query: 'deposit', from: LIMITS.searchDepth - 10 })).hits).toEqual([]);
    for (const from of [LIMITS.searchDepth - 9, -1]) {
      await expect(small.search({ query: 'deposit', from })).rejects.toMatchObject({ code: 'invalid_input' });
    }
    await expect(docqac.collection('nowhere').search({ query: 'a' })).rejects.toMatchObject({ code: 'not_found' });
  });

  it('gives the same over HTTP and on the command line', async () => {
    const due = await large.search({
      query: 'page',
      filter: ['team:red', 'year:2003'],
      facets: ['team', 'year'],
      from: 2,
      size: 3,
    });
    const server = await docqac.serve();
    const path = '/v1/large/search?q=page&filter=team:red&filter=year:2003&facets=team,year&from=2&size=3';
    expect(await (await fetch(server.url + path)).json().finally(() => server.close())).toEqual(due);
    const flags = '--filter team:red --filter year:2003 --facets team,year --from 2 --size 3 --collection large'.split(
      ' ',
    );
    const printed = async (...more) =>
      (await startCommand(['search', 'page', ...flags, '--data', data, ...more]).finished).stdout;
    expect(JSON.parse(await printed('--json'))).toEqual(due);
    expect(await printed()).toContain('team: red (11)\nyear: 2003 (11)\n11 documents match.');
  });
});

describe('suggestions for a collection', () => {
  it.each(['lease ren', 'laese ren', 'what is a lease ren'])(
    'come from the one document that knows %j',
    async (prefix) => {
      const [best] = (await small.suggest({ prefix, mode: 'instant' })).suggestions;
      expect(best).toMatchObject({
        text: expect.stringMatching(/lease renewal$/),
        document: 'lease',
        count: expect.any(Number),
      });
    },
  );

  it('answer a question with the titles that have its words, and guess at no last word beside them', async () => {
    const guide = await collectionWith(docqac, [
      { id: 'delete', title: 'Deleting a bucket', text: 'Empty the bucket, then delete it. Boxes show what is left.' },
      { id: 'vpc', title: 'What is a VPC?', text: 'A VPC is a network. It has variables.' },
      { id: 'tags', title: 'How to tag a volume', text: 'Tag the volume first.', metadata: { kind: 'howto' } },
    ]);
    expect(await offered(guide, 'how do i delete a b')).toEqual(['deleting a bucket']);
    expect(await offered(guide, 'how to ')).toContain('how to tag a volume');
    expect(await offered(guide, 'what is a v')).toContain('what is a vpc?');
    expect(await offered(guide, 'what is a v')).not.toContain('what is a variables');
    expect(await offered(guide, 'how do i delete a b', undefined, { filter: 'kind:howto' })).toEqual([]);
  });

  it('answer a question that no title does with the phrases that complete three letters of its subject', async () => {
    const guide = await collectionWith(docqac, [
      { id: 'nat', title: 'NAT gateways', text: 'NAT gateways connect subnets.', metadata: { kind: 'network' } },
      { id: 'tags', title: 'Volume tags', text: 'Tag the volume first.', metadata: { kind: 'storage' } },
    ]);
    expect(await offered(guide, 'what is a nat')).toContain('nat gateways');
    expect(await offered(guide, 'what is a na')).not.toContain('nat gateways');
    expect(await offered(guide, 'what is a nat', undefined, { filter: 'kind:storage' })).toEqual([]);
  });

  it('put topics before identifiers, and sum counts', async () => {
    const text = 'LayerVersionsListItem is returned. Each LayerVersionsListItem has an id. See LayerVersionsListItem.';
    const api = await collectionWith(docqac, [
      ...[1, 2, 3].map((n) => ({ id: `api${n}`, title: 'LayerVersionsListItem', text })),
      ...[1, 2].map((n) => ({ id: `guide${n}`, title: 'Layer permissions', text: 'Set the layer permissions first.' })),
    ]);
    const [best] = (await api.suggest({ prefix: 'layer', mode: 'instant' })).suggestions;
    expect(best).toMatchObject({ text: 'layer permissions', count: 2 });
  });

  it('offer the plural of a word that is typed in full', async () => {
    const notes = await collectionWith(docqac, [
      { id: 'a', text: 'A footstep. One footstep. The footstep. No footsteps.' },
    ]);
    expect(await offered(notes, 'footste')).not.toContain('footsteps');
    expect(await offered(notes, 'footstep')).toContain('footsteps');
  });

  it('correct a slip only where no document has what was typed', async () => {
    const crew = await collectionWith(docqac, [{ id: 'crew', text: 'The despot is gone.' }]);
    expect(await offered(crew, 'depo')).toContain('despot');
    await crew.put(LEASE, { lexicalOnly: true });
    expect(await offered(crew, 'depo')).not.toContain('despot');
  });

  it.each([
    [49, false],
    [50, true],
  ])('correct a finished slip that one page has too, where %i have the word: %s', async (pages, isCorrected) => {
    const others = Array.from({ length: pages }, (_, n) => ({
      id: `page-${n}`,
      text: `Set the environment variables of job ${n}. The environment variables are read once.`,
    }));
    const rivals = ['a', 'b', 'c'].map((id) => ({ id, title: 'Variance', text: 'Variance varies with variance.' }));
    const site = await collectionWith(docqac, [...others, ...rivals, { id: 'slip', text: 'Our enviroment is quiet.' }]);
    expect(await offered(site, 'enviroment qu')).toContain('enviroment quiet');
    expect((await offered(site, 'enviroment var')).includes('environment variables')).toBe(isCorrected);
  });

  it('offer an imported search with no document, but under a filter only one that the documents hold', async () => {
    const logged = await collectionWith(docqac, [{ ...LEASE, metadata: { kind: 'contract' } }, RECIPE]);
    await logged.importQueries(['merger plan', 'parking interest', 'salt loaf'].map((query) => ({ query, count: 9 })));
    for (const prefix of ['mer', 'plan', 'mreger']) expect(await offered(logged, prefix)).toContain('merger plan');
    const filtered = (prefix) => offered(logged, prefix, undefined, { filter: 'kind:contract' });
    expect([...(await filtered('mer')), ...(await filtered('salt'))]).toEqual([]);
    expect(await filtered('parking')).toContain('parking interest');
  });
});
