import { once } from 'node:events';
import { request } from 'node:http';
import { SignJWT, UnsecuredJWT } from 'jose';
import { afterEach, beforeAll, describe, expect, it, vi } from 'vitest';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { checkListenAddress } from '../../src/server/http/guards.js';
import { ADMIN, bearer, KEYS, READER, routesOf, startService } from '../elasticsearch/helpers.js';
import { collectionWith, LEASE, RECIPE } from '../support/library.js';

const SUGGEST = '/v1/default/suggest?q=le&mode=instant';

afterEach(() => vi.useRealTimers());

async function serveLease(options) {
  const service = await startService(options);
  await collectionWith(service.docqac, [LEASE, RECIPE], 'default');
  return service;
}

/** With headers that only a browser would set, which `fetch` drops. */
async function send({ url }, method, path, headers) {
  const [response] = await once(request(url + path, { method, headers }).end(), 'response');
  return response.resume();
}

describe('the address to listen on', () => {
  const check = (given) => () => checkListenAddress(resolveSettings(given));

  it.each(['0.0.0.0', '::', '192.0.2.1', '127.0.0.1.example.org'])(
    'may not be %s without a key of some length',
    (host) => {
      expect(check({ host })).toThrow(/no key set/);
      expect(check({ host, adminKey: 'secret' })).toThrow(/16 characters/);
      expect(check({ host, ...KEYS })).not.toThrow();
    },
  );

  it.each(['127.0.0.1', 'localhost', '::1'])('may be %s', (host) => {
    expect(check({ host })).not.toThrow();
  });
});

