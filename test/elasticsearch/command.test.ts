import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { missingCluster, testCluster } from '../support/cluster.js';
import { runCommand, startCommand } from '../support/command.js';
import { openLibrary } from '../support/library.js';
import { describeUnlessMissing } from '../support/needs.js';
import { missingRedis, startRedis, tlsConfig } from '../support/redis.js';
import { scratchFolder } from '../support/scratch.js';
import { apiKeyOf, basic, startStandIn } from '../support/stand-in.js';
import { idsIn, SOON, startService } from './helpers.js';

const rowsOf = (count) =>
  Array.from({ length: count }, (_, n) => ({ _id: `row-${n}`, body: `The lease renewal of flat ${n} is due.` }));
const USERS = { sync: { maySync: true }, reader: {} };

function start(args) {
  const command = startCommand(args);
  onTestFinished(() => command.child.kill('SIGKILL'));
  return command;
}

describeUnlessMissing(missingCluster ?? missingRedis, 'docqac sync', () => {
  let cluster;
  beforeAll(async () => {
    cluster = await testCluster();
  });

  it('takes an index to suggestions with no flag but the URL', async () => {
    const [index, data] = [await cluster.createIndex([...rowsOf(2), { _id: 'blank' }]), scratchFolder()];
    const synced = await runCommand(['sync', index, '--elasticsearch', cluster.url, '--data', data]);
    expect(synced).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/2 added, 1 skipped.*body.*\n.*protected/),
    });
    expect(await (await openLibrary({ data })).collection().get('row-1')).toMatchObject({ state: 'ready' });
    const { stdout } = await runCommand([
      'suggest',
      'lease r',
      '--document',
      'row-1',
      '--mode',
      'instant',
      '--data',
      data,
    ]);
    expect(stdout).toContain('lease renewal');
  });

  it('estimates from a sample, and stores nothing', async () => {
    const [index, data] = [await cluster.createIndex(rowsOf(300)), join(scratchFolder(), 'data')];
    const args = [
      'sync',
      index,
      '--elasticsearch',
      cluster.url,
      '--data',
      data,
      '--dry-run',
      '--lexical-only',
      '--json',
    ];
    const estimate = JSON.parse((await runCommand(args)).stdout);
    expect(estimate).toMatchObject({ rows: 300, sampled: 100, documents: 300 });
    expect(estimate.storedBytes).toBeGreaterThan(300 * rowsOf(1)[0].body.length);
    expect(existsSync(data)).toBe(false);
  });

  it('refuses a query that is not JSON, and a run with no cluster', async () => {
    const sync = (...more) => runCommand(['sync', 'docs', '--data', scratchFolder(), ...more]);
    expect(await sync()).toMatchObject({ status: 2, stderr: expect.stringContaining('Give --elasticsearch') });
    expect((await sync('--elasticsearch', cluster.url, '--query', '{a:1}')).stderr).toContain('--query is not JSON');
  });

  it.each(['elasticsearch', 'opensearch'])(
    'records the authority of %s for the server, and no secret',
    async (product) => {
      const { 'tls-cert-file': ca, 'tls-key-file': key } = await tlsConfig();
      const tls = { cert: readFileSync(ca), key: readFileSync(key) };
      const standIn = await startStandIn(cluster, { product, users: USERS, tls });
      const [index, data] = [await cluster.createIndex(rowsOf(1)), scratchFolder()];
      const url = standIn.url.replace('//', '//sync:sync-password@');
      const args = ['sync', index, '--elasticsearch', url, '--data', data, '--lexical-only'];
      const untrusted = await runCommand(args);
      expect(untrusted).toMatchObject({ status: 2, stderr: expect.stringMatching(/certificate.*--elasticsearch-ca/) });
      const trusted = await runCommand([...args, '--elasticsearch-ca', ca]);
      expect(trusted.status).toBe(0);
      const files = readdirSync(data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
      const written = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
      expect(written.includes('BEGIN CERTIFICATE')).toBe(true);
      const everything = written + JSON.stringify([untrusted, trusted]);
      expect(['sync-password', basic('sync').slice(6)].filter((secret) => everything.includes(secret))).toEqual([]);
      const { ask } = await startService({ data });
      expect((await ask(basic('reader'), '/v1/default/documents/row-0')).status).toBe(200);
    },
  );

  it('resumes after kill -9 without fetching again what it had stored, then watches until it is stopped', async () => {
    const standIn = await startStandIn(cluster, { users: USERS });
    const [index, data] = [await cluster.createIndex(rowsOf(40)), scratchFolder()];
    const args = ['sync', index, '--data', data, '--lexical-only', '--json', '--watch', '--every', '0.2'];
    args.push('--elasticsearch', standIn.url, '--elasticsearch-api-key', apiKeyOf('sync'));
    const collection = (await openLibrary({ data })).collection();
    const isSecondBatch = ({ body }) => Array.isArray(body?._source) && body.size > 8;
    standIn.intercept = (request, forward) => (isSecondBatch(request) ? new Promise(() => {}) : forward());
    const killed = start(args);
    await expect.poll(() => idsIn(collection), SOON).toHaveLength(8);
    killed.child.kill('SIGKILL');
    await killed.finished;

    standIn.intercept = (_request, forward) => forward();
    const watching = start(args);
    await expect.poll(() => watching.output.stdout, SOON).toContain('\n');
    expect(JSON.parse(watching.output.stdout)).toMatchObject({ unchanged: 8, created: 32 });
    await cluster.remove(index, 'row-3');
    await expect.poll(() => idsIn(collection), SOON).not.toContain('row-3');
    watching.child.kill('SIGTERM');
    expect((await watching.finished).status).toBe(0);
  });

  it('leaves a watch on Redis to the workers, which bring their own credential', async () => {
    const [redis, standIn] = [
      await startRedis({ rdbcompression: 'no' }),
      await startStandIn(cluster, { users: USERS }),
    ];
    const index = await cluster.createIndex(rowsOf(2));
    const shared = ['--redis', redis.url, '--elasticsearch', standIn.url, '--elasticsearch-api-key', apiKeyOf('sync')];
    const scheduled = await runCommand(['sync', index, ...shared, '--lexical-only', '--watch', '--every', '0.2']);
    expect(scheduled.status).toBe(0);
    start(['worker', ...shared, '--concurrency', '1']);
    await cluster.put(index, [{ _id: 'new', body: 'A rent review.' }]);
    const collection = (await openLibrary({ redis: redis.url })).collection();
    await expect.poll(async () => (await collection.get('new')).text, SOON).toBe('A rent review.');
    await redis.call('save');
    expect(readFileSync(join(redis.folder, 'dump.rdb')).includes(apiKeyOf('sync'))).toBe(false);

    const schedules = async () => (await redis.call('keys', '*:repeat')).length;
    expect(await schedules()).toBe(1);
    expect((await runCommand(['sync', index, '--redis', redis.url, '--unwatch'])).status).toBe(0);
    expect(await schedules()).toBe(0);
  });
});
