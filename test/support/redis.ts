import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { afterAll, vi } from 'vitest';
import { scratchFolder } from './scratch.js';

const PROGRAM = process.env.DOCQAC_TEST_REDIS_SERVER ?? 'redis-server';

/** For `describeUnlessMissing`. */
export const missingRedis = spawnSync(PROGRAM, ['--version']).error ? 'redis-server' : undefined;

const servers = [];
afterAll(() => Promise.all(servers.map((server) => server.kill())));

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A real redis-server on loopback, which is killed when the test file ends. `config` holds its directives. */
export async function startRedis(config = {}) {
  const port = await freePort();
  const directives = { port, bind: '127.0.0.1', dir: scratchFolder(), save: '', ...config };
  const args = Object.entries(directives).flatMap(([name, value]) => [`--${name}`, String(value)]);
  let child: ChildProcess;
  const server = {
    port,
    folder: directives.dir,
    url: `redis://127.0.0.1:${port}`,
    async start() {
      child = spawn(PROGRAM, args, { stdio: ['ignore', 'pipe', 'inherit'] });
      let log = '';
      await new Promise((resolve, reject) => {
        child.stdout.on('data', (text) => {
          log += text;
          if (log.includes('Ready to accept connections')) resolve();
        });
        child.on('close', () => reject(new Error(`redis-server ended:\n${log}`)));
      });
    },
    async kill() {
      if (child.kill('SIGKILL')) await once(child, 'exit');
    },
    async call(...command) {
      const client = new Redis({ port, host: '127.0.0.1', password: config.requirepass });
      return client.call(...command).finally(() => client.disconnect());
    },
  };
  servers.push(server);
  await server.start();
  return server;
}

/** Directives for TLS on one more port, under a certificate that is its own authority. */
export async function tlsConfig() {
  const folder = scratchFolder();
  const [key, certificate] = [join(folder, 'key.pem'), join(folder, 'certificate.pem')];
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', certificate], { stdio: 'ignore' });
  return {
    'tls-port': await freePort(),
    'tls-cert-file': certificate,
    'tls-key-file': key,
    'tls-ca-cert-file': certificate,
    'tls-auth-clients': 'no',
  };
}

/** Three masters that share the slots. */
export async function startCluster(config = {}) {
  const nodes = [];
  const SLOTS = [0, 5461, 10_922, 16_384];
  for (let n = 0; n < 3; n++) {
    const busPort = await freePort();
    const node = await startRedis({ 'cluster-enabled': 'yes', 'cluster-port': busPort, ...config });
    await node.call('cluster', 'addslotsrange', SLOTS[n], SLOTS[n + 1] - 1);
    await node.call('cluster', 'set-config-epoch', n + 1);
    for (const other of nodes) await other.call('cluster', 'meet', '127.0.0.1', node.port, busPort);
    nodes.push(node);
  }
  const isFormed = async () => {
    const reports = await Promise.all(nodes.map((node) => node.call('cluster', 'info')));
    return reports.every((report) => report.includes('cluster_state:ok'));
  };
  await vi.waitUntil(isFormed, { timeout: 60_000, interval: 100 });
  return nodes;
}
