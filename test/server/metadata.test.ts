import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@elastic/elasticsearch';
import { beforeAll, describe, expect, it } from 'vitest';
import { signToken } from '../../src/access/tokens.js';
import { runCommand } from '../support/command.js';
import { about, fileOf, folderWith, jsonl } from '../support/ingestion.js';
import { collectionWith, openLibrary } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

const KEY = 'the-admin-key-of-this-suite';
const SIGNING_KEY = 'a-signing-key-of-more-than-32-characters';
const PAGE = '<title>Kiln</title><nav>Menu</nav><h1>Firing</h1><p>Fire the kiln slowly.</p>';
const lexicalOnly = { lexicalOnly: true };

const notices = [];
let docqac;
let server;
beforeAll(async () => {
  const reporter = { progress() {}, notice: (message) => notices.push(message) };
  docqac = await openLibrary({ adminKey: KEY, signingKey: SIGNING_KEY, rateLimit: 10_000, reporter });
  server = await docqac.serve();
  return () => server.close();
});

async function call(method, path, { body, type = 'application/json', key = KEY } = {}) {
  const headers = { authorization: `Bearer ${key}`, ...(body && { 'content-type': type }) };
  const response = await fetch(server.url + path, { method, headers, body });
  return { status: response.status, body: await response.json() };
}

const metadataIn = async (collection) =>
  Object.fromEntries((await collection.list()).documents.map(({ id, metadata }) => [id, metadata]));

async function ingested(name, files, options = {}) {
  const collection = docqac.collection(name);
  const report = await collection.ingest([folderWith(files)], { ...lexicalOnly, ...options });
  expect(report.failures).toEqual([]);
  return collection;
}

describe('ingest', () => {
  it("keeps a file's folders and type, and a record's other fields", async () => {
    const own = { metadata: { team: 'legal', by: { name: 'Ann' } }, team: 'hr', year: 2024, format: 'paperback' };
    const collection = await ingested('kinds', {
      'Vertra\u0308ge/2024/a.MD': about('lease'),
      'top.txt': about('pump'),
      'a.jsonl': jsonl([{ id: 'line', text: about('valve'), ...own, pages: 12, vector: [0.5], raw: 'a'.repeat(2000) }]),
      'b.json': JSON.stringify([{ id: 'plain', title: 'Plain', text: about('hose') }]),
      'c.csv': ',ID,Text,Zip Code,Note,metadata\n0,row,A hose.,01234,,"{""tags"": [""a""]}"\n',
    });
    expect(await metadataIn(collection)).toEqual({
      'Vertra\u0308ge/2024/a.MD': { folder: ['Verträge', 'Verträge/2024'], type: 'md' },
      'top.txt': { type: 'txt' },
      line: { team: 'legal', 'by.name': 'Ann', year: 2024, format: 'paperback', pages: 12 },
      plain: undefined,
      row: { 'Zip Code': '01234', tags: ['a'] },
    });
    expect(notices).toContainEqual(expect.stringMatching(/a\.jsonl has values .* in "vector", "raw"/));
  });

  it('leaves out the fields that it reads as text, and keeps only those that are named', async () => {
    const files = { 'a.jsonl': jsonl([{ id: 'a', doc: { Body: 'A hose.', team: 'hr' }, owner: 'Ann' }]) };
    const kept = async (name, metadata) =>
      (await metadataIn(await ingested(name, files, { fields: { text: 'doc.body', metadata } }))).a;
    expect(await kept('all')).toEqual({ 'doc.team': 'hr', owner: 'Ann' });
    expect(await kept('named', ['doc.team'])).toEqual({ 'doc.team': 'hr' });
    expect(await kept('none', [])).toBeUndefined();
  });

  it('gives metadata to an unchanged file that was stored without any, once', async () => {
    const root = folderWith({ 'hr/a.md': about('leave') });
    const path = join(root, 'hr/a.md');
    const origin = { kind: 'file', root, path, size: statSync(path).size, modifiedMs: statSync(path).mtimeMs };
    const collection = docqac.collection('older');
    await collection.ingest(
      [fileOf([{ id: 'hr/a.md', text: about('leave'), docqac: { format: 1, origin } }])],
      lexicalOnly,
    );
    expect(await collection.ingest([root], lexicalOnly)).toMatchObject({ updated: 1 });
    expect(await collection.ingest([root], lexicalOnly)).toMatchObject({ updated: 0, unchanged: 1 });
    expect(await metadataIn(collection)).toEqual({ 'hr/a.md': { folder: ['hr'], type: 'md' } });
  });

  it('reads a page alike from a file, a record and a PUT', async () => {
    const record = { id: 'record', text: PAGE, format: 'html' };
    const collection = await ingested('formats', { 'file.html': PAGE, 'a.jsonl': jsonl([record]) });
    await collection.put({ ...record, id: 'put' }, lexicalOnly);
    for (const id of ['file.html', 'record', 'put']) {
      expect(await collection.get(id)).toMatchObject({ title: 'Kiln', text: '# Firing\n\nFire the kiln slowly.' });
    }
  });

  it('exports and restores metadata and formats, both before and after indexing', async () => {
    const page = { id: 'page', text: '<p>Write &lt;b&gt; for bold.</p>', format: 'html', metadata: { year: 2024 } };
    let source = folderWith({ 'hr/a.md': about('leave'), 'a.jsonl': jsonl([page]) });
    for (const flags of [['--no-wait'], [], []]) {
      const data = ['--data', scratchFolder()];
      await runCommand(['ingest', source, '--lexical-only', ...flags, ...data]);
      source = join(folderWith({ 'all.jsonl': (await runCommand(['export', ...data])).stdout }), 'all.jsonl');
    }
    const lines = readFileSync(source, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines.filter(({ id }) => id)).toMatchObject([
      { id: 'hr/a.md', text: about('leave'), metadata: { folder: ['hr'], type: 'md' } },
      { id: 'page', text: 'Write <b> for bold.', metadata: { year: 2024 } },
    ]);
  });
});

