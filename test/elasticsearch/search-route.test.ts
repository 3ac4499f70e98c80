import { readFileSync } from 'node:fs';
import { Client } from '@elastic/elasticsearch';
import { SearchDriver } from '@elastic/search-ui';
import { beforeAll, describe, expect, it } from 'vitest';
import { missingCluster, testCluster } from '../support/cluster.js';
import { collectionWith, LEASE, RECIPE } from '../support/library.js';
import { describeUnlessMissing } from '../support/needs.js';
import { apiKeyOf, startStandIn } from '../support/stand-in.js';
import { KEYS, SOON, startService, syncInto } from './helpers.js';

const completion = (prefix, more = {}) => ({ prefix, completion: { field: 's', ...more } });
const within = (...document) => ({ contexts: { document } });

describe('_search through the official client', () => {
  let service;
  let client;
  const optionsOf = async (suggester, more = {}) =>
    (await client.search({ index: 'docs', suggest: { s: suggester }, ...more })).suggest.s[0].options;
  const textsOf = async (suggester) => (await optionsOf(suggester)).map(({ text }) => text.toLowerCase());

  beforeAll(async () => {
    service = await startService(KEYS);
    await collectionWith(service.docqac, [LEASE, RECIPE, { ...LEASE, id: 'copy' }], 'docs');
    client = new Client({ node: service.url, auth: { apiKey: KEYS.readKeys[0] } });
    return () => client.close();
  });

  it("answers in Elasticsearch's shape", async () => {
    const suggest = { mine: completion('lease r', { size: 1, ...within('lease') }) };
    const option = {
      text: 'lease renewal',
      _index: 'docs',
      _id: 'lease',
      _score: expect.any(Number),
      ...within('lease'),
    };
    expect(await client.search({ index: 'docs', suggest })).toEqual({
      took: expect.any(Number),
      timed_out: false,
      _shards: { total: 1, successful: 1, skipped: 0, failed: 0 },
      hits: { total: { value: 0, relation: 'eq' }, max_score: null, hits: [] },
      suggest: {
        mine: [
          {
            text: 'lease r',
            offset: 0,
            length: 7,
            options: [{ ...option, _source: { title: LEASE.title, url: LEASE.url } }],
          },
        ],
      },
    });
  });

  it('takes several suggesters, a shared text and typed keys', async () => {
    const suggest = { text: 'se', a: { completion: { field: 's', ...within('recipe') } }, b: completion('ind') };
    const answer = (await client.search({ index: 'docs', typed_keys: true, suggest })).suggest;
    expect(Object.keys(answer)).toEqual(['completion#a', 'completion#b']);
    expect(answer['completion#a'][0].options[0].text).toMatch(/^sea/);
    expect(answer['completion#b'][0].options[0].text).toMatch(/^indemnity/i);
  });

  it('gives five by default, and filters _source', async () => {
    expect(await optionsOf(completion(''))).toHaveLength(5);
    expect((await optionsOf(completion('sour'), { _source: false }))[0]).not.toHaveProperty('_source');
    expect((await optionsOf(completion('ind'), { _source: { excludes: ['url'] } }))[0]._source).toEqual({
      title: LEASE.title,
    });
  });

  it('merges several documents by boost, and skips duplicates when asked', async () => {
    const scope = { size: 2, ...within('lease', { context: 'copy', boost: 1000 }) };
    expect((await optionsOf(completion('ind', scope))).map(({ _id }) => _id)).toEqual(['copy', 'copy']);
    const both = { size: 2, ...within('lease', 'copy') };
    expect(new Set(await textsOf(completion('ind', both))).size).toBe(1);
    expect(new Set(await textsOf(completion('ind', { ...both, skip_duplicates: true }))).size).toBe(2);
  });

  it('has no options for a document that is not there', async () => {
    expect(await optionsOf(completion('ind', within('missing')))).toEqual([]);
  });

  it.each([
    ['indemmity', undefined, false],
    ['indemmity', true, true],
    ['indemmity', { fuzziness: 0 }, false],
    ['indemmity', { min_length: 10 }, false],
    ['indemmity', { prefix_length: 6 }, false],
    ['imdemmity', {}, true],
    ['imdemmity', { fuzziness: 1 }, false],
    ['imdemmity', { fuzziness: 'AUTO:3,10' }, false],
    ['undemnity', {}, false],
    ['undemnity', { prefix_length: 0 }, true],
    ['idnemnity', { fuzziness: '1' }, true],
    ['idnemnity', { fuzziness: 1, transpositions: false }, false],
  ])('corrects %s under fuzzy %j: %s', async (prefix, fuzzy, isCorrected) => {
    expect((await textsOf(completion(prefix, { fuzzy, ...within('lease') }))).includes('indemnity clause')).toBe(
      isCorrected,
    );
  });

  it.each([
    ['query', { query: { match_all: {} }, suggest: { s: completion('a') } }],
    ['suggest', { size: 3 }],
    ['routing', { routing: 'x', suggest: { s: completion('a') } }],
    ['regex', { suggest: { s: { regex: 'a.*', completion: { field: 's' } } } }],
    ['term', { suggest: { s: { text: 'a', term: { field: 's' } } } }],
    ['analyzer', { suggest: { s: completion('a', { analyzer: 'simple' }) } }],
    ['lat', { suggest: { s: completion('a', { contexts: { place: { lat: 1, lon: 2 } } }) } }],
    ['contexts', { suggest: { s: completion('a', within()) } }],
    ['prefix', { suggest: { s: completion('a', within({ context: 'le', prefix: true })) } }],
    ['size', { suggest: { s: completion('a', { size: 51 }) } }],
    ['body', { _source: ['body'], suggest: { s: completion('a') } }],
  ])('refuses [%s] by name', async (name, request) => {
    const cause = { type: 'illegal_argument_exception', reason: expect.stringContaining(`[${name}]`) };
    await expect(client.search({ index: 'docs', ...request })).rejects.toMatchObject({
      name: 'ResponseError',
      meta: { statusCode: 400, body: { error: { root_cause: [cause], ...cause }, status: 400 } },
    });
  });

  it("gives the guards' and the parser's refusals in that shape too", async () => {
    const request = { index: 'nowhere', suggest: { s: completion('a') } };
    await expect(client.search(request)).rejects.toThrow(/index_not_found_exception/);
    await expect(client.search(request, { headers: { authorization: 'ApiKey wrong' } })).rejects.toThrow(
      /security_exception/,
    );
    const broken = client.transport.request(
      { method: 'POST', path: '/docs/_search', body: '{' },
      { headers: { 'content-type': 'application/json' } },
    );
    await expect(broken).rejects.toThrow(/illegal_argument_exception/);
  });
});

