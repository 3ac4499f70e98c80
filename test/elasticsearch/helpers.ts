import { afterAll, expect } from 'vitest';
import { signToken } from '../../src/server/library.js';
import { offered, openLibrary } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

export const KEYS = {
  adminKey: 'admin-key-of-the-tests',
  readKeys: ['read-key-of-the-tests'],
  signingKey: 's'.repeat(32),
};
export const [ADMIN, READER] = [`Bearer ${KEYS.adminKey}`, `Bearer ${KEYS.readKeys[0]}`];
export const SOON = { timeout: 60_000, interval: 100 };

let collections = 0;

/** Syncs into a new collection. `again` runs the same sync once more, with any options changed. */
export async function syncInto(docqac, index, options = {}) {
  const name = `synced-${collections++}`;
  const collection = docqac.collection(name);
  const again = (changed = {}) => collection.sync(index, { lexicalOnly: true, ...options, ...changed });
  return { name, index, collection, again, result: await again() };
}

export async function idsIn(collection) {
  return (await collection.list({ size: 500 })).documents.map(({ id }) => id);
}

/** Imports a search that three users made, and checks that it is suggested. */
export async function searchedByThree(collection, query, document) {
  await collection.importQueries(['a', 'b', 'c'].map((user) => ({ query, document, user })));
  expect(await offered(collection, query.slice(0, -1), document)).toContain(query);
}

export async function bearer(claims, lifeSeconds?) {
  return `Bearer ${await signToken({ sub: 'ann', collection: 'default', ...claims }, KEYS.signingKey, lifeSeconds)}`;
}

const servers = [];
afterAll(() => Promise.all(servers.map((server) => server.close())));

/** A library and its server, with no model unless the options say so. `ask` posts where it is given a body. */
export async function startService(options = {}) {
  const docqac = await openLibrary({ model: scratchFolder(), ...options });
  const server = await docqac.serve();
  servers.push(server);
  async function ask(authorization, path, body?, method = body ? 'POST' : 'GET') {
    const headers = { ...(authorization && { authorization }), ...(body && { 'content-type': 'application/json' }) };
    const response = await fetch(server.url + path, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    const isJson = text !== '' && response.headers.get('content-type')?.startsWith('application/json');
    return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
  }
  return { docqac, url: server.url, ask };
}

/** Every route of /openapi.json as `[method, path]`, with the parameters filled in. */
export async function routesOf({ ask }, collection, id) {
  const { paths } = (await ask(undefined, '/openapi.json')).body;
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [
      method.toUpperCase(),
      path.replace('{collection}', collection).replace(/\{.*\}/, id),
    ]),
  );
}
