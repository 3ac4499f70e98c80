import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { unescape as unescapePercents } from 'node:querystring';
import { Cluster, Redis, type RedisOptions } from 'ioredis';
import { DocqacError, messageOf } from '../../core/errors.js';
import type { Settings } from '../settings/settings.js';

export type Client = Redis | Cluster;

const CONNECT_MS = 3000;
const RECONNECT_MS = 200;

/** During an outage, a command fails after about a second of reconnecting. */
const FAIL_FAST = { maxRetriesPerRequest: 4, socketTimeout: 30_000 } satisfies RedisOptions;
/** What BullMQ requires of a worker's connection, which also sits silent in blocking reads. */
const RETRY_FOREVER = { maxRetriesPerRequest: null } satisfies RedisOptions;

/** HTTP clients get neither the address nor the failure's reason, which can name the host. */
const PUBLIC_MESSAGES = {
  store_full: 'The store is out of memory. Raise its limit, or delete documents.',
  invalid_setting: "The server cannot use its store. Correct the setting that the server's log names.",
  unavailable: "The store cannot be reached. Try again; the server's log has the cause.",
};

/** One Redis server, or the cluster that it belongs to. */
export class RedisTarget {
  /** Holds no password. */
  readonly location: string;
  readonly #options: RedisOptions;
  #isCluster = false;

  constructor({ redis = '', redisCa }: Pick<Settings, 'redis' | 'redisCa'>) {
    const url = new URL(redis);
    const host = url.hostname.replace(/^\[|\]$/g, '');
    const servername = isIP(host) ? undefined : host;
    this.location = `Redis at ${url.host}`;
    this.#options = {
      host,
      port: Number(url.port || 6379),
      username: unescaped(url.username),
      password: unescaped(url.password),
      db: Number(url.pathname.slice(1)),
      tls: url.protocol === 'rediss:' ? { servername, ca: redisCa && readAuthority(redisCa) } : undefined,
      retryStrategy: () => RECONNECT_MS,
      // After a failover, the same name leads to the new primary.
      reconnectOnError: ({ message }) => message.includes('READONLY'),
    };
  }

  /** Fails within seconds, with the cause, where the server cannot be used. */
  async connect({ pipelines = false } = {}): Promise<Client> {
    const single = new Redis({ ...this.#options, ...FAIL_FAST, enableAutoPipelining: pipelines });
    const info = await this.#onceReady(single, () => single.info('cluster'));
    this.#isCluster = info.includes('cluster_enabled:1');
    if (!this.#isCluster) return single;
    single.disconnect();
    const cluster = this.#cluster(FAIL_FAST);
    await this.#onceReady(cluster, () => cluster.ping());
    return cluster;
  }

  /** A connection that outlasts any outage. Call `connect` first. */
  connectWithRetries(): Client {
    const client = this.#isCluster ? this.#cluster(RETRY_FOREVER) : new Redis({ ...this.#options, ...RETRY_FOREVER });
    return client.on('error', () => {});
  }

  /** What a failed command means to the user. */
  explain(cause: unknown): DocqacError {
    const reason = messageOf(cause).replace(/\.$/, '') || (cause as NodeJS.ErrnoException).code;
    const error = (code: keyof typeof PUBLIC_MESSAGES, message: string): DocqacError =>
      new DocqacError(code, `${this.location} ${message}`, { cause, publicMessage: PUBLIC_MESSAGES[code] });
    if (/\bOOM\b/.test(`${reason}`))
      return error('store_full', 'is out of memory. Raise maxmemory, or delete documents.');
    if (/WRONGPASS|NOAUTH|NOPERM|DB index|SELECT is not/.test(`${reason}`)) {
      return error('invalid_setting', `refused us (${reason}). Check the URL: redis://USER:PASSWORD@HOST:PORT/DB.`);
    }
    if (/certificate/i.test(`${reason}`)) {
      return error('invalid_setting', `is not trusted (${reason}). Name its authority with --redis-ca.`);
    }
    const what = /maxRetriesPerRequest/.test(`${reason}`) ? 'the connection was lost' : reason;
    return error('unavailable', `cannot be reached (${what}). Check that it runs, and that TLS has a rediss:// URL.`);
  }

  #cluster(options: RedisOptions): Cluster {
    const { host, port, username, password, tls } = this.#options;
    return new Cluster([{ host, port }], {
      redisOptions: { username, password, tls, ...options },
      clusterRetryStrategy: () => RECONNECT_MS,
      // A TLS certificate names the host, so its name must not be swapped for an address.
      dnsLookup: (name, done) => done(null, name),
    });
  }

  async #onceReady<Result>(client: Client, ask: () => Promise<Result>): Promise<Result> {
    let timer: NodeJS.Timeout | undefined;
    let lastError: Error | undefined;
    const failed = new Promise<never>((_, reject) => {
      // The listener stays: later errors reach whoever sent a command, and must not be printed as unhandled.
      client.on('error', (error: NodeJS.ErrnoException) => {
        lastError = error;
        // Redis may still be starting, so wait as long as a command would: about a second.
        if (error.code !== 'ECONNREFUSED') reject(error);
      });
      timer = setTimeout(() => reject(new Error(`no answer in ${CONNECT_MS / 1000} s`)), CONNECT_MS);
    });
    try {
      return await Promise.race([failed, ask()]);
    } catch (cause) {
      client.disconnect();
      throw this.explain(lastError ?? cause);
    } finally {
      clearTimeout(timer);
    }
  }
}

/** A percent sign that starts no escape stands for itself. */
function unescaped(part: string): string | undefined {
  return unescapePercents(part) || undefined;
}

function readAuthority(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (cause) {
    throw new DocqacError('invalid_setting', `Cannot read --redis-ca (${messageOf(cause)}). Name a PEM file.`, {
      cause,
    });
  }
}

export function mastersOf(client: Client): Redis[] {
  return client instanceof Cluster ? client.nodes('master') : [client];
}

/** A cluster keeps commands for as long as all its nodes are away, and BullMQ waits for a connection without end. */
export function withinDeadline<Result>(work: Promise<Result>, milliseconds: number): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer in ${milliseconds / 1000} s`)), milliseconds);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
