import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { afterEach, describe, expect, it } from 'vitest';
import { SqliteBackend } from '../../src/infra/embedded/sqlite-backend.js';
import { open } from '../../src/server/library.js';
import { Partitions } from '../../src/store/partitions.js';
import { blobKey, recordKey } from '../../src/store/records.js';
import { runCommand } from '../support/command.js';
import { openDeployment } from '../support/deployments.js';
import { about, background, childrenOf, contentsOf, eventually, fileOf, kill, numbered } from '../support/ingestion.js';
import { offered } from '../support/library.js';
import { describeUnlessMissing } from '../support/needs.js';
import { freePort, missingRedis, startRedis, tlsConfig } from '../support/redis.js';
import { scratchFolder } from '../support/scratch.js';

const DOCUMENTS = numbered(300);
const ONE = ['--concurrency', '1'];

const opened = [];
afterEach(() => Promise.all(opened.splice(0).map(({ close }) => close())));

async function watch(given) {
  opened.push(await openDeployment(given));
  return opened.at(-1).store.collection('default');
}

/** Waits until a stage has been published for more documents than so far. */
async function progress({ documents }, counter) {
  const before = (await eventually(() => documents.tally()))[counter];
  await eventually(async () => expect((await documents.tally())[counter]).toBeGreaterThan(before));
}

let undisturbed: Promise<{ data: string; contents: object }>;

/** The same documents, ingested with no fault. */
function reference() {
  undisturbed ??= (async () => {
    const data = scratchFolder();
    await runCommand(['ingest', fileOf(DOCUMENTS), '--data', data, ...ONE]);
    return { data, contents: await contentsOf(await watch({ data })) };
  })();
  return undisturbed;
}

function isAlive(pid) {
  try {
    // A killed orphan may linger as a zombie where nothing reaps it.
    return (
      process.kill(pid, 0) &&
      !/\) Z /.test(process.platform === 'linux' ? readFileSync(`/proc/${pid}/stat`, 'utf8') : '')
    );
  } catch {
    return false;
  }
}

describe('an embedded ingest', () => {
  it('resumes after kill -9 in each stage, leaves no process behind, and gives the same result', async () => {
    const data = scratchFolder();
    const command = ['ingest', fileOf(DOCUMENTS), '--data', data, ...ONE];
    const collection = await watch({ data });
    for (const counter of ['stored', 'indexed', 'embedded', 'embedded']) {
      const ingest = background(command);
      await progress(collection, counter);
      const children = childrenOf(ingest.child.pid);
      await kill(ingest);
      await eventually(() => expect(children.filter(isAlive)).toEqual([]));
    }
    expect((await runCommand(command)).status).toBe(0);
    expect(await contentsOf(collection)).toEqual((await reference()).contents);
  });

  it('shares its folder with a second one', async () => {
    const data = scratchFolder();
    const folder = scratchFolder();
    const halves = [DOCUMENTS.slice(0, 200), DOCUMENTS.slice(100)].map((half) => fileOf(half, folder));
    const runs = await Promise.all(halves.map((path) => runCommand(['ingest', path, '--data', data, ...ONE])));
    expect(runs.map(({ status }) => status)).toEqual([0, 0]);
    expect(await contentsOf(await watch({ data }))).toEqual((await reference()).contents);
  });

  it('says what to do without an embedder, stays searchable, and is completed by the next run', async () => {
    const data = scratchFolder();
    const command = ['ingest', fileOf(numbered(3)), '--data', data, ...ONE];
    const offline = await runCommand([...command, '--models', scratchFolder()], { env: { HF_HUB_OFFLINE: '1' } });
    expect(offline.status).toBe(1);
    expect(offline.stderr).toMatch(/3 documents can be searched, but could not be embedded.*models pull/s);
    expect((await runCommand(['suggest', 'gad', '--mode', 'instant', '--data', data])).stdout).toContain('gadget1');
    expect((await runCommand(command)).status).toBe(0);
    expect(await (await watch({ data })).documents.counts()).toMatchObject({ ready: 3 });
  });
});

