import { Cluster, Redis, type RedisOptions } from 'ioredis';
import { DocqacError, messageOf } from '../../core/errors.js';
import { RECONNECT_MS, type RedisSettings, redisOptionsOf } from './options.js';
import { askServerInfo, type ServerInfo } from './server-info.js';

export type Client = Redis | Cluster;

const CONNECT_MS = 3000;
const ACL_RULES = '~docqac:* +@all -@dangerous +info';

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

/** One Redis server, the cluster that it belongs to, or the primary that Sentinels name. */
export class RedisTarget {
  /** Holds no password. */
  readonly location: string;
  /** Set by `connect`. */
  server!: ServerInfo;
  readonly #options: RedisOptions;

  constructor(settings: RedisSettings) {
    ({ location: this.location, options: this.#options } = redisOptionsOf(settings));
  }

  /** Fails within seconds, with the cause, where the server cannot be used. */
  async connect({ pipelines = false } = {}): Promise<Client> {
    const probe = new Redis({ ...this.#options, ...FAIL_FAST, enableReadyCheck: false, failoverDetector: false });
    this.server = await this.#onceReady(probe, () => askServerInfo(probe));
    probe.disconnect();
    if (this.server.mode === 'sentinel') {
      const remedy = "Give it to --redis-sentinels, and give --redis the primary's name, such as redis://mymaster.";
      throw new DocqacError('invalid_setting', `${this.location} is a Sentinel. ${remedy}`);
    }
    const client = this.#open(FAIL_FAST, pipelines);
    await this.#onceReady(client, () => client.ping());
    return client;
  }

  /** A connection that outlasts any outage. Call `connect` first. */
  connectWithRetries(): Client {
    return this.#open(RETRY_FOREVER).on('error', () => {});
  }

  /** What a failed command means to the user. */
  explain(cause: unknown): DocqacError {
    const reason = messageOf(cause).replace(/\.$/, '') || (cause as NodeJS.ErrnoException).code;
    const error = (code: keyof typeof PUBLIC_MESSAGES, message: string): DocqacError =>
      new DocqacError(code, `${this.location} ${message}`, { cause, publicMessage: PUBLIC_MESSAGES[code] });
    if (/\bOOM\b/.test(`${reason}`))
      return error('store_full', 'is out of memory. Raise maxmemory, or delete documents.');
    if (/All sentinels/.test(`${reason}`)) {
      const last = /Last error: (.+)/.exec(`${reason}`)?.[1] ?? 'no answer';
      return error(
        'unavailable',
        `cannot be found (${last}). Check --redis-sentinels, and the primary's name in --redis.`,
      );
    }
    if (/NOPERM|ACL failure|user executing the script/.test(`${reason}`)) {
      return error('invalid_setting', `refused a command (${reason}). Give the user the ACL rules ${ACL_RULES}.`);
    }
    if (/WRONGPASS|NOAUTH|DB index|SELECT is not/.test(`${reason}`)) {
      return error('invalid_setting', `refused us (${reason}). Check the URL: redis://USER:PASSWORD@HOST:PORT/DB.`);
    }
    if (/certificate/i.test(`${reason}`)) {
      return error('invalid_setting', `is not trusted (${reason}). Name its authority with --redis-ca.`);
    }
    const what = /maxRetriesPerRequest/.test(`${reason}`) ? 'the connection was lost' : reason;
    return error('unavailable', `cannot be reached (${what}). Check that it runs, and that TLS has a rediss:// URL.`);
  }

  #open(retries: RedisOptions, enableAutoPipelining = false): Client {
    // The ready check runs INFO, and prints a warning at each connection where that is refused.
    const options = { ...retries, enableReadyCheck: this.server.allowsInfo };
    if (this.server.mode !== 'cluster') return new Redis({ ...this.#options, ...options, enableAutoPipelining });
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