describe('HTTP', () => {
  const put = (id, query, options) => call('PUT', `/v1/put/documents/${id}?${new URLSearchParams(query)}`, options);
  const stored = (id) =>
    expect.poll(async () => (await call('GET', `/v1/put/documents/${id}`)).body.metadata, { timeout: 60_000 });

  it('takes metadata with JSON, with a file and in bulk', async () => {
    const metadata = { team: 'hr', tags: ['a'], year: 2024, signed: false };
    await put('json', {}, { body: JSON.stringify({ text: 'A hose.', metadata }) });
    await put('guides/kiln', { metadata: JSON.stringify(metadata) }, { body: PAGE, type: 'text/html' });
    const body = jsonl([{ id: 'bulk', text: 'A hose.', ...metadata, parts: [{}] }]);
    expect((await call('POST', '/v1/put/bulk', { body })).body).toMatchObject({
      result: 'created',
      leftOut: ['parts'],
    });
    await stored('json').toEqual(metadata);
    await stored('guides/kiln').toEqual({ ...metadata, folder: ['guides'], type: 'html' });
    await stored('bulk').toEqual(metadata);
  });

  it.each([
    [{}, { body: '{"text": "A hose.", "metadata": {"by": {}}}' }, 'field "by"'],
    [{}, { body: '{"text": "A hose.", "format": "pdf"}' }, 'format'],
    [{ metadata: '{}' }, { body: '{"text": "A hose."}' }, 'is for a file'],
    [{ metadata: 'team:hr' }, { body: PAGE, type: 'text/html' }, 'must be JSON'],
    [{ metadata: '{"__proto__": "a"}' }, { body: PAGE, type: 'text/html' }, 'field "__proto__"'],
  ])('refuses a PUT with %j and %j', async (query, options, cause) => {
    expect(await put('bad', query, options)).toMatchObject({
      status: 400,
      body: { error: { message: expect.stringContaining(cause) } },
    });
  });

  it('refuses an unknown parameter on every route, by name', async () => {
    const routes = Object.entries((await call('GET', '/openapi.json')).body.paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => [method.toUpperCase(), path.replace(/\{.+?\}/g, 'put')]),
    );
    expect(routes.length).toBeGreaterThan(15);
    for (const [method, path] of routes.filter(([, each]) => !each.endsWith('_row'))) {
      const { status, body } = await call(method, `${path}?offset=5`, method === 'POST' ? { body: '{}' } : {});
      expect([path, status, JSON.stringify(body)]).toEqual([path, 400, expect.stringContaining('offset')]);
    }
    expect((await fetch(`${server.url}/?collection=put`)).status).toBe(200);
    expect((await call('GET', '/nowhere?offset=5')).status).toBe(404);
  });
});

