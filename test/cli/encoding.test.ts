import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, it } from 'vitest';
import { runCommand } from '../support/command.js';
import { folderWith } from '../support/ingestion.js';
import { openLibrary } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

const TEXT = 'Le dépôt de garantie est payé à la signature.';
const DAMAGED = Buffer.concat([Buffer.from(TEXT), Buffer.of(0x92)]);
const dos = (text) => iconv.encode(text, 'cp850');

const ingest = (path, data, ...flags) => runCommand(['ingest', path, '--data', data, '--lexical-only', ...flags]);
async function exported(data) {
  const { stdout } = await runCommand(['export', '--data', data]);
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}
const textsIn = async (data) => (await exported(data)).flatMap(({ text }) => text ?? []);

it('reads an unchanged folder again in the encoding that is named, and leaves its UTF-8 alone', async () => {
  const data = scratchFolder();
  const folder = folderWith({ 'a.txt': dos(TEXT), 'b.csv': dos(`id,text\nb,${TEXT}\n`), 'c.md': `**${TEXT}**` });
  await ingest(folder, data);
  expect(await ingest(folder, data, '--encoding', 'cp850')).toMatchObject({ status: 0 });
  expect(await textsIn(data)).toEqual([TEXT, TEXT, TEXT]);
});

it('names the flag that reads an ambiguous file', async () => {
  const [data, folder] = [scratchFolder(), folderWith({ 'a.txt': DAMAGED })];
  expect(await ingest(folder, data)).toMatchObject({ status: 1, stderr: expect.stringContaining('--encoding') });
  expect(await ingest(folder, data, '--encoding', 'utf-8')).toMatchObject({ status: 0 });
  expect(await textsIn(data)).toEqual([TEXT]);
});

it('refuses an unknown encoding', async () => {
  const result = await ingest(folderWith({ 'a.txt': TEXT }), scratchFolder(), '--encoding', 'klingon');
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('"klingon" is unknown') });
});

it('imports a query log in the encoding that is named', async () => {
  const [data, folder] = [scratchFolder(), folderWith({ 'a.txt': TEXT, 'log.csv': dos('query\ndépôt\n') })];
  await ingest(join(folder, 'a.txt'), data);
  await runCommand(['queries', 'import', join(folder, 'log.csv'), '--data', data, '--encoding', 'cp850']);
  expect((await exported(data)).flatMap(({ query }) => query ?? [])).toEqual(['dépôt']);
});

it("follows a request's charset", async () => {
  const server = await (await openLibrary({ model: scratchFolder(), embedder: scratchFolder() })).serve();
  const send = async (method, path, body?, type = 'text/plain') =>
    (await fetch(`${server.url}/v1/default/${path}`, { method, body, headers: { 'content-type': type } })).text();
  try {
    const record = dos(JSON.stringify({ id: 'b', text: TEXT }));
    await send('PUT', 'documents/a?wait=true', dos(TEXT), 'text/plain; charset=cp850');
    await send('POST', 'bulk?wait=true&lexicalOnly=true', record, 'application/x-ndjson; charset=cp850');
    for (const id of ['a', 'b']) expect(JSON.parse(await send('GET', `documents/${id}`)).text).toBe(TEXT);
    expect(await send('POST', 'bulk', DAMAGED, 'application/x-ndjson')).toContain('charset of Content-Type');
  } finally {
    await server.close();
  }
});
