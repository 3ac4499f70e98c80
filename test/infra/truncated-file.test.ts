import { statSync, truncateSync } from 'node:fs';
import { expect, it } from 'vitest';
import { dataFileIn, extentOf, openDatabase } from '../../src/infra/lmdb/database.js';
import { runCommand } from '../support/command.js';
import { scratchFolder } from '../support/scratch.js';

async function folderOfLease() {
  const data = scratchFolder();
  await runCommand(['ingest', 'samples/lease.md', '--lexical-only', '--data', data]);
  return data;
}

const suggestIn = (data) =>
  runCommand(['suggest', 'sec', '--document', 'lease.md', '--mode', 'instant', '--data', data]);

it('names a data file that is cut short: at a page, inside one, or inside its header', async () => {
  const data = await folderOfLease();
  for (const size of [3 * 4096, 2 * 4096 + 100, 100]) {
    truncateSync(dataFileIn(data), size);
    expect(await suggestIn(data)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/data\.mdb is cut short.*Restore it/),
    });
    expect(statSync(dataFileIn(data)).size).toBe(size);
  }
});

it('opens a sound file whose last pages are free and were never written', async () => {
  const data = await folderOfLease();
  const database = openDatabase(data);
  await database.transaction(() => {
    database.putSync(Buffer.from('brief'), Buffer.alloc(2 ** 21));
    database.removeSync(Buffer.from('brief'));
  });
  const { size, end } = extentOf(database, data);
  await database.close();
  expect(size).toBeLessThan(end);
  expect(await suggestIn(data)).toMatchObject({ status: 0, stdout: expect.stringMatching(/security deposit/i) });
  expect(statSync(dataFileIn(data)).size).toBe(end);
});
