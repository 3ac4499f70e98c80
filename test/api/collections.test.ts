import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readCatalog } from '../../src/store/catalog.js';
import { startWorker } from '../../src/worker/worker.js';
import { describeDeployments } from '../support/deployments.js';
import { collectionWith, LEASE, offered, openLibrary, RECIPE } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

const RULES = { synonyms: ['bond => security deposit'], pins: [{ query: 'bread', document: 'lease' }] };
const namesIn = async (docqac) => (await docqac.collections()).map(({ name }) => name);

async function fill(docqac, name) {
  const collection = await collectionWith(docqac, [LEASE, RECIPE], name);
  await collection.setRules(RULES);
  await collection.blocklist({ add: ['parking'] });
  await collection.importQueries([
    { query: 'lease zanzibarite', document: 'lease', count: 9 },
    { query: 'zanzibarite elsewhere', document: 'never-stored', count: 9 },
  ]);
  return collection;
}

describeDeployments('dropping a collection', (deployment) => {
  it('leaves nothing of it beside a busy worker, and spares the others', async () => {
    const worker = deployment.given.redis && (await startWorker(deployment));
    const docqac = await openLibrary(deployment.given);
    const [gone, kept] = [await fill(docqac, 'gone'), await fill(docqac, 'gone.not')];
    const late = Array.from({ length: 12 }, (_, n) => ({ id: `late-${n}`, text: `${LEASE.text} Clause ${n}.` }));
    await Promise.all(late.map((document) => gone.put(document, { wait: false, lexicalOnly: true })));
    expect(await gone.drop()).toEqual({ name: 'gone', dropped: true, documents: 14 });
    // This waits behind the dropped collection's jobs.
    await kept.put({ id: 'after', text: 'A later note.' }, { lexicalOnly: true });
    expect(await namesIn(docqac)).toEqual(['gone.not']);
    await expect(gone.search({ query: 'lease' })).rejects.toMatchObject({ code: 'not_found' });
    await expect(gone.drop()).rejects.toMatchObject({ code: 'not_found' });
    expect((await readCatalog(deployment.store.collection('gone'))).segments).toEqual([]);
    expect(await offered(kept, 'lease zan', 'lease')).toContain('lease zanzibarite');

    await gone.put(LEASE, { lexicalOnly: true });
    expect(await namesIn(docqac)).toEqual(['gone', 'gone.not']);
    expect([await gone.rules(), await gone.blocklist()]).toEqual([{ synonyms: [], pins: [] }, []]);
    expect((await offered(gone, 'lease zan', 'lease')).join()).not.toContain('zanzibarite');
    expect((await gone.search({ query: 'lease' })).total).toBe(1);
    await docqac.close();
    await worker?.stop();
  });
});

it('leaves no word of a dropped collection in the data folder, and takes its files again', async () => {
  const [data, records] = [scratchFolder(), join(scratchFolder(), 'notes.jsonl')];
  writeFileSync(records, JSON.stringify({ id: 'note', text: 'Zanzibarite is rare.' }));
  const docqac = await openLibrary({ data });
  const collection = await fill(docqac, 'secret');
  await collection.ingest([records], { lexicalOnly: true });
  const adapters = ['secret', 'other'].map((name) => join(data, 'adapters', `${name}.safetensors`));
  mkdirSync(join(data, 'adapters'));
  for (const path of adapters) writeFileSync(path, '');
  await collection.drop();
  expect(adapters.map(existsSync)).toEqual([false, true]);
  await docqac.close();
  for (const file of readdirSync(data, { withFileTypes: true }).filter((each) => each.isFile()))
    expect(readFileSync(join(data, file.name), 'latin1')).not.toMatch(/zanzibarite|security deposit|parking/i);
  const again = (await openLibrary({ data })).collection('secret');
  expect((await again.ingest([records], { lexicalOnly: true })).created).toBe(1);
});

it('backs up and restores every collection, with its rules and searches', async () => {
  const [docqac, restored, folder] = [await openLibrary(), await openLibrary(), join(scratchFolder(), 'monday')];
  await expect(docqac.backup(folder)).rejects.toThrow(/no collection/);
  await fill(docqac, 'legal');
  await collectionWith(docqac, [RECIPE], 'Legal');
  await docqac.collection('rules-only').setRules(RULES);
  const whole = { collections: ['Legal', 'legal', 'rules-only'], failures: [] };
  expect(await docqac.backup(folder)).toEqual(whole);
  expect(await restored.restore(folder, { lexicalOnly: true })).toEqual(whole);
  expect(await restored.collections()).toEqual(await docqac.collections());
  const legal = restored.collection('legal');
  expect([await legal.rules(), await legal.blocklist()]).toEqual([RULES, ['parking']]);
  expect(await offered(legal, 'lease zan', 'lease')).toContain('lease zanzibarite');

  rmSync(join(folder, 'legal.jsonl'));
  const { failures } = await restored.restore(folder, { lexicalOnly: true });
  expect(new Set(failures.map(({ collection }) => collection))).toEqual(new Set(['legal']));
  await expect(restored.restore(scratchFolder())).rejects.toThrow(/docqac backup wrote/);
});

it('lists and drops over HTTP, for the admin alone', async () => {
  const [adminKey, readKey] = ['a'.repeat(40), 'r'.repeat(40)];
  const docqac = await openLibrary({ adminKey, readKeys: [readKey] });
  await collectionWith(docqac, [LEASE], 'collections');
  const server = await docqac.serve();
  const call = (method, key) =>
    fetch(`${server.url}/v1/collections`, { method, headers: { authorization: `Bearer ${key}` } });
  for (const method of ['GET', 'DELETE']) expect((await call(method, readKey)).status).toBe(403);
  expect(await (await call('GET', adminKey)).json()).toMatchObject({ collections: [{ name: 'collections' }] });
  expect(await (await call('DELETE', adminKey)).json()).toEqual({ name: 'collections', dropped: true, documents: 1 });
  expect(await (await call('GET', adminKey)).json()).toEqual({ collections: [] });
  await server.close();
});
