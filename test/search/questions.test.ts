import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { collectionWith, openLibrary, RECIPE } from '../support/library.js';

const TEXTS = {
  lease: readFileSync('samples/lease.md', 'utf8'),
  employment: readFileSync('test/search/contracts/employment.md', 'utf8'),
  services: readFileSync('test/search/contracts/services.md', 'utf8'),
};
/** Model-labelled. Each names the number of the clause that answers it. */
const QUESTIONS = readFileSync('test/search/contracts/questions.jsonl', 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const DOCUMENTS = Object.entries(TEXTS).map(([id, text]) => ({ id, text }));

// The decoder's folder does not exist, which shows that questions need none.
const docqac = await openLibrary({ model: './no-decoder' });
const contracts = docqac.collection('contracts');
const ask = (query, more = {}, options = {}) => contracts.passages({ query, document: 'lease', ...more }, options);
beforeAll(() => Promise.all(DOCUMENTS.map((document) => contracts.put(document, { wait: true }))));

describe("a question in the reader's own words", () => {
  it('lands on the right clause three times in four, and more often than by its words', async () => {
    const missed = async (rerank) => {
      const questions = [];
      for (const { document, question, clause } of QUESTIONS) {
        const [best] = (await ask(question, { document, rerank, size: 1 })).passages;
        if (!best?.heading?.startsWith(`${clause} `)) questions.push(question);
      }
      return questions;
    };
    const [byMeaning, byWords] = [await missed(true), await missed(false)];
    expect(QUESTIONS).toHaveLength(40);
    expect(byMeaning.length, byMeaning.join('; ')).toBeLessThanOrEqual(10);
    expect(byMeaning.length).toBeLessThan(byWords.length);
  });

  it('says how each passage matched, and which words it lacks', async () => {
    const { passages, mode, fallback } = await ask('how much vacation do I get', { document: 'employment' });
    expect({ mode, fallback }).toEqual({ mode: 'semantic', fallback: undefined });
    expect(passages[0]).toMatchObject({ match: 'meaning', matches: [], missing: ['vacation', 'get'] });
    expect((await ask('late surcharge')).passages[0]).toMatchObject({ match: 'words', missing: ['surcharge'] });
  });

  it.each(['who won the world cup in 1998', 'pancake recipe', 'how long do elephants live'])(
    'gets nothing where nothing is near: %s',
    async (query) => {
      expect(await ask(query)).toEqual({ passages: [], mode: 'semantic' });
    },
  );

  it('gets passages that do not overlap, past those that the cross-encoder read', async () => {
    const { passages } = await ask('what must the tenant pay to the landlord', { size: 30 });
    const spans = passages.map(({ start, end }) => [start, end]).sort((a, b) => a[0] - b[0]);
    expect(spans.length).toBeGreaterThan(10);
    expect(spans.filter(([start], n) => n > 0 && start < spans[n - 1][1])).toEqual([]);
  });
});

describe('the lexical answer', () => {
  const QUESTION = 'who pays for repairs to the roof';

  it.each([
    ['security deposit', 'exact'],
    ['deposit security', 'words'],
    ['who keeps "building insurance"', 'words'],
  ])('is all that %s needs', async (query, match) => {
    const { passages, ...method } = await ask(query, {}, { deadlineMs: 1 });
    expect(method).toEqual({ mode: 'lexical' });
    expect(passages[0]).toMatchObject({ match, missing: [] });
  });

  it('goes out past the deadline, and says so', async () => {
    await ask(QUESTION);
    const wanted = await ask(QUESTION, { rerank: false });
    expect(wanted.passages[0].heading).toBe('5.1 Maintenance and repairs');
    expect(await ask(QUESTION, {}, { deadlineMs: 0 })).toEqual({ ...wanted, fallback: 'late' });
    expect((await ask(QUESTION, {}, { deadlineMs: 100_000 })).mode).toBe('semantic');
  });

  it('goes out before the document is embedded, and says so', async () => {
    const collection = await collectionWith(docqac, DOCUMENTS.slice(0, 1));
    const answer = await collection.passages({ query: QUESTION, document: 'lease' });
    expect(answer).toEqual({ ...(await ask(QUESTION, { rerank: false })), fallback: 'not_embedded' });
  });

  it('goes out where the reranker cannot be had, with one notice', async () => {
    const notices = [];
    const reporter = { progress() {}, notice: (message) => notices.push(message) };
    const collection = await collectionWith(await openLibrary({ reranker: './no-reranker', reporter }), DOCUMENTS);
    for (const _ of [1, 2]) {
      expect(await collection.search({ query: 'who gives written notice' })).toMatchObject({
        mode: 'lexical',
        fallback: 'no_model',
      });
    }
    expect(notices).toEqual([expect.stringMatching(/lexical only.*no-reranker lacks/)]);
  });

  it('is empty where a long query shares only a word by chance', async () => {
    expect((await ask('zebras giraffes elephants water', { rerank: false })).passages).toEqual([]);
    expect((await ask('zebras giraffes water', { rerank: false })).passages[0].missing).toEqual(['zebras', 'giraffes']);
  });
});

describe('a question to the collection', () => {
  const query = 'how many days of paid leave are there';
  const notes = Array.from({ length: 12 }, (_, n) => ({
    id: `note-${n}`,
    title: n < 3 ? 'Leave paid invoices for days' : 'Invoices',
    text: `Leave the paid invoices of ${'those '.repeat(n)}days in the tray, and leave the door shut on other days.`,
  }));
  const answer = { id: 'answer', title: 'Leave', text: 'Staff get 28 days of leave a year, and the leave is paid.' };
  let collection;
  const idsOf = async (request, options = {}) =>
    (await collection.search({ query, ...request }, options)).hits.map(({ document }) => document);
  beforeAll(async () => {
    collection = await collectionWith(docqac, [...notes, answer, RECIPE]);
  });

  it('puts the document that answers first, unless told not to rerank', async () => {
    expect((await idsOf({ rerank: false }))[0]).not.toBe('answer');
    expect((await idsOf({}))[0]).toBe('answer');
    expect((await collection.search({ query: 'paid leave' })).mode).toBe('lexical');
  });

  it('has pages that continue the first, whether or not that was reranked in time', async () => {
    for (const [options, rerank] of [
      [{}, true],
      [{ deadlineMs: 0 }, false],
    ]) {
      const whole = await idsOf({ size: 20, rerank });
      const pages = [await idsOf({ size: 4 }, options)];
      for (const from of [4, 8, 12]) pages.push(await idsOf({ from, size: 4 }));
      expect(whole).toHaveLength(13);
      expect(pages.flat()).toEqual(whole);
    }
  });
});

describe('a pasted text', () => {
  const pasted = (length) => 'The late payment bears interest, error 0x80070005. '.repeat(50).slice(0, length);

  it('is searched for up to 2,000 characters, but not suggested from or learned', async () => {
    expect((await ask(pasted(2000))).passages[0].heading).toBe('2.2 Late payment');
    expect((await contracts.search({ query: pasted(2000) })).hits[0].document).toBe('lease');
    await expect(ask(pasted(2001))).rejects.toThrow('limit is 2000');
    expect((await contracts.suggest({ prefix: pasted(201), document: 'lease' })).suggestions).toEqual([]);
    await contracts.logSearch({ query: pasted(201), document: 'lease', user: 'a' });
    expect(await contracts.eraseUser('a')).toBe(0);
  });

  it('fits in a URL in any script', async () => {
    const server = await docqac.serve();
    try {
      for (const route of ['suggest', 'passages', 'search']) {
        const reply = await fetch(`${server.url}/v1/contracts/${route}?q=${encodeURIComponent('租金'.repeat(1000))}`);
        expect(reply.status).toBe(200);
      }
    } finally {
      await server.close();
    }
  });
});
