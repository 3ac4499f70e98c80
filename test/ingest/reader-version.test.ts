import { rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, it, vi } from 'vitest';
import { readerVersionOf } from '../../src/ingest/readers/version.js';
import { openLibrary } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

vi.mock('../../src/ingest/readers/version.js', { spy: true });

const docqac = await openLibrary();
const options = { lexicalOnly: true };
const PAGE = '<p>Le dépôt de garantie is held by the landlord.</p>';
let collections = 0;

/** A collection of one file, stored as if by a reader of that version. */
async function ingestedBy(reader, contents: string | Buffer = PAGE, more = {}) {
  const path = join(scratchFolder(), 'a.html');
  writeFileSync(path, contents);
  const collection = docqac.collection(`files-${collections++}`);
  vi.mocked(readerVersionOf).mockReturnValue(reader);
  await collection.ingest([path], { ...options, ...more });
  vi.mocked(readerVersionOf).mockReset();
  return { collection, path };
}

it.each(['html-0', undefined])('ingest reads again, once, an untouched file whose reader was %s', async (reader) => {
  const { collection, path } = await ingestedBy(reader);
  expect(await collection.ingest([path], options)).toMatchObject({ updated: 1, unchanged: 0 });
  expect(await collection.ingest([path], options)).toMatchObject({ updated: 0, unchanged: 1 });
});

it('reindex reads it again, once, in the encoding that was named for it', async () => {
  const { collection, path } = await ingestedBy('html-0', iconv.encode(PAGE, 'cp850'), { encoding: 'cp850' });
  expect(await collection.reindex()).toMatchObject({ reindexed: 1, failed: 0 });
  expect((await collection.get('a.html')).text).toContain('dépôt');
  expect(await collection.reindex()).toMatchObject({ reindexed: 0 });
  expect(await collection.ingest([path], options)).toMatchObject({ unchanged: 1 });
});

it.each([
  ['gone', (path) => rmSync(path)],
  ['another file', (path) => writeFileSync(path, '<p>Something else</p>')],
])('reindex keeps the stored text where the file is %s', async (_, change) => {
  const { collection, path } = await ingestedBy('html-0');
  change(path);
  expect(await collection.reindex()).toMatchObject({ reindexed: 0, failed: 0 });
  expect((await collection.get('a.html')).text).toContain('dépôt');
});

it('reindex stores no file that only a line of an export names', async () => {
  const { collection, path } = await ingestedBy(readerVersionOf('a.html'));
  const { size, mtimeMs: modifiedMs } = statSync(path);
  const origin = { kind: 'file', root: path, path, size, modifiedMs };
  const lines = join(scratchFolder(), 'export.jsonl');
  writeFileSync(lines, JSON.stringify({ id: 'b', text: 'Restored', docqac: { origin } }));
  await collection.ingest([lines], options);
  expect(await collection.reindex()).toMatchObject({ reindexed: 0 });
  expect((await collection.get('b')).text).toBe('Restored');
});
