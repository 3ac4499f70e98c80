// Usage, after a build: npx tsx test/compatibility/make-fixtures.ts NAME
// Run it once for each stored format, before that format changes. Earlier fixtures stay as they are.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { scratchFolder } from '../../bench/harness.js';
import { SILENT } from '../../src/core/progress.js';
import { poll } from '../../src/infra/retry.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { submit } from '../../src/ingest/submit.js';
import { open } from '../../src/server/library.js';
import { openQueue, openStore } from '../../src/store/open.js';
import { startWorker } from '../../src/worker/worker.js';
import { RedisServer } from '../support/programs/redis-server.js';
import { BLOCKED, DESCRIBED, PENDING, PUBLISHED, RULES, SEARCH } from './contents.js';

/** Leaves one document in each state, a search log, a blocklist and rules. */
async function fill(given) {
  const settings = resolveSettings({ ...given, concurrency: 1 });
  const deployment = { store: await openStore(settings, SILENT), queue: await openQueue(settings) };
  const worker = await startWorker({ ...deployment, settings, reporter: SILENT });
  const docqac = await open({ ...given, concurrency: 1 });
  const collection = docqac.collection();
  await collection.put(PUBLISHED);
  await collection.put(DESCRIBED);
  await collection.setRules(RULES);
  await collection.put({ id: 'empty.txt', bytes: new Uint8Array() }).catch(() => {});
  for (const user of ['ann', 'bob', 'cy']) await collection.logSearch({ ...SEARCH, user });
  await collection.blocklist({ add: [BLOCKED] });
  const { documents } = deployment.store.collection('default');
  await poll(async () => ((await documents.tally()).untidy === 0 ? true : undefined));
  await Promise.all([docqac.close(), worker.stop()]);
  await submit(deployment, 'default', { id: PENDING.id, document: PENDING });
  await deployment.queue.close();
  await deployment.store.close();
}

const fixtures = join('test/compatibility/fixtures', process.argv[2]);
const keep = (folder, name) => writeFileSync(join(fixtures, `${name}.gz`), gzipSync(readFileSync(join(folder, name))));
mkdirSync(fixtures);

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
