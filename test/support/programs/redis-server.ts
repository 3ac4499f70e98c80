import { type ChildProcess, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { Redis } from 'ioredis';

export const REDIS_SERVER = process.env.DOCQAC_TEST_REDIS_SERVER ?? 'redis-server';

/**
 * Each test worker has a range of its own, below the ports that the system hands out. The system may give out a port
 * again as soon as it is closed, even to the next caller, and the server that it was meant for then cannot start.
 */
const PORTS = { first: 20_000 + 1000 * (Number(process.env.VITEST_POOL_ID ?? 0) % 12), count: 1000 };
let portsTried = randomInt(PORTS.count);

export async function freePort(): Promise<number> {
  for (let left = PORTS.count; left > 0; left--) {
    const port = PORTS.first + (portsTried++ % PORTS.count);
    const server = createServer().listen(port, '127.0.0.1');
    if (!(await once(server, 'listening').catch(() => false))) continue;
    await once(server.close(), 'close');
    return port;
  }
  throw new Error(`No port from ${PORTS.first} to ${PORTS.first + PORTS.count - 1} is free.`);
}

type Directives = Record<string, string | number>;

/** A real redis-server on a free loopback port, for benchmarks and tests. */
export class RedisServer {
  readonly url: string;
  #process: ChildProcess | undefined;

  private constructor(
    readonly port: number,
    readonly folder: string,
    readonly directives: Directives,
  ) {
    this.url = `redis://127.0.0.1:${port}`;
  }

  static async start(folder: string, directives: Directives = {}): Promise<RedisServer> {
    const server = new RedisServer(await freePort(), folder, directives);
    await server.launch();
    return server;
  }

  /** After `kill`, this starts it again on the same port and files. */
  launch(): Promise<void> {
    const all = { port: this.port, bind: '127.0.0.1', dir: this.folder, save: '', ...this.directives };
    const args = Object.entries(all).flatMap(([name, value]) => [`--${name}`, String(value)]);
    const child = spawn(REDIS_SERVER, args, { stdio: ['ignore', 'pipe', 'inherit'] });
    this.#process = child;
    let log = '';
    return new Promise((resolve, reject) => {
      child.stdout.on('data', (text) => {
        log += text;
        if (log.includes('Ready to accept connections')) resolve();
      });
      child.on('error', reject).on('close', () => reject(new Error(`redis-server ended:\n${log}`)));
    });
  }

  async kill(): Promise<void> {
    if (this.#process?.kill('SIGKILL')) await once(this.#process, 'exit');
  }

  call(command: string, ...args: (string | number | Buffer)[]): Promise<unknown> {
    const client = new Redis({ port: this.port, host: '127.0.0.1', password: this.directives.requirepass as string });
    return client.call(command, ...args).finally(() => client.disconnect());
  }
}
