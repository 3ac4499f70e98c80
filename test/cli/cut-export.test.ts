import { join } from 'node:path';
import { Readable } from 'node:stream';
import { beforeAll, expect, it } from 'vitest';
import { readQueryRecords, readRecords } from '../../src/ingest/readers/records.js';
import { runCommand } from '../support/command.js';
import { folderWith, jsonl, numbered } from '../support/ingestion.js';
import { collectionWith, openLibrary } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

let whole = '';
let lines = [];

beforeAll(async () => {
  const data = scratchFolder();
  const collection = await collectionWith(await openLibrary({ data }), numbered(3), 'default');
  await collection.importQueries([{ query: 'valve owner', count: 4 }]);
  whole = (await runCommand(['export', '--data', data])).stdout;
  lines = whole.split(/(?<=\n)/);
});

async function faultsIn(text, read = readRecords) {
  const faults = [];
  for await (const { error } of read('backup.jsonl', Readable.from([Buffer.from(text)]))) {
    if (error) faults.push(error.message);
  }
  return faults;
}

function restore(text, ...command) {
  const file = join(folderWith({ 'backup.jsonl': text }), 'backup.jsonl');
  return runCommand([...command, file, '--data', scratchFolder()]);
}

it.each([readRecords, readQueryRecords])('is noticed wherever it is cut, by %o', async (read) => {
  for (let length = 1; length < whole.length - 1; length++) {
    expect(await faultsIn(whole.slice(0, length), read), `at ${length}`).not.toEqual([]);
  }
  for (const text of [whole, whole.trim(), whole + whole, whole.replaceAll('\n', '\r\n')]) {
    expect(await faultsIn(text, read)).toEqual([]);
  }
});

it('is noticed when any one line is missing, or a whole export follows a cut one', async () => {
  const texts = [...lines.map((_, n) => lines.toSpliced(n, 1).join('')), lines.slice(0, 2).join('') + whole];
  for (const text of texts) expect(await faultsIn(text)).toEqual([expect.stringContaining('not whole')]);
});

it('restores what a cut export holds, and fails', async () => {
  const cut = lines.slice(0, 3).join('');
  const failure = { status: 1, stderr: expect.stringContaining('cut off after 3 lines') };
  expect(await restore(cut, 'ingest', '--lexical-only')).toMatchObject({
    ...failure,
    stdout: 'Documents: 2 added, 1 failed.\n',
  });
  expect(await restore(cut, 'queries', 'import')).toMatchObject(failure);
});

it('restores an export of release 0.1.0, which has no closing line', async () => {
  const old = jsonl([
    { docqac: { format: 1, collection: { blocklist: [] } } },
    ...numbered(2).map((document) => ({ ...document, docqac: { format: 1 } })),
  ]);
  expect(await restore(old, 'ingest', '--lexical-only')).toMatchObject({ status: 0, stdout: 'Documents: 2 added.\n' });
});
