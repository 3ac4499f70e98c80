// Usage: npx tsx bench/storage.ts PAGES.jsonl [disk] [redis]
// Ingests the pages with --lexical-only, and reports the room that they take and the time to open one. Needs redis-server and a build.
import { execFile, spawn } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { BlobName } from '../src/core/manifest.js';
import { SILENT } from '../src/core/progress.js';
import type { CollectionStore } from '../src/core/store.js';
import { Bm25 } from '../src/index/bm25.js';
import { decodeOutline } from '../src/index/chunks.js';
import { decodeContent } from '../src/index/content.js';
import { PositionalIndex } from '../src/index/positional-index.js';
import { Trie } from '../src/index/trie.js';
import { parseInfo } from '../src/infra/redis/server-info.js';
import { poll } from '../src/infra/retry.js';
import { resolveSettings } from '../src/infra/settings/settings.js';
import { isMergeJobDue } from '../src/ingest/collection-index/merge.js';
import { readCatalog } from '../src/store/catalog.js';
import { openStore } from '../src/store/open.js';
import { RedisServer } from '../test/support/programs/redis-server.js';
import { CLI, figure, median, scratchFolder, timed } from './harness.js';

const MOST_READ = 1000;
const READ_ROUNDS = 7;

const [pages, ...chosen] = process.argv.slice(2);
const docqac = (...args: string[]) => promisify(execFile)(process.execPath, [CLI, ...args]);

function bytesIn(folder: string): number {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => statSync(join(folder, path)));
  return files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0);
}

async function report(
  given: Record<string, string>,
  measure: (collection: CollectionStore) => Promise<Record<string, number>>,
): Promise<void> {
  const store = await openStore(resolveSettings(given), SILENT);
  const collection = store.collection('default');
  const sizes = Object.entries(await measure(collection));
  const { stored } = await collection.documents.tally();
  const rows = sizes.map(([what, bytes]) => ({
    what,
    MB: +(bytes / 1e6).toFixed(1),
    each: Math.round(bytes / stored),
  }));
  console.log(`${stored} documents`);
  console.table(rows);
  await store.close();
}

/** Opens each document with nothing cached, as a search does for a hit and as a first keystroke does. */
async function timeReads(collection: CollectionStore): Promise<void> {
  const { entries } = await collection.documents.list({ limit: MOST_READ });
  const reads = {
    'a hit': async (blob: (name: BlobName) => Promise<Uint8Array>) => [
      decodeContent(await blob('content')),
      new PositionalIndex(await blob('concordance')),
      decodeOutline(await blob('chunks')),
      new Bm25(await blob('bm25')),
    ],
    'a keystroke': async (blob: (name: BlobName) => Promise<Uint8Array>) => [
      new Trie(await blob('trie')).topByLaterWord('a', 10),
      new PositionalIndex(await blob('concordance')),
    ],
  };
  for (const [name, read] of Object.entries(reads)) {
    const rounds: number[] = [];
    while (rounds.length < READ_ROUNDS) {
      const ms = await timed(async () => {
        for (const { id, manifest } of entries)
          await read(async (blob) => (manifest && (await collection.documents.blob(id, manifest, blob))) as Uint8Array);
      });
      rounds.push((1000 * ms) / entries.length);
    }
    console.log(`Opening a document for ${name}: ${figure(median(rounds))} µs.`);
  }
}

async function disk(): Promise<void> {
  const data = scratchFolder();
  const ingestMs = await timed(() => docqac('ingest', pages, '--lexical-only', '--data', data));
  console.log(`The command took ${figure(ingestMs / 1000)} s.`);
  const afterIngest = bytesIn(data);
  await docqac('purge', '--data', data);
  const afterPurge = bytesIn(data);
  await report({ data }, async (collection) => {
    const { documents } = collection;
    const sizes: Record<string, number> = { records: 0 };
    for await (const entries of documents.entries()) {
      for (const entry of entries) {
        sizes.records += JSON.stringify(entry).length;
        for (const name of Object.keys(entry.manifest?.blobs ?? {}) as BlobName[]) {
          sizes[name] = (sizes[name] ?? 0) + ((await documents.packed(entry.id, name))?.length ?? 0);
        }
      }
    }
    await timeReads(collection);
    const index = (await readCatalog(collection)).segments.reduce((sum, { bytes }) => sum + bytes, 0);
    return {
      ...sizes,
      'collection index': index,
      'folder after ingest': afterIngest,
      'folder after purge': afterPurge,
    };
  });
}

async function redis(): Promise<void> {
  const server = await RedisServer.start(scratchFolder());
  const blobs = scratchFolder();
  const flags = ['--redis', server.url, '--blobs', blobs];
  const worker = spawn(process.execPath, [CLI, 'worker', '--blob-grace-seconds', '0', ...flags], { stdio: 'ignore' });
  try {
    await docqac('ingest', pages, '--lexical-only', ...flags);
    await report({ redis: server.url }, async (collection) => {
      await poll(async () => ((await isMergeJobDue(collection)) ? undefined : true));
      await docqac('purge', '--blob-grace-seconds', '0', ...flags);
      let keys = 0;
      for (const key of (await server.call('keys', 'docqac:{default/*')) as string[]) {
        keys += Number(await server.call('memory', 'usage', key, 'samples', 0));
      }
      const all = Number(parseInfo((await server.call('info', 'memory')) as string).used_memory);
      return { "the collection's keys in Redis": keys, 'all of Redis': all, 'folder of blobs': bytesIn(blobs) };
    });
  } finally {
    worker.kill();
    await server.kill();
  }
}

for (const part of [disk, redis]) if (chosen.length === 0 || chosen.includes(part.name)) await part();
