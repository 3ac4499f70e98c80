import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { unescape as unescapePercents } from 'node:querystring';
import type { ConnectionOptions } from 'node:tls';
import type { RedisOptions } from 'ioredis';
import { DocqacError, messageOf } from '../../core/errors.js';
import type { Settings } from '../settings/settings.js';

export type RedisSettings = Pick<Settings, 'redis' | 'redisCa' | 'redisSentinels'>;

export const RECONNECT_MS = 200;
/** How long a silent Sentinel is waited for, before the next is asked. */
const SENTINEL_MS = 1000;

const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

/** A percent sign that starts no escape stands for itself. */
const unescaped = (part: string): string | undefined => unescapePercents(part) || undefined;

function readAuthority(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (cause) {
    throw new DocqacError('invalid_setting', `Cannot read --redis-ca (${messageOf(cause)}). Name a PEM file.`, {
      cause,
    });
  }
}

/** The options for ioredis, and a name for the server that holds no password. */
export function redisOptionsOf({ redis = '', redisCa, redisSentinels = [] }: RedisSettings): {
  location: string;
  options: RedisOptions;
} {
  const url = new URL(redis);
  const host = hostOf(url);
  const tlsOf = ({ protocol }: URL, servername?: string): ConnectionOptions | undefined =>
    protocol === 'rediss:' ? { servername, ca: redisCa && readAuthority(redisCa) } : undefined;
  const common: RedisOptions = {
    username: unescaped(url.username),
    password: unescaped(url.password),
    db: Number(url.pathname.slice(1)),
    retryStrategy: () => RECONNECT_MS,
    // After a failover, the same name leads to the new primary.
    reconnectOnError: ({ message }) => message.includes('READONLY'),
  };
  if (redisSentinels.length === 0) {
    const tls = tlsOf(url, isIP(host) ? undefined : host);
    return { location: `Redis at ${url.host}`, options: { ...common, host, port: Number(url.port || 6379), tls } };
  }
  const sentinels = redisSentinels.map((each) => new URL(each));
  const [first] = sentinels;
  const options: RedisOptions = {
    ...common,
    name: unescaped(host),
    tls: tlsOf(url),
    enableTLSForSentinelMode: true,
    sentinels: sentinels.map((each) => ({ host: hostOf(each), port: Number(each.port || 26_379) })),
    sentinelUsername: unescaped(first.username),
    sentinelPassword: unescaped(first.password),
    sentinelTLS: tlsOf(first),
    sentinelCommandTimeout: SENTINEL_MS,
    sentinelRetryStrategy: () => RECONNECT_MS,
    // An old primary that is still up takes writes for some seconds, and then discards them.
    failoverDetector: true,
  };
  return {
    location: `Redis "${host}" behind the Sentinels at ${sentinels.map((each) => each.host).join(', ')}`,
    options,
  };
}
