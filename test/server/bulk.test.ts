import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, it } from 'vitest';
import type { Server } from '../../src/server/library.js';
import { AWKWARD_IDS } from '../support/deployments.js';
import { about, jsonl, numbered } from '../support/ingestion.js';
import { openLibrary } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

let server: Server;
beforeAll(async () => {
  server = await (await openLibrary({ model: scratchFolder(), queueMb: 1 })).serve();
});
afterAll(() => server.close());

const post = (collection, body, query = 'lexicalOnly=true&wait=true') =>
  fetch(`${server.url}/v1/${collection}/bulk?${query}`, {
    method: 'POST',
    body,
    headers: { 'content-type': 'application/x-ndjson' },
  });
const resultsOf = async (response) =>
  (await response.text())
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const get = async (path) => (await fetch(`${server.url}/v1/${path}`)).json();

it('gives a result for each line, in order, and the last line of an id wins', async () => {
  const edits = ['pump', 'valve', 'valve', 'gasket'].map((topic) => ({ id: 'a', text: about(topic) }));
  const results = await resultsOf(
    await post('lines', `${jsonl(edits)}\nnot json\n{"id": "b"}\n{"id": "c", "text": "Last."}`),
  );
  expect(results).toMatchObject([
    ...['created', 'updated', 'unchanged', 'updated'].map((result, n) => ({
      line: n + 1,
      id: 'a',
      result,
      state: 'ready',
    })),
    { line: 6, error: { code: 'invalid_input' } },
    { line: 7, error: { code: 'invalid_input' } },
    { line: 8, id: 'c', result: 'created' },
  ]);
  expect((await get('lines/documents/a')).text).toBe(about('gasket'));
});

it('takes any id, which the other routes then find', async () => {
  await resultsOf(await post('ids', jsonl(AWKWARD_IDS.map((id) => ({ id, text: about('pump') })))));
  for (const id of AWKWARD_IDS) {
    expect(await get(`ids/documents/${encodeURIComponent(id)}`)).toMatchObject({ id, state: 'ready' });
    const { suggestions } = await get(`ids/suggest?q=pu&mode=instant&document=${encodeURIComponent(id)}`);
    expect(suggestions[0].text).toBe('pump');
  }
});

it('answers a line before the next is sent', async () => {
  const upload = request(`${server.url}/v1/live/bulk?lexicalOnly=true`, { method: 'POST' });
  const [first, second] = numbered(2);
  upload.write(jsonl([first]));
  const [response] = await once(upload, 'response');
  const lines = createInterface(response)[Symbol.asyncIterator]();
  expect(JSON.parse((await lines.next()).value)).toEqual({ line: 1, id: 'd0', result: 'created', state: 'queued' });
  upload.end(jsonl([second]));
  expect(JSON.parse((await lines.next()).value)).toMatchObject({ line: 2 });
  expect((await lines.next()).done).toBe(true);
});

it('takes more than the queue holds', async () => {
  const documents = numbered(12).map(({ id, text }) => ({ id, text: text + '\n'.repeat(150_000) }));
  const results = await resultsOf(await post('large', jsonl(documents), 'lexicalOnly=true'));
  expect(results.map(({ result }) => result)).toEqual(Array(12).fill('created'));
});

it('refuses an empty body in the error shape', async () => {
  for (const body of ['', '\n\n']) {
    const response = await post('empty', body);
    expect([response.status, (await response.json()).error.message]).toEqual([
      400,
      expect.stringContaining('no document'),
    ]);
  }
});
