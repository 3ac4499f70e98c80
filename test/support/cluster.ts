import { randomUUID } from 'node:crypto';
import { afterAll, inject } from 'vitest';
import { hasTestCluster } from './programs/opensearch-server.js';

/** For `describeUnlessMissing`. */
export const missingCluster = hasTestCluster() ? undefined : 'OpenSearch';

const cleanUps = [];
afterAll(async () => {
  for (const cleanUp of cleanUps) await cleanUp();
});

/** The run's real cluster. Indices made through it have names of their own, and are deleted when the test file ends. */
export async function testCluster() {
  const { url, error } = await (await fetch(inject('clusterKeeper'))).json();
  if (error) throw new Error(error);
  const { origin, username, password } = new URL(url);
  const headers = { 'content-type': 'application/json' };
  if (username) headers.authorization = `Basic ${btoa(decodeURIComponent(`${username}:${password}`))}`;
  const send = (method, path, body) => fetch(`${origin}/${path.replace(/^\//, '')}`, { method, headers, body });

  async function call(method, path, body) {
    const reply = await send(method, path, typeof body === 'object' ? JSON.stringify(body) : body);
    const answer = await reply.json();
    if (!reply.ok || answer.errors) throw new Error(`${method} ${path}: ${JSON.stringify(answer).slice(0, 500)}`);
    return answer;
  }

  /** Rows are `{_id, _routing?, ...source}`. */
  function put(index, rows) {
    const lines = rows.flatMap(({ _id, _routing, ...source }) => [{ index: { _id, routing: _routing } }, source]);
    return call('POST', `${index}/_bulk?refresh=true`, `${lines.map((line) => JSON.stringify(line)).join('\n')}\n`);
  }

  const newName = () => `docqac-test-${randomUUID().slice(0, 8)}`;

  async function createIndex(rows = [], { name = newName(), shards = 1, ...definition } = {}) {
    await call('PUT', name, { settings: { number_of_shards: shards, number_of_replicas: 0 }, ...definition });
    cleanUps.push(() => send('DELETE', name));
    if (rows.length > 0) await put(name, rows);
    return name;
  }

  const remove = (index, id) => call('DELETE', `${index}/_doc/${encodeURIComponent(id)}?refresh=true`);
  return { url, send, call, put, remove, newName, createIndex };
}
