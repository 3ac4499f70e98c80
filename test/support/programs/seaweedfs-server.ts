import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import aws4 from 'aws4';
import { request as send } from 'undici';
import { freePort } from './redis-server.js';

/** Where `npm test` installs SeaweedFS. */
export const SEAWEEDFS_PREFIX = join(homedir(), '.cache', 'docqac-seaweedfs');

export const BUCKET = 'docqac-test';
const CREDENTIALS = { accessKeyId: 'made-up-key', secretAccessKey: 'made-up-secret' };
const START_MS = 120_000;

/** `DOCQAC_TEST_WEED`, the `weed` on the PATH, or our own. */
export function findWeed(): string | undefined {
  const folders = [...(process.env.PATH ?? '').split(delimiter), join(SEAWEEDFS_PREFIX, 'bin')];
  return [process.env.DOCQAC_TEST_WEED ?? [], folders.map((folder) => join(folder, 'weed'))].flat().find(existsSync);
}

export interface TestBucket {
  endpoint: string;
  /** Leads docqac to this server, and away from any real account. */
  env: Record<string, string>;
  /** The keys under a prefix, up to a thousand. */
  list(prefix: string): Promise<string[]>;
  stop(): Promise<void>;
}

/** A real SeaweedFS on free loopback ports, with one bucket. It refuses requests that are not rightly signed. */
export async function startSeaweedFs(): Promise<TestBucket> {
  const folder = mkdtempSync(join(tmpdir(), 'docqac-seaweedfs-'));
  const { accessKeyId: accessKey, secretAccessKey: secretKey } = CREDENTIALS;
  const identities = [{ name: 'test', credentials: [{ accessKey, secretKey }], actions: ['Admin'] }];
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }));
  const flags: Record<string, string | number | boolean> = {
    dir: folder,
    ip: '127.0.0.1',
    s3: true,
    's3.config': join(folder, 's3.json'),
    's3.port.iceberg': 0,
    's3.localSocket': join(folder, 's3.sock'),
    'filer.localSocket': join(folder, 'filer.sock'),
    'master.telemetry': false,
    'master.electionTimeout': '1s',
    'master.volumeSizeLimitMB': 1024,
    'volume.max': 32,
    'volume.minFreeSpace': '100MiB',
  };
  for (const part of ['master', 'volume', 'filer', 's3']) {
    for (const port of ['port', 'port.grpc']) flags[`${part}.${port}`] = await freePort();
  }
  const args = Object.entries(flags).map(([name, value]) => `-${name}=${value}`);
  const server = spawn(findWeed() as string, ['server', ...args], { cwd: folder, env: { HOME: folder } });
  const closed = once(server, 'close');
  const kill = (): void => void server.kill('SIGKILL');
  process.on('exit', kill);
  let log = '';
  for (const stream of [server.stdout, server.stderr]) {
    stream.on('data', (text) => {
      log = (log + text).slice(-4000);
    });
  }
  const stop = async (): Promise<void> => {
    kill();
    await closed;
    rmSync(folder, { recursive: true, force: true });
  };
  const host = `127.0.0.1:${flags['s3.port']}`;
  const call = async (method: string, path: string, body?: string): Promise<{ ok: boolean; text: string }> => {
    const request = { host, method, path, body, headers: { 'Content-Type': 'text/plain' } };
    const { headers } = aws4.sign({ service: 's3', region: 'us-east-1', ...request }, CREDENTIALS);
    const reply = await send(`http://${host}${path}`, { method, body, headers: headers as Record<string, string> });
    return { ok: reply.statusCode < 300, text: await reply.body.text() };
  };
  const takesWrites = async (): Promise<boolean> => {
    await call('PUT', `/${BUCKET}`);
    const reply = await call('PUT', `/${BUCKET}/ready`, 'yes');
    log += reply.text;
    return reply.ok;
  };
  const note = (error: Error): boolean => {
    log = `${log.slice(-4000)}\n${error.message}`;
    return false;
  };
  for (const untilMs = Date.now() + START_MS; !(await takesWrites().catch(note)); await sleep(200)) {
    if (server.exitCode === null && Date.now() < untilMs) continue;
    await stop();
    throw new Error(`SeaweedFS did not start:\n${log}`);
  }
  const endpoint = `http://${host}`;
  return {
    endpoint,
    env: {
      AWS_ENDPOINT_URL_S3: endpoint,
      AWS_REGION: 'us-east-1',
      AWS_ACCESS_KEY_ID: accessKey,
      AWS_SECRET_ACCESS_KEY: secretKey,
      AWS_SESSION_TOKEN: '',
      AWS_PROFILE: '',
      AWS_EC2_METADATA_DISABLED: 'true',
    },
    async list(prefix) {
      const { ok, text: listing } = await call('GET', `/${BUCKET}?list-type=2&prefix=${encodeURIComponent(prefix)}`);
      if (!ok) throw new Error(listing);
      return [...listing.matchAll(/<Key>(.*?)<\/Key>/g)].map(([, key]) => key.slice(prefix.length));
    },
    stop,
  };
}
