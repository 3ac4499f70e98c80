import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import yauzl from 'yauzl';
import { Collection } from '../../src/api/collection.js';
import { Engine } from '../../src/api/engine.js';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { runCommand } from '../support/command.js';
import { mirrorRow } from '../support/mirrored-row.js';
import { scratchFolder } from '../support/scratch.js';
import { axeViolations, describeInBrowser, eventually, rowsOf } from './browser.js';
import { DATA_VIEW, installPlugin, removePlugin, startKibana } from './kibana-harness.js';
import { LEASE, SIGNING_KEY, startDocqac } from './servers.js';

const MANIFEST_KEYS =
  'id version kibanaVersion owner description configPath server ui requiredPlugins optionalPlugins requiredBundles';

const SOURCES = {
  lease: { title: 'Workshop Lease', body: LEASE },
  memo: { title: 'Memo', body: 'The secret merger closes in May. The secret merger needs an <img src=x> vote.' },
  fresh: { title: 'Fresh', body: 'Indexed after the last sync.' },
};
/** The fields that each user may read, row by row. */
const GRANTS = {
  ada: { lease: ['title', 'body'], memo: ['title', 'body'], fresh: ['title', 'body'] },
  bob: { lease: ['title', 'body'] },
  cy: { lease: ['title'] },
};

/** Users are granted only the alias. Behind it are two indices, which hold the same ids. */
function search(user, { index, query, _source }) {
  if (!GRANTS[user] || index !== DATA_VIEW) throw Object.assign(new Error('security_exception'), { statusCode: 403 });
  const { ids, term } = Object.assign({}, ...query.bool.filter);
  const hits = ['archive', 'contracts']
    .filter((name) => !term || term._index === name)
    .flatMap((name) => ids.values.map((id) => [name, id]))
    .filter(([, id]) => GRANTS[user][id])
    .map(([name, id]) => ({
      _index: name,
      _id: id,
      _seq_no: 1,
      _primary_term: 1,
      ...(_source && { _source: Object.fromEntries(GRANTS[user][id].map((field) => [field, SOURCES[id][field]])) }),
    }));
  return { hits: { hits } };
}

const rowOf = (id) => ({ index: 'contracts', id });
const suggest = (q) => ({ name: 'suggest', q, mode: 'instant', size: 8 });
const openEngine = (data) => Engine.open(resolveSettings({ data }), SILENT);

let zipPath;
let folder;
let docqac;
let kibana;

beforeAll(async () => {
  const [cwd, data] = [scratchFolder(), scratchFolder()];
  await runCommand(['kibana-plugin', '--kibana-version', '8.19.2'], { cwd });
  zipPath = join(cwd, 'docqac-kibana-8.19.2.zip');
  folder = await installPlugin(zipPath);
  const engine = await openEngine(data);
  for (const id of ['lease', 'memo']) await mirrorRow(engine, 'legal', { ...rowOf(id), source: SOURCES[id] });
  await engine.close();
  docqac = await startDocqac(['--signing-key', SIGNING_KEY], { data });
  kibana = await startKibana(folder, { url: `${docqac.url}/`, signingKey: SIGNING_KEY }, search);
});
afterAll(async () => {
  kibana?.stop();
  await docqac?.stop();
});

describe('the zip', () => {
  it('has the files that Kibana looks for', () => {
    const files = readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
    expect(files.sort()).toEqual(['kibana.json', 'package.json', 'server/index.js', 'target/public/docqac.plugin.js']);
  });

  it('lets every user read its files, since Kibana seldom runs as the one who installed them', async () => {
    const modes = [];
    for await (const entry of (await yauzl.openPromise(zipPath)).eachEntry()) {
      modes.push((entry.externalFileAttributes >>> 16).toString(8));
    }
    expect(modes).toEqual(Array(4).fill('100644'));
  });

  it("meets the manifest's rules", () => {
    const manifest = JSON.parse(readFileSync(join(folder, 'kibana.json'), 'utf8'));
    expect(MANIFEST_KEYS.split(' ')).toEqual(expect.arrayContaining(Object.keys(manifest)));
    expect(manifest).toMatchObject({
      id: 'docqac',
      version: expect.stringMatching(/^\d+\.\d+\.\d+-b[\da-f]{8}$/),
      kibanaVersion: '8.19.2',
      owner: { name: expect.any(String) },
      server: true,
      ui: true,
      requiredPlugins: ['unifiedDocViewer'],
    });
  });

  it('prints the commands that let an upgraded Kibana start', async () => {
    const home = scratchFolder();
    const installed = await installPlugin(zipPath, home);
    await expect(startKibana(installed, {}, search, '8.19.3')).rejects.toThrow('FATAL');
    const { stdout } = await runCommand(['kibana-plugin', '--kibana-version', '8.19.3'], { cwd: home });
    for (const [, verb, what] of stdout.matchAll(/bin\/kibana-plugin (\w+) (\S+)/g)) {
      await (verb === 'remove' ? removePlugin(home, what) : installPlugin(fileURLToPath(what), home));
    }
    const upgraded = await startKibana(installed, {}, search, '8.19.3');
    onTestFinished(upgraded.stop);
    expect(upgraded.routes).toHaveLength(1);
  });

  it.each([
    ['8.19', /all three numbers/],
    ['7.17.0', /needs Kibana 8\.15 or later/],
  ])('is not written for version %s', async (version, cause) => {
    const cwd = scratchFolder();
    const { status, stderr } = await runCommand(['kibana-plugin', '--kibana-version', version], { cwd });
    expect([status, readdirSync(cwd)]).toEqual([2, []]);
    expect(stderr).toMatch(cause);
  });
});