describeUnlessMissing(missingCluster, 'the Search UI recipe in docs/guides/search-ui.md', () => {
  it("takes the open document's suggestions from docqac, and results from the cluster", async () => {
    const cluster = await testCluster();
    const standIn = await startStandIn(cluster, { users: { sync: { maySync: true }, ann: {} } });
    const index = await cluster.createIndex(
      [LEASE, RECIPE].map(({ id, title, text }) => ({ _id: id, title, body: text })),
    );
    const service = await startService({ elasticsearch: standIn.url, elasticsearchApiKey: apiKeyOf('sync') });
    const { name } = await syncInto(service.docqac, index);

    const [, recipe] = /```js\nimport Connector.*\n([^`]+)```/.exec(readFileSync('docs/guides/search-ui.md', 'utf8'));
    const local = recipe
      .replace('https://docqac.example.com', service.url)
      .replace('https://search.example.com', standIn.url)
      .replace("'default'", `'${name}'`)
      .replace("'contracts'", `'${index}'`);
    const { default: Connector } = await import('@elastic/search-ui-elasticsearch-connector');
    const config = new Function('Connector', 'apiKey', 'documentId', `${local}; return config`)(
      Connector,
      apiKeyOf('ann'),
      'recipe',
    );
    const driver = new SearchDriver({ ...config, trackUrlState: false });

    driver.getActions().setSearchTerm('se', { autocompleteSuggestions: true, refresh: false });
    const suggestions = () =>
      driver.getState().autocompletedSuggestions.inDocument?.map(({ suggestion }) => suggestion);
    await expect.poll(suggestions, SOON).toContain('sea salt');
    expect(suggestions().join()).not.toContain('security');
    driver.getActions().setSearchTerm('sea salt');
    await expect.poll(() => driver.getState().results.map(({ id }) => id.raw), SOON).toEqual(['recipe']);
  });
});
