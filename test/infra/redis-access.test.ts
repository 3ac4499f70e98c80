import { spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { expect, it, onTestFinished, vi } from 'vitest';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { openQueue } from '../../src/store/open.js';
import { runCommand, startCommand } from '../support/command.js';
import { LEASE, offered, openLibrary, RECIPE } from '../support/library.js';
import { describeUnlessMissing } from '../support/needs.js';
import { REDIS_SERVER } from '../support/programs/redis-server.js';
import { freePort, missingRedis, startCluster, startRedis } from '../support/redis.js';
import { scratchFolder } from '../support/scratch.js';

const DOCUMENTED_RULES = /ACL SETUSER docqac on '>PASSWORD' (.+)/
  .exec(readFileSync('docs/guides/redis.md', 'utf8'))[1]
  .replaceAll("'", '')
  .split(' ');
const WITHOUT_INFO = DOCUMENTED_RULES.filter((rule) => rule !== '+info');
const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 100 });

async function urlOfUser(servers, rules) {
  for (const server of servers) await server.call('acl', 'setuser', 'docqac', 'on', '>secret', ...rules);
  return servers[0].url.replace('//', '//docqac:secret@');
}

function startWorker(...flags) {
  const worker = startCommand(['worker', '--concurrency', '1', ...flags]);
  onTestFinished(() => worker.child.kill('SIGKILL'));
  return worker;
}

describeUnlessMissing(missingRedis, 'a Redis user with ACL rules', () => {
  it.each([
    ['the documented rules', DOCUMENTED_RULES, async () => [await startRedis()], 0],
    ['no INFO', WITHOUT_INFO, async () => [await startRedis()], 1],
    ['no INFO, in a cluster', WITHOUT_INFO, startCluster, 1],
  ])('ingests and suggests with %s', async (_, rules, start, warnings) => {
    const redis = await urlOfUser(await start(), rules);
    const worker = startWorker('--redis', redis);
    const { status, stderr } = await runCommand(['ingest', 'samples/lease.md', '--lexical-only', '--redis', redis]);
    expect(status).toBe(0);
    expect(stderr.match(/INFO/g) ?? []).toHaveLength(warnings);
    expect(worker.output.stderr.match(/INFO/g) ?? []).toHaveLength(warnings);
    const collection = (await openLibrary({ redis })).collection('default');
    expect((await offered(collection, 'ind', 'lease.md'))[0]).toMatch(/^ind/i);
    expect((await runCommand(['status', '--verify', '--redis', redis])).status).toBe(0);
  });

  it('is told which rules it needs', async () => {
    const redis = await urlOfUser([await startRedis()], ['~other:*', '+@all']);
    const { status, stderr } = await runCommand(['status', '--redis', redis]);
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(DOCUMENTED_RULES.join(' ')) });
  });

  it("has a BullMQ that knows the server's version: on Redis 5 it would wait whole seconds", async () => {
    const server = await startRedis();
    const queue = await openQueue(resolveSettings({ redis: await urlOfUser([server], WITHOUT_INFO) }));
    const monitor = new Redis(server.url, { monitor: true });
    const waits = [];
    monitor.on('monitor', (_time, args) => args[0] === 'bzpopmin' && waits.push(Number(args.at(-1))));
    await queue.schedule({ kind: 'lexical', collection: 'c', id: 'a' }, 700);
    const consumer = queue.consume(
      'lexical',
      () => 1,
      async () => {},
    );
    onTestFinished(async () => {
      await consumer.stop();
      await queue.close();
      monitor.disconnect();
    });
    await eventually(() => expect(waits.filter((seconds) => !Number.isInteger(seconds))).not.toEqual([]));
  });
});

async function startSentinel(primary) {
  const [port, path] = [await freePort(), join(scratchFolder(), 'sentinel.conf')];
  const lines = [
    `port ${port}`,
    'bind 127.0.0.1',
    'requirepass watch',
    `sentinel monitor myPrimary 127.0.0.1 ${primary.port} 2`,
    'sentinel down-after-milliseconds myPrimary 2000',
    'sentinel failover-timeout myPrimary 5000',
  ];
  writeFileSync(path, lines.join('\n'));
  const child = spawn(REDIS_SERVER, [path, '--sentinel']);
  onTestFinished(() => child.kill('SIGKILL'));
  let log = '';
  child.stdout.on('data', (text) => {
    log += text;
  });
  const logs = (pattern) => eventually(() => expect(log).toMatch(pattern));
  await logs(/\+monitor/);
  return { url: `redis://:watch@127.0.0.1:${port}`, logs };
}

describeUnlessMissing(missingRedis, 'Redis behind Sentinels', () => {
  it('goes on, in running processes, after the primary dies', async () => {
    const [primary, replica] = [await startRedis({ 'repl-diskless-sync-delay': 0 }), await startRedis()];
    await urlOfUser([primary, replica], DOCUMENTED_RULES);
    await replica.call('replicaof', '127.0.0.1', primary.port);
    await eventually(async () => expect(await primary.call('info', 'replication')).toContain('state=online'));
    const sentinels = await Promise.all([1, 2, 3].map(() => startSentinel(primary)));
    for (const { logs } of sentinels) await logs(/(?=.*\+slave )(.*\+sentinel ){2}/s);
    const redis = 'redis://docqac:secret@myPrimary/1';
    const redisSentinels = [`redis://:watch@127.0.0.1:${await freePort()}`, ...sentinels.map(({ url }) => url)];
    const flags = ['--redis', redis, '--redis-sentinels', redisSentinels.join()];
    startWorker(...flags);
    const collection = (await openLibrary({ redis, redisSentinels })).collection('default');
    const suggests = async (prefix, id) => expect((await offered(collection, prefix, id))[0]).toContain(prefix);
    await collection.put(LEASE, { lexicalOnly: true });
    await eventually(() => suggests('ind', 'lease'));
    await primary.call('set', 'marker', 1);
    await eventually(async () => expect(await replica.call('get', 'marker')).toBe('1'));

    await primary.kill();
    await eventually(() => collection.put(RECIPE, { lexicalOnly: true }));
    await eventually(() => suggests('se', 'recipe'));
    const { status, stdout } = await runCommand(['status', '--json', ...flags]);
    const { queued, suggestible, ready } = JSON.parse(stdout).documents;
    expect([status, queued, suggestible + ready]).toEqual([0, 0, 2]);
  }, 300_000);

  it('names the cause of a wrong name, a wrong password, and a Sentinel given as the server', async () => {
    const { url } = await startSentinel(await startRedis());
    const open = (redis, ...redisSentinels) => openLibrary({ redis, redisSentinels });
    await expect(open('redis://other', url)).rejects.toThrow(/No such master.*primary's name/);
    await expect(open('redis://myPrimary', url.replace('watch', 'wrong'))).rejects.toThrow(
      /WRONGPASS.*--redis-sentinels/,
    );
    await expect(open(url)).rejects.toThrow(/is a Sentinel.*--redis-sentinels/);
  });
});
