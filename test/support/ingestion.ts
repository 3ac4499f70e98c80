import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, vi } from 'vitest';
import { readCatalog } from '../../src/store/catalog.js';
import { openSegment } from '../../src/store/segments.js';
import { startCommand } from './command.js';
import { scratchFolder } from './scratch.js';

export const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 20 });

/** Writes files, given by their paths, into a folder. */
export function folderWith(files, folder = scratchFolder()) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export const jsonl = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

export const about = (topic) => `The ${topic} is described here. Every ${topic} has an owner, who checks the ${topic}.`;

/** Short documents, each with a topic of its own. */
export const numbered = (count) =>
  Array.from({ length: count }, (_, n) => ({ id: `d${n}`, text: about(`gadget${n} valve`) }));

let files = 0;

export function fileOf(records, folder = scratchFolder()) {
  const name = `records-${files++}.jsonl`;
  return join(folderWith({ [name]: jsonl(records) }, folder), name);
}

export async function entriesOf({ documents }) {
  return (await documents.list({ limit: 100_000 })).entries;
}

/**
 * The documents that the collection index holds and has not deleted, in the order of their ids. A worker may merge a
 * segment away at any moment, so the read then starts again, as the library's do. A listed segment must be readable.
 */
export async function indexedRows(collection) {
  const rows = [];
  for (const { id, deleted } of (await readCatalog(collection)).segments) {
    try {
      rows.push(...(await openSegment(collection, id).documents()).rows().filter((_, n) => !deleted.includes(n)));
    } catch (error) {
      if ((await readCatalog(collection)).segments.some((listed) => listed.id === id)) throw error;
      return indexedRows(collection);
    }
  }
  return rows.sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** Each document's state and blob hashes, and its place in the index: equal wherever the same input has been indexed. */
export async function contentsOf(collection) {
  const documents = (await entriesOf(collection)).map(({ id, state, manifest }) => ({ id, state, ...manifest?.blobs }));
  return { documents, indexed: (await indexedRows(collection)).map(({ id, length }) => ({ id, length })) };
}

export async function indexedVersions(collection) {
  return (await indexedRows(collection)).map(({ id, generation }) => `${id} ${generation}`).sort();
}

export async function publishedVersions(collection) {
  return (await entriesOf(collection))
    .flatMap(({ id, manifest }) => (manifest ? `${id} ${manifest.generation}` : []))
    .sort();
}

export function childrenOf(pid) {
  const table = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' }).trim().split('\n');
  const processes = table.map((row) => row.trim().split(/\s+/));
  return processes
    .filter((row) => Number(row[1]) === pid && row.at(-1).endsWith('.child.js'))
    .map(([id]) => Number(id));
}

const running = [];
afterEach(async () => {
  for (const command of running.splice(0)) await kill(command);
});

/** A command that is killed when the test ends, if it still runs. */
export function background(args, options) {
  running.push(startCommand(args, options));
  return running.at(-1);
}

export function kill({ child, finished }) {
  child.kill('SIGKILL');
  return finished;
}