describe('stored data', () => {
  async function ingested() {
    const data = scratchFolder();
    const path = fileOf([{ id: 'a', text: about('pressure valve') }]);
    const ingest = () => runCommand(['ingest', path, '--lexical-only', '--data', data]);
    await ingest();
    const backend = await SqliteBackend.open(data);
    opened.push({ close: () => backend.close() });
    const shard = new Partitions(backend, 'default').shardOf('a');
    const change = async (key, edit, where = shard) => {
      const value = edit(Buffer.from(await backend.get(where, key)));
      await backend.commit(where, { set: [[key, value]] });
      return async () => expect(Buffer.from(await backend.get(where, key))).toEqual(value);
    };
    const suggest = () => runCommand(['suggest', 'pres', '--document', 'a', '--mode', 'instant', '--data', data]);
    return { data, ingest, change, suggest };
  }
  const damage = (bytes) => bytes.fill(0x55, 20, 30);

  it('is rebuilt from the text when a blob is damaged', async () => {
    const { change, suggest } = await ingested();
    const { stdout } = await suggest();
    await change(blobKey('a', 'trie'), damage);
    expect(await suggest()).toMatchObject({ status: 0, stdout });
    expect(stdout).toContain('pressure valve');
  });

  it.each(['stays open', 'closes'])('fails a keystroke, and is rebuilt by a library that then %s', async (next) => {
    const { data, change } = await ingested();
    await change(blobKey('a', 'trie'), damage);
    let docqac = await open({ data, concurrency: 1 });
    opened.push({ close: () => docqac.close() });
    const keystroke = () => offered(docqac.collection(), 'pres', 'a');
    await expect(keystroke()).rejects.toMatchObject({
      code: 'damaged_data',
      message: expect.stringMatching(/try again shortly/),
    });
    if (next === 'closes') docqac = await docqac.close().then(() => open({ data }));
    expect(await (next === 'closes' ? keystroke() : eventually(keystroke))).toContain('pressure valve');
  });

  it('is listed as failed when the text is damaged too, and the next ingest mends it', async () => {
    const { data, ingest, change, suggest } = await ingested();
    for (const name of ['trie', 'content']) await change(blobKey('a', name), damage);
    expect((await suggest()).status).toBe(2);
    expect((await runCommand(['status', '--data', data])).stdout).toMatch(/a: The stored content is damaged. Ingest/);
    expect((await ingest()).status).toBe(0);
    expect((await suggest()).stdout).toContain('pressure valve');
  });

  it('is refused by name and left untouched in a newer format', async () => {
    const { data, ingest, change, suggest } = await ingested();
    const refusal = { stderr: expect.stringMatching(/format 9, newer.*Upgrade docqac/) };
    const checks = [await change(blobKey('a', 'trie'), (bytes) => bytes.fill(9, 2, 3))];
    expect(await suggest()).toMatchObject({ status: 2, ...refusal });
    checks.push(await change(recordKey('a'), (bytes) => bytes.fill('9', 1, 2)));
    expect(await runCommand(['delete', 'a', '--data', data])).toMatchObject({ status: 2, ...refusal });
    checks.push(await change('format', () => Buffer.from('9'), '_store'));
    // Read by another process, since closing a file here would drop SQLite's locks.
    const files = () => execFileSync('cat', ['data.sqlite', 'data.sqlite-wal'], { cwd: data });
    const before = files();
    expect(await ingest()).toMatchObject({ status: 2, ...refusal });
    expect(files().equals(before)).toBe(true);
    for (const isUntouched of checks) await isUntouched();
  });
});

