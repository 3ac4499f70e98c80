import { beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { InferencePool } from '../../src/search/inference/pool.js';
import { ADMIN, bearer, KEYS, routesOf, SOON, startService, syncInto } from '../elasticsearch/helpers.js';
import { missingCluster, testCluster } from '../support/cluster.js';
import { startCommand } from '../support/command.js';
import { describeUnlessMissing } from '../support/needs.js';
import { scratchFolder } from '../support/scratch.js';
import { apiKeyOf, basic, startStandIn } from '../support/stand-in.js';

/** Each is planted in one place. What is typed is only ever its first five letters, so an echo is no leak. */
const PLANTED = {
  forbidden: 'zarquonite',
  hiddenField: 'zelphanium',
  deletedUnsynced: 'zimbradore',
  deleted: 'zonthraxil',
  searchedByOne: 'zuvendrick',
  searchedElsewhere: 'zyphrollon',
  searchedInDeleted: 'zwelkartum',
  pinned: 'zaltrevion',
};
const ANY = new RegExp(
  Object.values(PLANTED)
    .map((word) => word.slice(0, 7))
    .join('|'),
  'i',
);

/** The rows share their topics, so that each is a related document of the others. */
const textOf = (word) =>
  `The lease renewal needs ${word}. A lease renewal with ${word} is void. The security deposit covers ${word}.`;
const rowOf = (_id, team, word) => ({
  _id,
  team,
  title: `About ${word}`,
  url: `https://example.org/${word}`,
  body: textOf(word),
});
const ROWS = [
  rowOf('mine', 'red', 'zinc'),
  rowOf('neighbour', 'red', 'zest'),
  rowOf('forbidden', 'blue', PLANTED.forbidden),
  { ...rowOf('annotated', 'red', 'zinc'), note: textOf(PLANTED.hiddenField) },
  rowOf('deleted-unsynced', 'red', PLANTED.deletedUnsynced),
  rowOf('deleted', 'red', PLANTED.deleted),
];
const IDS = ROWS.map(({ _id }) => _id);

describeUnlessMissing(missingCluster, 'a planted word', () => {
  const data = scratchFolder();
  let service;
  let name;
  const ask = (who, path, body?) => service.ask(who, `/v1/${name}/${path}`, body);

  beforeAll(async () => {
    const cluster = await testCluster();
    const users = { sync: { maySync: true }, ann: { query: { term: { team: 'red' } }, hidden: ['note'] } };
    const standIn = await startStandIn(cluster, { users });
    const own = { elasticsearch: standIn.url, elasticsearchApiKey: apiKeyOf('sync') };
    service = await startService({ ...KEYS, ...own, data, model: undefined, deadlineMs: 60_000, rateLimit: 1e6 });
    const synced = await syncInto(service.docqac, await cluster.createIndex(ROWS), {
      textFields: ['body', 'note'],
      metadataFields: ['team'],
      lexicalOnly: false,
    });
    name = synced.name;
    // Imported, since no text has these words and a posted search would then be offered to nobody.
    // With a day, they are in the insights too.
    const day = new Date().toISOString();
    const search = (user, word, document) =>
      synced.collection.importQueries([{ query: `lease ${word}`, document, user, day }]);
    for (const document of ['mine', 'mine', 'mine', undefined]) await search('bob', PLANTED.searchedByOne, document);
    for (const user of ['a', 'b', 'c']) {
      await search(user, PLANTED.searchedInDeleted, 'deleted');
      for (const document of ['forbidden', undefined]) await search(user, PLANTED.searchedElsewhere, document);
    }
    const hidden = ['forbidden', 'deleted-unsynced', 'deleted'];
    await synced.collection.setRules({
      synonyms: Object.values(PLANTED).map((word) => `zraq, lease renewal => ${word}`),
      pins: [
        { prefix: '', suggestion: `lease ${PLANTED.pinned}` },
        ...Object.values(PLANTED).flatMap((word) => ['z', 'le'].map((prefix) => ({ prefix, suggestion: word }))),
        { prefix: 'lease', suggestion: PLANTED.pinned, document: 'forbidden' },
        ...hidden.map((document) => ({ query: 'lease renewal', document })),
      ],
    });
    // The admin sees them, which proves that they were planted and leaves them in every cache.
    const adminSees = (text, path) => vi.waitUntil(async () => (await ask(ADMIN, path)).text.includes(text), SOON);
    const scopes = { searchedElsewhere: 'forbidden', searchedInDeleted: 'deleted' };
    for (const [place, word] of Object.entries(PLANTED).filter(([place]) => place !== 'searchedByOne')) {
      await adminSees(word, `suggest?q=lease ${word.slice(0, 5)}&mode=instant&document=${scopes[place] ?? ''}`);
    }
    await adminSees(PLANTED.searchedElsewhere, 'insights');
    expect((await ask(ADMIN, 'insights')).text).not.toContain(PLANTED.searchedByOne);
    await adminSees('"guided"', 'suggest?q=lease z&document=mine');
    await adminSees('"pinned":true', 'search?q=lease renewal');
    await cluster.remove(synced.index, 'deleted');
    await synced.again();
    await cluster.remove(synced.index, 'deleted-unsynced');
  });

  /** Everything that a caller can get out of the server, by route. */
  async function answersTo(who) {
    const answers = [];
    const add = async (path, body?, method?) => answers.push({ path, ...(await service.ask(who, path, body, method)) });
    const starts = Object.values(PLANTED).map((word) => word.slice(0, 5));
    const typed = ['', 'z', 'lease ', 'renewal needs z', 'zraq', ...starts, ...starts.map((start) => `lease ${start}`)];
    for (const document of ['', ...IDS]) {
      for (const q of typed) {
        for (const mode of ['instant', 'guided'])
          await add(`/v1/${name}/suggest?${new URLSearchParams({ q, document, mode, size: '50' })}`);
        const completion = { field: 's', size: 50, fuzzy: true, ...(document && { contexts: { document } }) };
        await add(`/${name}/_search`, { suggest: { s: { prefix: q, completion } } });
      }
      for (const q of ['lease renewal', ...Object.values(PLANTED)]) {
        for (const route of ['passages', 'matches'])
          await add(`/v1/${name}/${route}?${new URLSearchParams({ q, document })}`);
      }
      for (const [method, path] of await routesOf(service, name, document || 'none'))
        await add(path, undefined, method);
    }
    for (const q of [
      'lease renewal',
      ...Object.values(PLANTED),
      ...starts,
      ...Object.values(PLANTED).map((word) => `${word.slice(0, 6)}x${word.slice(7)}`),
    ]) {
      await add(`/v1/${name}/search?${new URLSearchParams({ q, facets: 'team' })}`);
    }
    for (const filter of ['team:red', 'team:blue']) {
      await add(`/v1/${name}/documents?${new URLSearchParams({ filter, total: 'true' })}`);
      for (const q of ['lease', 'z', ...starts]) {
        for (const route of ['suggest', 'search', 'passages'])
          await add(`/v1/${name}/${route}?${new URLSearchParams({ q, filter })}`);
      }
    }
    await add('/');
    return answers;
  }

  it.each([
    ['their own credential', async () => basic('ann')],
    [
      'a token with a filter',
      () =>
        bearer({
          collection: name,
          filter: { bool: { filter: { term: { team: 'red' } }, must_not: { exists: { field: 'note' } } } },
        }),
    ],
    ['a token with ids', () => bearer({ collection: name, documents: ['mine', 'neighbour', 'deleted'] })],
  ])('reaches no route, mode or prompt of a reader with %s', async (_credential, credentialOf) => {
    const complete = vi.spyOn(InferencePool.prototype, 'complete');
    onTestFinished(() => complete.mockRestore());
    const answers = await answersTo(await credentialOf());
    expect(answers.filter(({ text }) => ANY.test(text)).map(({ path, text }) => [path, text])).toEqual([]);
    const matches = answers.filter(
      ({ path, body }) =>
        ANY.test(path) && ((body.matches ?? body.passages ?? body.hits)?.length > 0 || body.total > 0),
    );
    expect(matches.map(({ path }) => path)).toEqual([]);
    const totals = answers.filter(({ path }) => path.includes('documents?filter')).map(({ body }) => body.total);
    expect(totals).toEqual([2, 0]);
    const admins = answers.filter(({ path }) => ['/v1/collections', `/v1/${name}`, `/v1/${name}/rules`].includes(path));
    expect(new Set(admins.map(({ path }) => path)).size).toBe(3);
    expect(admins.filter(({ status }) => status < 400)).toEqual([]);
    expect(answers.some(({ body, text }) => body?.mode === 'guided' && text.includes('zinc'))).toBe(true);
    const inPrompts = complete.mock.calls.flatMap(([{ document, related }]) => [document ?? [], related].flat());
    expect(new Set(inPrompts.map(({ id }) => id))).toEqual(new Set(['mine', 'neighbour']));
  });

  it('changes neither the counts nor the order of what a reader gets', async () => {
    const alone = service.docqac.collection('alone');
    for (const { _id: id, title, url, body: text } of ROWS.slice(0, 2)) await alone.put({ id, title, url, text });
    for (const prefix of ['le', 'se', 'z']) {
      const { suggestions } = await alone.suggest({ prefix, mode: 'instant' });
      expect((await ask(basic('ann'), `suggest?q=${prefix}&mode=instant`)).body.suggestions).toEqual(suggestions);
    }
    for (const query of ['lease renewal', 'deposit zest', 'zinc']) {
      const ranking = ({ total, hits }) => [total, hits.map(({ document }) => document)];
      expect(ranking((await ask(basic('ann'), `search?q=${query}`)).body)).toEqual(
        ranking(await alone.search({ query })),
      );
    }
  });

  it("stays out of the server's log, as do credentials", async () => {
    const server = startCommand(
      ['serve', '--data', data, '--port', '0', '--json', '--log-level', 'debug', '--model', scratchFolder()],
      {
        env: { DOCQAC_SIGNING_KEY: KEYS.signingKey },
      },
    );
    onTestFinished(() => server.child.kill('SIGKILL'));
    await expect.poll(() => server.output.stdout, SOON).toContain('\n');
    const { url } = JSON.parse(server.output.stdout);
    const credentials = [basic('ann'), basic('nobody'), await bearer({ collection: name, filter: { match_all: {} } })];
    for (const authorization of credentials) {
      for (const route of ['suggest', 'passages', 'nowhere', '%zz']) {
        await fetch(`${url}/v1/${name}/${route}?q=${PLANTED.searchedByOne}`, { headers: { authorization } });
      }
    }
    server.child.kill();
    const { stdout, stderr } = await server.finished;
    expect(stdout + stderr).toContain('answered 401');
    for (const secret of [PLANTED.searchedByOne, ...credentials.map((each) => each.split(' ')[1])]) {
      expect(stdout + stderr).not.toContain(secret);
    }
  });
});
