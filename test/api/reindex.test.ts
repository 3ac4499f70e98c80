import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from 'vitest';
import { RANKER_NAME } from '../../src/core/manifest.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { expectedEmbedder } from '../../src/ingest/outdated.js';
import { runCommand } from '../support/command.js';
import { about, background, eventually, fileOf, folderWith, kill, numbered } from '../support/ingestion.js';
import { collectionWith, LEASE, offered, openLibrary, RECIPE } from '../support/library.js';
import { OLD_RANKER, storedModels } from '../support/outdated.js';
import { scratchFolder } from '../support/scratch.js';

const data = scratchFolder();
const LEXICAL = { lexicalOnly: true };
let docqac;
beforeAll(async () => {
  docqac = await openLibrary({ data });
});

it('indexes an unchanged file again, touched or not, if another ranker made it', async () => {
  const folder = folderWith({ 'a.txt': about('valve'), 'b.txt': about('pump'), 'c.txt': about('hose') });
  const collection = docqac.collection('files');
  await collection.ingest([folder], LEXICAL);
  for (const id of ['a.txt', 'b.txt']) await storedModels(data, 'files', id, OLD_RANKER);
  utimesSync(join(folder, 'b.txt'), 1, 1);
  expect(await collection.ingest([folder], LEXICAL)).toMatchObject({ unchanged: 3, reindexed: 2, failed: 0 });
  for (const id of ['a.txt', 'b.txt']) expect(await storedModels(data, 'files', id)).toEqual({ ranker: RANKER_NAME });
  expect(await collection.ingest([folder], LEXICAL)).not.toHaveProperty('reindexed');
});

it('reads an unchanged file of records again for another embedder', async () => {
  const file = fileOf([RECIPE]);
  await docqac.collection('records').ingest([file]);
  const args = ['ingest', file, '--data', data, '--collection', 'records', '--json', '--no-wait'];
  const { stdout } = await runCommand([...args, '--embedder', scratchFolder()]);
  expect(JSON.parse(stdout)).toMatchObject({ unchanged: 1, reindexed: 1 });
});

it('serves, counts and reindexes outdated documents, and keeps their searches', async () => {
  const collection = await collectionWith(docqac, [LEASE, { id: 'current', text: about('valve') }], 'put');
  await collection.put(RECIPE);
  await collection.importQueries([{ query: 'dog policy', document: 'lease' }]);
  const current = await storedModels(data, 'put', 'recipe');
  await storedModels(data, 'put', 'lease', OLD_RANKER);
  await storedModels(data, 'put', 'recipe', { embedder: 'older' });
  const run = (...args) => runCommand([...args, '--data', data, '--collection', 'put']);
  expect((await run('status')).stdout).toMatch(/^outdated +2, .*docqac reindex/m);
  expect(await offered(collection, 'ind', 'lease')).toContain('indemnity clause');

  expect(await run('reindex')).toMatchObject({ status: 0, stdout: 'Reindexed 2 documents.\n' });
  expect(await storedModels(data, 'put', 'lease')).toEqual({ ranker: RANKER_NAME });
  expect(await storedModels(data, 'put', 'recipe')).toEqual(current);
  expect(await collection.reindex()).toMatchObject({ reindexed: 0, failed: 0 });
  expect(await offered(collection, 'dog', 'lease')).toContain('dog policy');
});

it('serves every document after a reindex is killed, and the next one finishes it', async () => {
  const documents = numbered(60);
  const collection = docqac.collection('killed');
  await collection.ingest([fileOf(documents)]);
  const current = await storedModels(data, 'killed', 'd0');
  for (const { id } of documents) await storedModels(data, 'killed', id, OLD_RANKER);
  const args = ['reindex', '--data', data, '--collection', 'killed'];
  const first = background(args);
  await eventually(async () => expect(await storedModels(data, 'killed', 'd0')).toMatchObject({ ranker: RANKER_NAME }));
  expect((await kill(first)).status).toBeNull();

  for (const [n, { id }] of documents.entries()) expect(await offered(collection, 'gad', id)).toContain(`gadget${n}`);
  expect((await runCommand(args)).status).toBe(0);
  for (const { id } of documents) expect(await storedModels(data, 'killed', id)).toEqual(current);
});

it("leaves the embedder to Redis's workers unless the run names one", () => {
  const redis = 'redis://localhost';
  expect(expectedEmbedder(resolveSettings({ redis }))).toBeUndefined();
  expect(expectedEmbedder(resolveSettings({ redis, embedder: 'mine' }))).toBe('mine');
});