describe('a filter', () => {
  const ids = [...Array.from({ length: 37 }, (_, n) => `d${String(n).padStart(2, '0')}`), 'é', '\uff21', '😀'];
  const teamOf = (n) => ['hr', 'legal', 'it'][n % 3];
  beforeAll(async () => {
    const documents = ids.map((id, n) => ({
      id,
      text: about(`quar${teamOf(n)} form`),
      metadata: { n, team: teamOf(n) },
    }));
    await collectionWith(docqac, documents, 'teams');
  });

  async function pagesOf(filter, size, key) {
    const pages = [];
    for (let after = ''; after !== undefined; ) {
      const query = new URLSearchParams([
        ...filter.map((each) => ['filter', each]),
        ['size', size],
        ...(after ? [['after', after]] : []),
      ]);
      const { body } = await call('GET', `/v1/teams/documents?${query}`, { key });
      pages.push(body.documents.map(({ id }) => id));
      after = body.next;
    }
    return pages;
  }
  const paged = (list, size) =>
    Array.from({ length: Math.ceil(list.length / size) || 1 }, (_, n) => list.slice(n * size, (n + 1) * size));

  it.each([
    [['n:0..'], () => true],
    [['team:hr'], (n) => n % 3 === 0],
    [['team:hr', 'team:it', 'n:5..30'], (n) => n % 3 !== 1 && n >= 5 && n <= 30],
    [['n:36'], (n) => n === 36],
    [['room:1'], () => false],
  ])('%j gives full pages of the list, also to a restricted reader', async (filter, passes) => {
    const isNamed = (n) => n % 2 === 0;
    const token = await signToken(
      { sub: 'ann', collection: 'teams', documents: ids.filter((_, n) => isNamed(n)) },
      SIGNING_KEY,
    );
    for (const size of [1, 3, 50]) {
      expect(await pagesOf(filter, size)).toEqual(
        paged(
          ids.filter((_, n) => passes(n)),
          size,
        ),
      );
      expect(await pagesOf(filter, size, token)).toEqual(
        paged(
          ids.filter((_, n) => passes(n) && isNamed(n)),
          size,
        ),
      );
    }
  });

  it('follows an edit of the metadata alone', async () => {
    const collection = await collectionWith(docqac, [{ id: 'a', text: 'A hose.', metadata: { team: 'hr' } }]);
    await collection.put({ id: 'a', text: 'A hose.', metadata: { team: 'it' } }, lexicalOnly);
    expect((await collection.list({ filter: 'team:hr' })).documents).toEqual([]);
    expect((await collection.list({ filter: 'team:it' })).documents).toMatchObject([{ id: 'a' }]);
  });

  it('is a context of the suggester, where contexts are alternatives and the highest boost counts', async () => {
    const client = new Client({ node: server.url, auth: { apiKey: KEY } });
    const found = async (contexts) => {
      const suggest = { s: { prefix: 'quar', completion: { field: 's', size: 50, contexts } } };
      const answer = await client.search({ index: 'teams', suggest }, { querystring: { mode: 'instant' } });
      const options = answer.suggest.s[0].options.map(
        ({ text, contexts }) => `${text.split(' ')[0]} ${JSON.stringify(contexts)}`,
      );
      return [...new Set(options)];
    };
    expect(await found({ team: 'hr' })).toEqual(['quarhr {"team":["hr"]}']);
    expect(await found({ team: ['none'] })).toEqual([]);
    expect((await found({ team: ['hr', 'it'] })).sort()).toEqual(['quarhr {"team":["hr"]}', 'quarit {"team":["it"]}']);
    expect(await found({ team: ['hr'], n: [1, { context: 1, boost: 1000 }] })).toEqual([
      'quarlegal {"n":["1"]}',
      'quarhr {"team":["hr"]}',
    ]);
    await client.close();
  });
});
