// Usage, after a build: npx tsx test/compatibility/make-fixtures.ts
// Run it once for each release that changes a stored format. The fixtures of earlier releases stay as they are.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { scratchFolder } from '../../bench/harness.js';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { submit } from '../../src/ingest/submit.js';
import { open } from '../../src/server/library.js';
import { openQueue, openStore } from '../../src/store/open.js';
import { startWorker } from '../../src/worker/worker.js';
import { RedisServer } from '../support/programs/redis-server.js';
import { BLOCKED, PENDING, PUBLISHED, SEARCH } from './contents.js';

/** Leaves one document in each state, a search log and a blocklist. */
async function fill(given) {
  const settings = resolveSettings({ ...given, concurrency: 1 });
  const deployment = { store: await openStore(settings, SILENT), queue: await openQueue(settings) };
  const worker = await startWorker({ ...deployment, settings, reporter: SILENT });
  const docqac = await open({ ...given, concurrency: 1 });
  const collection = docqac.collection();
  await collection.put(PUBLISHED);
  await collection.put({ id: 'empty.txt', bytes: new Uint8Array() }).catch(() => {});
  for (const user of ['ann', 'bob', 'cy']) await collection.logSearch({ ...SEARCH, user });
  await collection.blocklist({ add: [BLOCKED] });
  await Promise.all([docqac.close(), worker.stop()]);
  await submit(deployment, 'default', { id: PENDING.id, document: PENDING });
  await deployment.queue.close();
  await deployment.store.close();
}

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const fixtures = join('test/compatibility/fixtures', version);
const keep = (folder, name) => writeFileSync(join(fixtures, `${name}.gz`), gzipSync(readFileSync(join(folder, name))));
mkdirSync(fixtures, { recursive: true });

const data = scratchFolder();
await fill({ data });
keep(data, 'data.sqlite');

// A Redis loads the dumps of its own version and older ones, so make this with the oldest that the tests run on.
const redis = await RedisServer.start(scratchFolder());
try {
  await fill({ redis: redis.url });
  await redis.call('save');
  keep(redis.folder, 'dump.rdb');
} finally {
  await redis.kill();
}
