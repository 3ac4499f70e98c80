import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, vi } from 'vitest';
import { freePort, REDIS_SERVER, RedisServer } from './programs/redis-server.js';
import { scratchFolder } from './scratch.js';

export { freePort };

/** For `describeUnlessMissing`. */
export const missingRedis = spawnSync(REDIS_SERVER, ['--version']).error ? 'redis-server' : undefined;

const servers = [];
afterAll(() => Promise.all(servers.map((server) => server.kill())));

/** A real redis-server, which is killed when the test file ends. `config` holds its directives. */
export async function startRedis(config = {}, folder = scratchFolder()) {
  const server = await RedisServer.start(folder, config);
  servers.push(server);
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

/** Three masters that share the slots. With `tls`, clients are led from one to another by their TLS ports. */
export async function startCluster(config = {}, tls = undefined) {
  const nodes = [];
  const SLOTS = [0, 5461, 10_922, 16_384];
  for (let n = 0; n < 3; n++) {
    const busPort = await freePort();
    const secure = tls && { ...tls, 'tls-port': await freePort(), 'tls-cluster': 'yes' };
    const node = await startRedis({ 'cluster-enabled': 'yes', 'cluster-port': busPort, ...config, ...secure });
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