describe('a server with no key', () => {
  let service;
  beforeAll(async () => {
    service = await serveLease({ allowOrigins: ['https://App.example.org/'] });
  });

  it('needs no credential, ignores one, and keeps its answers out of caches', async () => {
    const { status, headers } = await service.ask(undefined, SUGGEST);
    expect([status, headers.get('cache-control')]).toEqual([200, 'private, no-store']);
    expect((await service.ask('ApiKey whatever', SUGGEST)).status).toBe(200);
  });

  it.each([
    { host: 'rebound.example.org' },
    { host: 'localhost.example.org:7700', 'sec-fetch-site': 'same-origin' },
    { origin: 'https://foreign.example.org' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1', 'sec-fetch-site': 'same-site' },
    { 'sec-fetch-site': 'cross-site' },
  ])('lets a page that sends %o neither read nor write', async (headers) => {
    const routes = (await routesOf(service, 'default', 'lease')).filter(([, path]) => path.includes('default'));
    expect(routes.length).toBeGreaterThan(10);
    for (const [method, path] of routes) {
      const response = await send(service, method, path, headers);
      expect([response.statusCode, response.headers['access-control-allow-origin']]).toEqual([403, undefined]);
    }
  });

  it('answers its own page and a listed one, and lets a link open the page', async () => {
    expect((await send(service, 'GET', SUGGEST, { origin: service.url })).statusCode).toBe(200);
    expect((await send(service, 'GET', '/', { 'sec-fetch-site': 'cross-site' })).statusCode).toBe(200);
    const listed = { origin: 'https://app.example.org', 'sec-fetch-site': 'cross-site' };
    expect((await send(service, 'GET', SUGGEST, listed)).headers['access-control-allow-origin']).toBe(listed.origin);
    const asking = {
      ...listed,
      'access-control-request-method': 'GET',
      'access-control-request-headers': 'authorization',
    };
    expect((await send(service, 'OPTIONS', SUGGEST, asking)).headers).toMatchObject({
      'access-control-allow-headers': 'authorization',
      'access-control-max-age': '7200',
    });
  });

  it('refuses a wildcard origin', () => {
    expect(() => resolveSettings({ allowOrigins: '*' })).toThrow(/no path or wildcard/);
  });
});

describe('a server with keys', () => {
  let service;
  const statusOf = async (...call) => (await service.ask(...call)).status;
  beforeAll(async () => {
    service = await serveLease(KEYS);
  });

  it('refuses every route but the open ones without a valid credential, and every write to a reader', async () => {
    const routes = await routesOf(service, 'default', 'lease');
    const admitting = async (authorization) => {
      const statuses = await Promise.all(
        routes.map(([method, path]) => statusOf(authorization, path, undefined, method)),
      );
      return routes.filter((_, n) => ![401, 403].includes(statuses[n])).map((route) => route.join(' '));
    };
    for (const stranger of [undefined, 'Bearer wrong', `Bearer ${KEYS.signingKey}`]) {
      expect(await admitting(stranger)).toEqual(['GET /health', 'GET /ready']);
    }
    const writes = (await admitting(READER)).filter((route) => !route.startsWith('GET'));
    expect(writes.sort()).toEqual(['POST /default/_search', 'POST /v1/default/queries']);
    expect((await service.ask(undefined, SUGGEST)).headers.get('www-authenticate')).toBe('Bearer');
  });

  it('takes a key as a bearer token, an API key or a password, under any host name', async () => {
    const [key] = KEYS.readKeys;
    for (const authorization of [`bearer ${key}`, `ApiKey ${key}`, `Basic ${btoa(`any:${key}`)}`]) {
      expect((await send(service, 'GET', SUGGEST, { authorization, host: 'docs.example.org' })).statusCode).toBe(200);
    }
    expect(await statusOf(ADMIN, '/v1/default/blocklist')).toBe(200);
  });

  it('will not start with one secret in two roles', async () => {
    await expect(startService({ ...KEYS, readKeys: [KEYS.signingKey] })).rejects.toThrow(/must differ/);
  });

  it('confines a token to its collection and its documents', async () => {
    const token = await bearer({ documents: ['recipe', 'missing'] });
    expect((await service.ask(token, '/v1/default/documents')).body.documents.map(({ id }) => id)).toEqual(['recipe']);
    expect((await service.ask(token, '/v1/default/suggest?q=s&mode=instant')).text).toMatch(/sourdough/i);
    expect(await statusOf(token, `${SUGGEST}&document=lease`)).toBe(404);
    expect(await statusOf(await bearer({}), `${SUGGEST}&document=lease`)).toBe(200);
    expect(await statusOf(await bearer({ documents: [] }), `${SUGGEST}&document=lease`)).toBe(404);
    expect(await statusOf(await bearer({ collection: 'other' }), SUGGEST)).toBe(403);
    expect(await statusOf(await bearer({ filter: { match_all: {} } }), SUGGEST)).toBe(403);
    expect(await statusOf(await bearer({}), '/v1/default/documents/lease', undefined, 'DELETE')).toBe(403);
  });

  it('finds the right document among the many that a token lists', async () => {
    const documents = Array.from({ length: 60 }, (_, n) => ({
      id: `note-${n}`,
      text: n === 59 ? 'A zebra crossing.' : 'Plain notes.',
    }));
    await collectionWith(service.docqac, documents, 'many');
    const token = await bearer({ collection: 'many', documents: documents.map(({ id }) => id) });
    expect((await service.ask(token, '/v1/many/suggest?q=zeb&mode=instant')).text).toContain('zebra');
  });

  const now = Math.floor(Date.now() / 1000);
  const CLAIMS = { sub: 'ann', collection: 'default', exp: now + 600 };
  const signed = (claims, key = KEYS.signingKey) =>
    new SignJWT(claims).setProtectedHeader({ alg: 'HS256' }).sign(Buffer.from(key));

  it.each([
    ['another key', () => signed(CLAIMS, 'x'.repeat(32)), /signature/],
    ['no signature', () => new UnsecuredJWT(CLAIMS).encode(), /alg/],
    ['no end', () => signed({ ...CLAIMS, exp: undefined }), /exp/],
    ['an end in the past', () => signed({ ...CLAIMS, exp: now - 60 }), /exp/],
    ['an end in milliseconds', () => signed({ ...CLAIMS, exp: Date.now() }), /in seconds/],
    ['no user', () => signed({ ...CLAIMS, sub: undefined }), /"sub"/],
    ['no collection', () => signed({ ...CLAIMS, collection: undefined }), /"collection"/],
    ['a misspelt claim', () => signed({ ...CLAIMS, document: 'recipe' }), /no "document" claim/],
    ['null for its documents', () => signed({ ...CLAIMS, documents: null }), /"documents"/],
    ['an empty filter', () => signed({ ...CLAIMS, filter: {} }), /"filter"/],
  ])('refuses a token with %s', async (_fault, make, message) => {
    const { status, body } = await service.ask(`Bearer ${await make()}`, SUGGEST);
    expect([status, body.error.message]).toEqual([401, expect.stringMatching(message)]);
  });

  it('will not sign a claim that is undefined, which would open the whole collection', async () => {
    await expect(bearer({ documents: undefined })).rejects.toThrow(/"documents" claim must be/);
  });

  it('stops taking a token that it has seen once it expires', async () => {
    const token = await bearer({}, 60);
    expect(await statusOf(token, SUGGEST)).toBe(200);
    vi.setSystemTime(Date.now() + 70_000);
    expect(await statusOf(token, SUGGEST)).toBe(401);
  });

  it("counts a token's searches as its own user's, whoever they claim to be", async () => {
    const token = await bearer({ sub: 'mallory' });
    for (const user of ['a', 'b', 'c'])
      await service.ask(token, '/v1/default/queries', { query: `quarry ${user}`, user });
    expect(await service.docqac.collection().eraseUser('mallory')).toBe(3);
  });

  it('refuses a large body', async () => {
    expect(await statusOf(READER, '/v1/default/queries', { query: 'x'.repeat(2 ** 20), user: 'a' })).toBe(413);
  });
});

describe('the rate limit', () => {
  it('gives a 429 past its figure, to that user or address alone', async () => {
    const { ask } = await serveLease({ ...KEYS, rateLimit: 3 });
    const [ann, bob] = [await bearer({}), await bearer({ sub: 'bob' })];
    const statusesOf = async (authorization) => {
      const statuses = [];
      for (let n = 0; n < 4; n++) statuses.push((await ask(authorization, SUGGEST)).status);
      return statuses;
    };
    vi.setSystemTime(Date.now());
    for (const each of [ann, bob, READER]) expect(await statusesOf(each)).toEqual([200, 200, 200, 429]);
    expect(await statusesOf(`${ann}x`)).toEqual([401, 401, 401, 429]);
    expect((await ask(ann, SUGGEST)).headers.get('retry-after')).toBe('1');
    vi.setSystemTime(Date.now() + 1000);
    expect((await ask(ann, SUGGEST)).status).toBe(200);
  });
});
