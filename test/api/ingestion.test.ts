import { renameSync, rmSync, symlinkSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { LIMITS } from '../../src/core/limits.js';
import type { Collection, Docqac } from '../../src/server/library.js';
import { about, folderWith, jsonl, numbered } from '../support/ingestion.js';
import { openLibrary } from '../support/library.js';

let docqac: Docqac;
let collection: Collection;
let serial = 0;
const notices = [];
beforeAll(async () => {
  docqac = await openLibrary({ reporter: { progress() {}, notice: (message) => notices.push(message) } });
});
beforeEach(() => {
  collection = docqac.collection(`c${serial++}`);
});

const ingest = (paths, options) => collection.ingest([paths].flat(), { lexicalOnly: true, ...options });
const ids = async () => (await collection.list({ size: 500 })).documents.map(({ id }) => id);
const textOf = async (id) => (await collection.get(id)).text;
const messagesOf = ({ failures }) => failures.map(({ error }) => error.message).join('\n');
const files = (count) => Object.fromEntries(numbered(count).map(({ id, text }) => [`${id}.txt`, text]));

/** Gives a file new content of the same size at a fixed time, so that only opening it would show the change. */
function disguise(path, content) {
  writeFileSync(path, content);
  utimesSync(path, 1e9, 1e9);
}

describe('a folder', () => {
  it('gives ids by path, counts other types, obeys --exclude, and goes on past a bad file', async () => {
    const folder = folderWith({
      'a.md': about('pump'),
      'deep/b c.txt': about('valve'),
      'drafts/c.txt': about('draft'),
      'empty.txt': '',
      'logo.png': 'x',
      'package.json': '{"name": "x"}',
    });
    const report = await ingest(folder, { exclude: ['drafts'] });
    expect(report).toMatchObject({
      created: 2,
      failed: 1,
      skipped: { png: 1, json: 1 },
      failures: [{ id: 'empty.txt' }],
    });
    expect(await ids()).toEqual(['a.md', 'deep/b c.txt', 'empty.txt']);
  });

  it('has a file opened again only when its size or time has changed', async () => {
    const folder = folderWith({});
    const path = join(folder, 'a.txt');
    disguise(path, about('pump'));
    await ingest(folder);
    disguise(path, about('pipe'));
    expect(await ingest(folder)).toMatchObject({ unchanged: 1, updated: 0 });
    utimesSync(path, 2e9, 2e9);
    expect(await ingest(folder)).toMatchObject({ updated: 1 });
    utimesSync(path, 3e9, 3e9);
    expect(await ingest(folder)).toMatchObject({ unchanged: 1 });
    expect(await textOf('a.txt')).toContain('pipe');
  });

  it('is embedded by a later run without --lexical-only', async () => {
    const folder = folderWith({ 'a.txt': about('pump'), 'b.jsonl': jsonl(numbered(1)) });
    await ingest(folder);
    expect(await ingest(folder, { lexicalOnly: false, wait: false })).toMatchObject({ unchanged: 2 });
    expect((await collection.list()).documents.map(({ state }) => state)).toEqual(['suggestible', 'suggestible']);
    await ingest(folder, { lexicalOnly: false });
    expect((await collection.list()).documents.map(({ state }) => state)).toEqual(['ready', 'ready']);
  });

  it('reports a broken file every night, until it is mended', async () => {
    const folder = folderWith({ 'a.pdf': '%PDF-1.7 and no more', 'huge.txt': '' });
    truncateSync(join(folder, 'huge.txt'), LIMITS.fileBytes + 1);
    const first = await ingest(folder);
    expect(first).toMatchObject({ created: 0, failed: 2 });
    expect(messagesOf(first)).toContain('larger than the limit of 256 MB');
    expect(await ingest(folder)).toEqual(first);
    folderWith({ 'huge.txt': about('pump') }, folder);
    expect(await ingest(folder)).toMatchObject({ updated: 1, failed: 1 });
  });
});

describe('the same id from two sources', () => {
  it('is an error, which --id-prefix or --force resolves', async () => {
    const [first, second] = [folderWith({ 'a.txt': about('pump') }), folderWith({ 'a.txt': about('valve') })];
    await ingest(first);
    for (const path of [second, join(second, 'a.txt')]) {
      expect(messagesOf(await ingest(path))).toMatch(/came from .*a\.txt.*--id-prefix/);
    }
    expect(await textOf('a.txt')).toContain('pump');
    expect(await ingest(second, { idPrefix: 'second/' })).toMatchObject({ created: 1 });
    expect(await ingest(second, { force: true })).toMatchObject({ updated: 1 });
    expect(await textOf('a.txt')).toContain('valve');
  });

  it('keeps the first within one run, and minds neither equal records nor a path named twice', async () => {
    const [a, b] = numbered(2);
    const folder = folderWith({ 'a.jsonl': jsonl([a, b, b, { ...a, text: 'Other.' }]), 'a.txt': about('pump') });
    const other = folderWith({ 'a.txt': about('valve') });
    const report = await ingest([folder, join(folder, 'a.txt'), other]);
    expect(report).toMatchObject({ created: 3, failures: [{ line: 4 }, { path: join(other, 'a.txt') }] });
    expect([await textOf(a.id), await textOf('a.txt')]).toEqual([a.text, about('pump')]);
  });

  it('is noticed when the file that had it first is not opened', async () => {
    const [a] = numbered(1);
    const folder = folderWith({ 'a.jsonl': jsonl([a]) });
    await ingest(folder);
    folderWith({ 'b.jsonl': jsonl([{ ...a, text: 'Other.' }]) }, folder);
    expect(await ingest(folder)).toMatchObject({ unchanged: 1, failed: 1 });
    expect(await textOf(a.id)).toBe(a.text);
  });

  it('is no error for one folder under two names', async () => {
    const folder = folderWith({ 'a.txt': about('pump') });
    const link = join(folderWith({}), 'link');
    symlinkSync(folder, link);
    await ingest(folder);
    expect(await ingest(folderWith({ 'a.txt': about('valve') }, link))).toMatchObject({ updated: 1, failed: 0 });
  });

  it("lets an export update its neighbour's records, and says so, but not another folder's", async () => {
    const edit = (text) => jsonl([{ id: 'a', text }]);
    const folder = folderWith({
      'monday.jsonl': edit('One.'),
      'tuesday.jsonl': edit('Two.'),
      'else/a.jsonl': edit('No.'),
    });
    await ingest(join(folder, 'monday.jsonl'));
    expect(await ingest(join(folder, 'tuesday.jsonl'))).toMatchObject({ updated: 1 });
    expect(notices.at(-1)).toMatch(/tuesday.jsonl replaces documents that came from .*monday.jsonl/);
    expect(await ingest(join(folder, 'else/a.jsonl'))).toMatchObject({ failed: 1 });
  });

  it("keeps an edit made through the API from the folder's next run and from its prune", async () => {
    const folder = folderWith({ 'a.txt': about('pump') });
    await ingest(folder);
    await collection.put({ id: 'a.txt', text: 'Corrected.' }, { lexicalOnly: true });
    expect(messagesOf(await ingest(folder))).toContain('was written through the API');
    rmSync(join(folder, 'a.txt'));
    expect(await ingest(folder, { prune: true, force: true })).toMatchObject({ pruned: 0 });
    expect(await textOf('a.txt')).toBe('Corrected.');
  });
});

describe('a file of records', () => {
  it('has each bad line named, and takes its own field names', async () => {
    const folder = folderWith({ 'a.jsonl': '{"key": 1, "body": "A pump."}\nnot json\n{"key": 2}\n' });
    const report = await ingest(folder, { fields: { id: 'key', text: 'body' } });
    expect(report).toMatchObject({ created: 1, failures: [{ line: 2 }, { line: 3 }] });
  });

  it('is not opened again, unless one of its documents has gone', async () => {
    const path = join(folderWith({}), 'a.jsonl');
    disguise(path, jsonl(numbered(3)));
    await ingest(path, { prune: true });
    disguise(path, jsonl(numbered(3)).replaceAll('valve', 'VALVE'));
    expect(await ingest(path, { prune: true })).toMatchObject({ unchanged: 3, pruned: 0 });
    await collection.delete('d1');
    expect(await ingest(path, { prune: true })).toMatchObject({ created: 1, updated: 2 });
  });
});

describe('--prune', () => {
  it('removes only what has left the named folder', async () => {
    const folder = folderWith(files(10));
    await ingest([folder, folderWith({ 'other.txt': about('pump') })]);
    await ingest(join(folder, 'd0.txt'));
    for (const name of ['d0.txt', 'd1.txt']) rmSync(join(folder, name));
    expect(await ingest(folder)).toMatchObject({ pruned: 0 });
    expect(await ingest(folder, { prune: true, exclude: ['d2.txt'] })).toMatchObject({ pruned: 2, failed: 0 });
    expect(await ids()).toEqual([...Object.keys(files(10)).slice(2), 'other.txt']);
  });

  it('removes more than a fifth only with --force', async () => {
    const folder = folderWith(files(10));
    await ingest(folder);
    for (const name of Object.keys(files(3))) rmSync(join(folder, name));
    expect(messagesOf(await ingest(folder, { prune: true }))).toMatch(/3 of its 10 documents.*--force/);
    expect(await ids()).toHaveLength(10);
    expect(await ingest(folder, { prune: true, force: true })).toMatchObject({ pruned: 3 });
  });

  it('removes nothing after a walk with an error, even with --force', async () => {
    const folder = folderWith(files(10));
    await ingest(folder);
    rmSync(join(folder, 'd0.txt'));
    symlinkSync(join(folder, 'unmounted'), join(folder, 'share'));
    expect(messagesOf(await ingest(folder, { prune: true, force: true }))).toContain('Nothing was pruned');
    renameSync(folder, join(folderWith({}), 'moved'));
    expect(messagesOf(await ingest(folder, { prune: true, force: true }))).toContain('Nothing was pruned');
    expect(await ids()).toHaveLength(10);
  });

  it('removes the records that left a file, but not while it has a bad line', async () => {
    const records = numbered(10);
    const folder = folderWith({ 'a.jsonl': jsonl(records), 'b.jsonl': jsonl([{ id: 'b', text: 'A pump.' }]) });
    await ingest(folder);
    folderWith({ 'a.jsonl': `${jsonl(records.slice(1))}{"id": "d0", "te\n` }, folder);
    expect(await ingest(folder, { prune: true })).toMatchObject({ pruned: 0, failed: 1 });
    await ingest(folderWith({ 'a.jsonl': jsonl(records.slice(1)) }, folder));
    rmSync(join(folder, 'b.jsonl'));
    expect(await ingest(folder, { prune: true })).toMatchObject({ pruned: 2, failed: 0 });
    expect(await ids()).toEqual(records.slice(1).map(({ id }) => id));
  });
});
