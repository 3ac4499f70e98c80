import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { Client } from '@elastic/elasticsearch';
import { beforeAll, describe, expect, it } from 'vitest';
import { bearer, KEYS, startService } from '../elasticsearch/helpers.js';
import { collectionWith, LEASE } from '../support/library.js';

const completion = (prefix) => ({ prefix, completion: { field: 's' } });

describe('the endpoints beside POST _search', () => {
  let service;
  let client;
  let options;

  beforeAll(async () => {
    service = await startService(KEYS);
    await collectionWith(service.docqac, [LEASE], 'docs');
    client = new Client({ node: service.url, auth: { apiKey: KEYS.readKeys[0] } });
    [{ options }] = (await client.search({ index: 'docs', suggest: { s: completion('ind') } })).suggest.s;
    expect(options[0].text).toMatch(/^ind/i);
    return () => client.close();
  });

  it('answers a ping', async () => {
    expect(await client.ping()).toBe(true);
  });

  it.each(['content-length', 'transfer-encoding'])('takes a GET whose body has a %s', async (framing) => {
    const body = JSON.stringify({ suggest: { s: completion('ind') } });
    const headers = {
      authorization: `ApiKey ${KEYS.readKeys[0]}`,
      'content-type': 'application/json',
      [framing]: framing === 'content-length' ? body.length : 'chunked',
    };
    const response = await new Promise((done) => request(`${service.url}/docs/_search`, { headers }, done).end(body));
    expect((await json(response)).suggest.s[0].options).toEqual(options);
  });

  it('answers each search of an _msearch by itself', async () => {
    const body = { suggest: { s: completion('ind') } };
    const searches = [{}, body, { index: 'absent' }, body, { index: ['docs'] }, body];
    const found = { status: 200, suggest: { 'completion#s': [{ options }] } };
    const { responses } = await client.msearch({ index: 'docs', typed_keys: true, searches });
    expect(responses).toMatchObject([found, { status: 404, error: { type: 'index_not_found_exception' } }, found]);
    const many = (count) =>
      client.msearch({
        searches: Array(count)
          .fill([{ index: 'docs' }, body])
          .flat(),
      });
    expect((await many(20)).responses).toHaveLength(20);
    await expect(many(21)).rejects.toThrow('up to 20 searches');
    await expect(client.msearch({ searches: [{}, body] })).rejects.toThrow('must name one [index]');
    await expect(client.msearch({ index: 'docs', searches: [{}] })).rejects.toThrow('two lines for each search');
  });

  it("checks the credential for each of an _msearch's collections", async () => {
    await collectionWith(service.docqac, [LEASE], 'private');
    const searches = ['docs', 'private'].flatMap((index) => [{ index }, { suggest: { s: completion('ind') } }]);
    const as = (authorization) => client.msearch({ searches }, { headers: { authorization } });
    const { responses } = await as(await bearer({ collection: 'docs' }));
    expect(responses.map(({ status }) => status)).toEqual([200, 403]);
    await expect(as('ApiKey wrong')).rejects.toMatchObject({ statusCode: 401 });
  });
});
