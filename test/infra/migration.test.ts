import { existsSync, readFileSync, renameSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { open as openLmdb } from 'lmdb';
import { expect, it } from 'vitest';
import { connect } from '../../src/infra/embedded/database.js';
import { dataFileIn, lmdbFileIn, migratedFileIn } from '../../src/infra/embedded/folder.js';
import { hashedKey } from '../../src/infra/embedded/tables.js';
import { SEARCH } from '../compatibility/contents.js';
import { runCommand } from '../support/command.js';
import { filesHolding } from '../support/data-folder.js';
import { folderWith } from '../support/ingestion.js';

const FIXTURE = gunzipSync(readFileSync('test/compatibility/fixtures/0.1.0/data.mdb.gz'));

const oldFolder = () => folderWith({ 'data.mdb': FIXTURE });
const lmdbIn = (path) => openLmdb<Buffer, Buffer>({ path, noSubdir: false, encoding: 'binary', keyEncoding: 'binary' });
const exportOf = (data) => runCommand(['export', '--data', data]);
const WHOLE = { status: 0, stdout: expect.stringContaining(SEARCH.query) };
const refusal = (pattern) => ({ status: 2, stderr: expect.stringMatching(pattern) });

it('copies every entry once for racing processes, and leaves a stub in a format that 0.1.0 refuses', async () => {
  const data = oldFolder();
  const old = lmdbIn(data);
  const isMember = (key) => key[key.indexOf(0) + 1] === 's'.charCodeAt(0);
  const entries = Array.from(
    old.getRange(),
    ({ key, value }) => `${(isMember(key) ? key : hashedKey(key)).toString('hex')}:${value.toString('hex')}`,
  );
  await old.close();

  expect(await Promise.all([data, data, data].map(exportOf))).toMatchObject([WHOLE, WHOLE, WHOLE]);
  expect(filesHolding(data, SEARCH.query)).toEqual(['data.sqlite']);
  const database = connect(dataFileIn(data), 0);
  const rows = database
    .prepare(`SELECT hex(key) || ':' || hex(value) AS row FROM entries UNION ALL SELECT hex(key) || ':' FROM members`)
    .all();
  database.close();
  expect(rows.map(({ row }) => row.toLowerCase()).sort()).toEqual(entries.sort());

  const stub = lmdbIn(data);
  expect(stub.getBinary(Buffer.from('_store\0vformat')).toString()).toBe('2');
  await stub.close();
});

it('goes on after a crash before the stub is in place, or after', async () => {
  const data = folderWith({ 'data.sqlite.migrated': 'half a copy', 'stub.mdb': 'half a stub' }, oldFolder());
  expect(await exportOf(data)).toMatchObject(WHOLE);
  renameSync(dataFileIn(data), migratedFileIn(data));
  expect(await exportOf(data)).toMatchObject(WHOLE);
});

it('waits until no earlier release has the folder open', async () => {
  const data = oldFolder();
  const old = lmdbIn(data);
  old.getBinary(Buffer.from('any'));
  await new Promise((resume) => setTimeout(resume, 50));
  expect(await exportOf(data)).toMatchObject(refusal(`earlier release of docqac \\(process ${process.pid}\\)`));
  await old.close();
  expect(await exportOf(data)).toMatchObject(WHOLE);
});

it('refuses a folder with data in both files, or in neither', async () => {
  const data = oldFolder();
  await exportOf(data);
  const stub = readFileSync(lmdbFileIn(data));
  writeFileSync(lmdbFileIn(data), FIXTURE);
  expect(await exportOf(data)).toMatchObject(refusal(/holds data in both/));
  writeFileSync(lmdbFileIn(data), stub);
  rmSync(dataFileIn(data));
  expect(await exportOf(data)).toMatchObject(refusal(/data\.sqlite is cut short or damaged/));
});

it('names an old file that is cut short: at a page, inside one, or inside its header', async () => {
  const data = oldFolder();
  for (const size of [3 * 4096, 2 * 4096 + 100, 100, 0]) {
    truncateSync(lmdbFileIn(data), size);
    expect(await exportOf(data)).toMatchObject(refusal(/data\.mdb is cut short.*Restore it/));
    expect([statSync(lmdbFileIn(data)).size, existsSync(dataFileIn(data))]).toEqual([size, false]);
  }
});

it('takes a sound old file whose last pages are free and were never written', async () => {
  const data = oldFolder();
  const old = lmdbIn(data);
  await old.transaction(() => {
    old.putSync(Buffer.from('brief'), Buffer.alloc(2 ** 21));
    old.removeSync(Buffer.from('brief'));
  });
  const { lastPageNumber, pageSize } = old.getStats() as Record<string, number>;
  await old.close();
  expect(statSync(lmdbFileIn(data)).size).toBeLessThan((lastPageNumber + 1) * pageSize);
  expect(await exportOf(data)).toMatchObject(WHOLE);
});