describe('the route', () => {
  it('is the only one, and declares its authorisation', () => {
    expect(kibana.routes).toMatchObject([{ security: { authz: { enabled: false, reason: expect.any(String) } } }]);
  });

  it('answers from the one row', async () => {
    const texts = async (id) =>
      (await kibana.call('ada', rowOf(id), suggest('sec'))).body.suggestions.map(({ text }) => text);
    expect(await texts('memo')).toContain('secret merger');
    expect((await texts('lease')).join()).not.toContain('merger');
  });

  it('answers alike for a forbidden row, a forbidden index and a missing row, even after another user has asked', async () => {
    await kibana.call('ada', rowOf('memo'), suggest('sec'));
    const missing = await kibana.call('ada', rowOf('absent'), suggest('sec'));
    expect(missing.status).toBe(404);
    for (const user of ['bob', 'eve']) expect(await kibana.call(user, rowOf('memo'), suggest('sec'))).toEqual(missing);
  });

  it("finds the row in its own index, among those behind the data view's alias", async () => {
    const open = (index, pattern) => kibana.call('ada', { index, id: 'memo' }, { name: 'open' }, pattern);
    expect((await open('contracts', DATA_VIEW)).body).toEqual({ synced: true });
    expect((await open('archive', DATA_VIEW)).body).toEqual({ synced: false });
    expect((await open('contracts', 'contracts')).status).toBe(404);
  });

  it('gives nothing to a user who may not read the field that holds the text', async () => {
    await kibana.call('ada', rowOf('lease'), suggest('sec'));
    expect((await kibana.call('cy', rowOf('lease'), { name: 'open' })).body).toEqual({ synced: false });
    expect((await kibana.call('cy', rowOf('lease'), suggest('sec'))).status).toBe(409);
  });

  it("logs a search under the Kibana user's name", async () => {
    const log = { name: 'log', q: 'rent review', outcome: { results: 1, rank: 1, typed: 2 } };
    expect((await kibana.call('bob', rowOf('lease'), log)).status).toBe(200);
    const engine = await openEngine(docqac.data);
    onTestFinished(() => engine.close());
    expect((await new Collection(engine, 'legal').insights()).keystrokesSaved).toBe(9);
    expect(await new Collection(engine, 'legal').eraseUser('bob')).toBe(1);
  });

  it.each([
    ['no settings', () => ({}), /Set docqac\.url and docqac\.signingKey/],
    ['another key', () => ({ url: docqac.url, signingKey: SIGNING_KEY.toUpperCase() }), /refused Kibana's token/],
  ])('names the remedy for %s, with no 401 that would sign the user out', async (_, settings, remedy) => {
    const other = await startKibana(folder, settings(), search);
    onTestFinished(other.stop);
    const { status, body } = await other.call('ada', rowOf('lease'), { name: 'open' });
    expect(status).toBe(400);
    expect(body.message).toMatch(remedy);
  });
});

describeInBrowser('the Discover tab', (openPage) => {
  async function openTab(generation, raw, darkMode = false) {
    const before = (page) => page.context().addCookies([{ name: 'user', value: 'ada', url: kibana.url }]);
    const page = await openPage(kibana.url, { before });
    await page.evaluate((given) => startDiscover(...given), [generation, darkMode]);
    await page.evaluate((given) => showRow(given), raw);
    return page;
  }

  it.each(['component or DOM render', 'component only', 'element render only'])(
    'suggests, shows passages and follows the row, where a tab is a %s',
    async (generation) => {
      const page = await openTab(generation, { _index: 'contracts', _id: 'memo' });
      await page.getByRole('combobox').fill('sec');
      await page.getByRole('option', { name: /^secret merger,/ }).click();
      await eventually(() => page.locator('.passages mark').allTextContents()).toEqual([
        'secret merger',
        'secret merger',
      ]);
      expect(await page.locator('.passages').textContent()).toContain('<img src=x>');

      await page.evaluate("showRow({ _index: 'contracts', _id: 'lease' })");
      await page.locator('.passages').waitFor({ state: 'detached' });
      await page.getByRole('combobox').fill('sec');
      await eventually(() => rowsOf(page)).toContainEqual(expect.stringMatching(/^security deposit$/i));
    },
  );

  it.each([
    [{ _index: 'contracts', _id: 'fresh' }, /not synced/],
    [{ _index: 'contracts', _id: 'absent' }, /does not exist, or you may not read it/],
    [{ title: 'An ES|QL row' }, /METADATA _id, _index/],
  ])('says why it cannot search %o', async (raw, cause) => {
    const page = await openTab('component only', raw);
    expect(await page.getByRole('status').textContent()).toMatch(cause);
    expect(await page.getByRole('combobox').count()).toBe(0);
  });

  it('keeps the keys that move the caret from turning the flyout to another document', async () => {
    const page = await openTab('component only', { _index: 'contracts', _id: 'lease' });
    const box = page.getByRole('combobox');
    await box.fill('security deposit');
    await page.keyboard.press('Control+ArrowLeft');
    expect(await box.evaluate((input) => input.selectionStart)).toBe('security '.length);
    for (const key of ['Meta+ArrowLeft', 'Control+Shift+ArrowRight', 'ArrowRight']) await page.keyboard.press(key);
    expect(await page.evaluate('pageTurns')).toBe(0);
  });

  it.each([false, true])('has no accessibility violation, with dark mode %s', async (darkMode) => {
    const page = await openTab('component only', { _index: 'contracts', _id: 'lease' }, darkMode);
    await page.getByRole('combobox').fill('deposit');
    await page.keyboard.press('Enter');
    await page.locator('.passages').waitFor();
    expect(await axeViolations(page)).toEqual([]);
  });
});