describeUnlessMissing(missingRedis, 'an ingest through Redis', () => {
  const worker = (redis, ...more) => background(['worker', '--redis', redis, ...ONE, ...more]);

  it('waits for a worker, survives kill -9 of it in each stage, and suggests as an embedded one does', async () => {
    const { url: redis } = await startRedis();
    const collection = await watch({ redis });
    const ingest = background(['ingest', fileOf(DOCUMENTS), '--redis', redis]);
    await eventually(() => expect(ingest.output.stderr).toContain('No worker is running'));
    for (const counter of ['indexed', 'indexed', 'embedded', 'embedded']) {
      const victim = worker(redis);
      await progress(collection, counter);
      await kill(victim);
    }
    worker(redis);
    expect(await ingest.finished).toMatchObject({ status: 0, stdout: 'Documents: 300 added.\n' });

    const { data, contents } = await reference();
    expect(await contentsOf(collection)).toEqual(contents);
    const suggest = (...where) => runCommand(['suggest', 'gadget1', '--mode', 'instant', ...where]);
    expect((await suggest('--redis', redis)).stdout).toBe((await suggest('--data', data)).stdout);
  }, 300_000);

  it('survives Redis being killed and restarted under load', async () => {
    const server = await startRedis({ appendonly: 'yes' });
    const collection = await watch({ redis: server.url });
    // A worker that cannot reach Redis as it starts exits with the cause. Only one that is running outlasts an outage.
    const { output } = worker(server.url);
    await eventually(() => expect(output.stderr).toContain('The worker is running'));
    const ingest = background(['ingest', fileOf(DOCUMENTS), '--redis', server.url]);
    for (const counter of ['stored', 'indexed', 'embedded']) {
      await progress(collection, counter);
      await server.kill();
      await new Promise((resume) => setTimeout(resume, 1500));
      await server.launch();
    }
    expect((await ingest.finished).status).toBe(0);
    expect(await contentsOf(collection)).toEqual((await reference()).contents);
  }, 300_000);

  it('fails, and does not report success, when Redis restarts without its data', async () => {
    const server = await startRedis();
    const ingest = background(['ingest', fileOf(numbered(3)), '--redis', server.url]);
    await eventually(() => expect(ingest.output.stderr).toContain('No worker is running'));
    await server.kill();
    await server.launch();
    expect(await ingest.finished).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/lost documents.*appendonly/),
    });
  });

  it('pauses near the memory limit, says why, and goes on once there is room', async () => {
    const server = await startRedis({ maxmemory: '5mb' });
    worker(server.url);
    const ingest = background(['ingest', fileOf(numbered(1500)), '--lexical-only', '--redis', server.url]);
    await eventually(() => expect(ingest.output.stderr).toMatch(/near its memory limit of 5 MB.*raise maxmemory/));
    await server.call('config', 'set', 'maxmemory', '100mb');
    expect(await ingest.finished).toMatchObject({ status: 0, stdout: 'Documents: 1,500 added.\n' });
  });

  it('loses nothing when Redis runs out of memory, and can still delete', async () => {
    const server = await startRedis();
    const redis = server.url;
    const collection = await watch({ redis });
    await runCommand([
      'ingest',
      fileOf([...DOCUMENTS, { id: 'extra', text: 'A pump.' }]),
      '--no-wait',
      '--redis',
      redis,
    ]);
    worker(redis);
    await progress(collection, 'indexed');
    await server.call('config', 'set', 'maxmemory', '1');
    await expect(collection.values.set('k', Buffer.from('v'))).rejects.toMatchObject({ code: 'store_full' });
    expect(await runCommand(['delete', 'extra', '--redis', redis])).toMatchObject({ status: 0 });
    await server.call('config', 'set', 'maxmemory', '0');
    const { contents } = await reference();
    await eventually(async () => expect(await collection.documents.tally()).toMatchObject({ ready: 300, untidy: 0 }));
    expect(await contentsOf(collection)).toEqual(contents);
    expect(await server.call('keys', '*:extra')).toEqual([]);
  }, 300_000);

  it('fails with the cause when Redis is down, silent, wants another password or is not trusted', async () => {
    const silent = createServer((socket) => socket.resume()).listen(0, '127.0.0.1');
    await once(silent, 'listening');
    const tls = await tlsConfig();
    const { port } = await startRedis({ ...tls, requirepass: 'right' });
    const causes = {
      [`redis://:secret@127.0.0.1:${await freePort()}`]: /cannot be reached \(connect ECONNREFUSED/,
      [`redis://127.0.0.1:${silent.address().port}`]: /cannot be reached \(no answer in 3 s/,
      [`redis://:secret@127.0.0.1:${port}`]: /refused us \(WRONGPASS/,
      [`redis://127.0.0.1:${port}`]: /refused us \(NOAUTH/,
      [`redis://:right@127.0.0.1:${port}/99`]: /refused us \(.*DB index/,
      [`rediss://:secret@127.0.0.1:${tls['tls-port']}`]: /not trusted.*--redis-ca/,
    };
    for (const [url, cause] of Object.entries(causes)) {
      const { status, stderr } = await runCommand(['ingest', 'samples', '--redis', url]);
      expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringMatching(cause) });
      expect(stderr).not.toContain('secret');
    }
    silent.close();
  });

  it('warns where the eviction policy can lose the locks of jobs', async () => {
    const { url } = await startRedis({ 'maxmemory-policy': 'volatile-lru' });
    const { stderr } = await runCommand(['ingest', 'samples', '--no-wait', '--redis', url]);
    expect(stderr.match(/eviction policy volatile-lru.*noeviction/g)).toHaveLength(1);
  });

  it('has a worker report in logs and metrics, and stop on SIGTERM with its work left pending', async () => {
    const { url: redis } = await startRedis();
    const collection = await watch({ redis });
    const first = worker(redis, '--metrics-port', '0');
    const { url } = await eventually(() => JSON.parse(first.output.stderr.match(/.*The worker is running.*/)[0]));
    await runCommand(['ingest', fileOf(DOCUMENTS), '--no-wait', '--redis', redis]);
    await eventually(async () => {
      expect(await (await fetch(`${url}/metrics`)).text()).toMatch(
        /docqac_queue_depth \d+.*docqac_jobs_total\{kind="lexical",outcome="done"\}/s,
      );
    });
    first.child.kill('SIGTERM');
    expect(await first.finished).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('The worker is stopping.'),
    });
    expect((await collection.documents.counts()).failed).toBe(0);
    worker(redis);
    await eventually(async () => expect((await collection.documents.counts()).ready).toBe(300));
  }, 300_000);
});
