import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, vi } from 'vitest';
import { COLLECTION_INDEX, encodePostings } from '../../src/index/collection-index.js';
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

/** Each document's state and blob hashes, and the rows: equal wherever the same input has been indexed. */
export async function contentsOf(collection) {
  const documents = (await entriesOf(collection)).map(({ id, state, manifest }) => ({ id, state, ...manifest?.blobs }));
  return { documents, rows: await collection.orderedSet(COLLECTION_INDEX).scan({ limit: 1e7 }) };
}

export async function rowsDueIn(collection) {
  return (await entriesOf(collection)).flatMap(({ id, manifest }) => encodePostings(id, manifest?.topics ?? [])).sort();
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
