import type { Redis } from 'ioredis';
import { messageOf } from '../../core/errors.js';

export interface ServerInfo {
  version: string;
  mode: 'standalone' | 'cluster' | 'sentinel';
  /** Whether the user may run INFO, which is in the ACL category `@dangerous`. */
  allowsInfo: boolean;
}

export function parseInfo(report: string): Record<string, string | undefined> {
  return Object.fromEntries(report.split('\r\n').map((line) => line.split(':')));
}

/** Every user may run HELLO, but it is asked second, since old servers and some proxies lack it. */
export async function askServerInfo(client: Redis): Promise<ServerInfo> {
  try {
    const { redis_version: version = '', redis_mode: mode, cluster_enabled } = parseInfo(await client.info());
    if (cluster_enabled === '1') return { version, mode: 'cluster', allowsInfo: true };
    return { version, mode: mode === 'sentinel' ? mode : 'standalone', allowsInfo: true };
  } catch (error) {
    if (!messageOf(error).includes('NOPERM')) throw error;
    const pairs = (await client.hello()) as string[];
    const field = (name: string): string => pairs[pairs.indexOf(name) + 1];
    return { version: field('version'), mode: field('mode') as ServerInfo['mode'], allowsInfo: false };
  }
}
