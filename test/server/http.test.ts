import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { collectionWith, LEASE, openLibrary } from '../support/library.js';

let server;
beforeAll(async () => {
  // The deadline is for readers; here a busy machine must not turn a guided answer into an instant one.
  const docqac = await openLibrary({ deadlineMs: 60_000 });
  await collectionWith(docqac, [LEASE], 'default');
  server = await docqac.serve();
});
afterAll(() => server.close());

async function call(method, path, body, type = 'application/json') {
  const request =
    body === undefined
      ? {}
      : { headers: { 'content-type': type }, body: typeof body === 'string' ? body : JSON.stringify(body) };
  const response = await fetch(server.url + path, { method, ...request });
  return { status: response.status, body: await response.json() };
}

describe('suggest and passages', () => {
  it('is guided by default, once the model has loaded', async () => {
    const ask = async () => (await call('GET', '/v1/default/suggest?q=ind&document=lease')).body;
    await expect.poll(async () => (await ask()).mode, { timeout: 110_000, interval: 250 }).toBe('guided');
    expect(await ask()).toEqual({
      suggestions: expect.arrayContaining([
        { text: 'indemnity clause', score: expect.any(Number), source: 'document', count: 2 },
      ]),
      mode: 'guided',
      tookMs: expect.any(Number),
    });
  });

  it('takes a size and a mode, and reads an empty document as the whole collection', async () => {
    const { body } = await call('GET', '/v1/default/suggest?q=le&document=&size=2&mode=instant');
    expect(body).toMatchObject({ mode: 'instant', suggestions: [{ document: 'lease' }, { document: 'lease' }] });
  });

  it('leads a query to its passage', async () => {
    const { body } = await call('GET', '/v1/default/passages?q=lease+renewal&document=lease');
    expect(body.passages[0]).toMatchObject({ document: 'lease', heading: 'Renewal' });
  });
});

describe('documents', () => {
  it.each(['a/b c.txt', 'x:{y}?#%', '__proto__', '契約'])('puts, gets and deletes the id %s', async (id) => {
    const path = `/v1/ids/documents/${encodeURIComponent(id)}`;
    const put = await call('PUT', `${path}?wait=true`, { text: 'Quartz crystals hum.', title: 'Quartz' });
    expect(put).toMatchObject({ status: 200, body: { id, state: 'ready', title: 'Quartz' } });
    expect((await call('GET', path)).body).toMatchObject({ id, text: 'Quartz crystals hum.' });
    expect(await call('DELETE', path)).toEqual({ status: 200, body: { id, deleted: true } });
    expect((await call('GET', path)).status).toBe(404);
  });

  it("takes a file's bytes, and replies before it is indexed unless told to wait", async () => {
    const page = '<title>Kiln</title><nav>Menu</nav><p>Fire the kiln slowly.</p>';
    expect(await call('PUT', '/v1/files/documents/guides/kiln', page, 'text/html')).toMatchObject({ status: 202 });
    const stored = async () => (await call('GET', '/v1/files/documents/guides/kiln')).body;
    await expect.poll(stored, { timeout: 60_000 }).toMatchObject({ title: 'Kiln', text: 'Fire the kiln slowly.' });
  });
});

it('logs, erases and blocks', async () => {
  const search = { query: 'rent', document: 'lease', user: 'u1' };
  expect(await call('POST', '/v1/default/queries', search)).toEqual({ status: 202, body: { accepted: true } });
  expect((await call('DELETE', '/v1/default/queries?user=u1')).body).toEqual({ erased: 1 });
  await call('POST', '/v1/default/blocklist', { add: ['parking'] });
  expect((await call('GET', '/v1/default/blocklist')).body).toEqual({ terms: ['parking'] });
  expect((await call('GET', '/v1/default/suggest?q=park&document=lease')).body.suggestions).toEqual([]);
});

it.each([
  ['GET', '/v1/default/suggest?q=a&document=nope', undefined, 404, /no document "nope"/],
  ['GET', `/v1/default/suggest?q=${'a'.repeat(2001)}`, undefined, 400, /2000 characters/],
  ['GET', '/v1/default/suggest?q=a&size=many', undefined, 400, /size/],
  ['GET', '/v1/default/suggest?q=a&mode=fast', undefined, 400, /mode/],
  ['GET', '/v1/default/passages', undefined, 400, /'q'/],
  ['GET', '/v1/default/documents/%E0%A4%A', undefined, 400, /url/i],
  ['GET', `/v1/default/suggest?q=${'a'.repeat(50_000)}`, undefined, 400, /Shorten the prefix/],
  ['DELETE', '/v1/default/suggest', undefined, 405, /Use GET/],
  ['POST', '/v1/default/queries', { query: 'rent', user: false }, 400, /user must be/],
  ['GET', '/v2/nothing', undefined, 404, /openapi/],
  ['PUT', '/v1/default/documents/a', { text: ' ' }, 400, /no text/],
  ['PUT', '/v1/default/documents/a', { id: 'b', text: 'words' }, 400, /not "a"/],
  ['PUT', '/v1/default/documents/a', '{"text":', 400, /JSON/],
  ['POST', '/v1/default/queries', { query: 'rent' }, 400, /no user/],
  ['POST', '/v1/default/queries', { query: 'a'.repeat(2 ** 20) }, 413, /larger than/],
])('refusal %#: %s names its cause', async (method, path, body, status, message) => {
  const error = { code: expect.any(String), message: expect.stringMatching(message) };
  expect(await call(method, path, body)).toEqual({ status, body: { error } });
});

describe('monitoring', () => {
  it('is alive and ready', async () => {
    expect(await call('GET', '/health')).toEqual({ status: 200, body: { status: 'ok' } });
    expect(await call('GET', '/ready')).toEqual({ status: 200, body: { status: 'ready' } });
  });

  it('reports latency, documents and the queue', async () => {
    await call('GET', '/v1/default/suggest?q=a&mode=instant');
    const metrics = await (await fetch(`${server.url}/metrics`)).text();
    expect(metrics).toMatch(/^docqac_suggest_seconds_count\{mode="instant"\} [1-9]/m);
    expect(metrics).toMatch(/^docqac_documents\{collection="default",state="failed"\} 0$/m);
    expect(metrics).toMatch(/^docqac_queue_depth \d/m);
  });

  it('describes its routes', async () => {
    const { paths } = (await call('GET', '/openapi.json')).body;
    expect(Object.keys(paths['/v1/{collection}/documents/{id}']).sort()).toEqual(['delete', 'get', 'put']);
    expect(paths['/v1/{collection}/suggest'].get.parameters.map(({ name }) => name)).toContain('q');
  });
});
