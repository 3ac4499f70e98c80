import type { Reporter } from '../../core/progress.js';
import type { MemoryUse, Range } from '../../core/store.js';
import { asBuffer, type Backend, boundsOf, type Commit } from '../store/backend.js';
import { type Client, mastersOf, type RedisTarget, withinDeadline } from './connection.js';

/**
 * Runs commands if KEYS[1] holds ARGV[2] (ARGV[1] is "equal"), is absent ("absent"), or in any case ("any").
 * Command n acts on KEYS[n + 1], and stands in ARGV as: name, number of arguments, arguments.
 * Redis refuses a script for want of memory only at its first write, so a commit is whole or nothing.
 */
const COMMIT = `
if ARGV[1] ~= 'any' and redis.call('GET', KEYS[1]) ~= (ARGV[1] == 'equal' and ARGV[2]) then return 0 end
local at = 3
for n = 2, #KEYS do
  local last = at + 1 + tonumber(ARGV[at + 1])
  redis.call(ARGV[at], KEYS[n], unpack(ARGV, at + 2, last))
  at = last + 1
end
return 1`;

/** Lua unpacks at most 8,000 values. */
const MEMBERS_PER_COMMAND = 1000;
const RECONNECT_WAIT_MS = 3000;

type Argument = string | number | Buffer;
type Command = [name: string, key: string, ...parameters: Argument[]];
type Scripted = Client & { commitShard(keyCount: number, parameters: Argument[]): Promise<number> };

// Only the first pair of braces is a hash tag, so those in an id do no harm.
const valueKey = (shard: string, key: string): string => `docqac:{${shard}}:v:${key}`;
const setKey = (shard: string, set: string): string => `docqac:{${shard}}:s:${set}`;
const countersKey = (shard: string): string => `docqac:{${shard}}:c`;

export class RedisBackend implements Backend {
  readonly location: string;
  readonly #target: RedisTarget;
  readonly #client: Scripted;

  private constructor(target: RedisTarget, client: Client) {
    client.defineCommand('commitShard', { lua: COMMIT });
    this.location = target.location;
    this.#target = target;
    this.#client = client as Scripted;
  }

  static async open(target: RedisTarget, reporter: Reporter): Promise<RedisBackend> {
    const backend = new RedisBackend(target, await target.connect({ pipelines: true }));
    const policies = (await backend.#memoryReports()).map((report) => report.maxmemory_policy ?? '');
    // The volatile policies evict only keys that expire: none of our data, but the locks of running jobs.
    const risky = policies.find((policy) => /^(allkeys|volatile)/.test(policy));
    if (risky) {
      const loss = risky.startsWith('allkeys') ? 'documents and searches' : "running jobs' locks";
      reporter.notice(
        `Warning: ${target.location} has the eviction policy ${risky}, so it can lose ${loss} when memory is full. Set maxmemory-policy to noeviction.`,
      );
    }
    return backend;
  }

  async get(shard: string, key: string): Promise<Uint8Array | undefined> {
    return (await this.#ask(this.#client.getBuffer(valueKey(shard, key)))) ?? undefined;
  }

  scan(shard: string, set: string, range: Range): Promise<string[]> {
    const { start, end } = boundsOf(range);
    const [from, to] = [Buffer.concat([Buffer.from('['), start]), Buffer.concat([Buffer.from('('), end])];
    return this.#ask(this.#client.zrangebylex(setKey(shard, set), from, to, 'LIMIT', 0, range.limit));
  }

  async counters(shard: string): Promise<Record<string, number>> {
    const counters = await this.#ask(this.#client.hgetall(countersKey(shard)));
    return Object.fromEntries(Object.entries(counters).map(([name, value]) => [name, Number(value)]));
  }

  async commit(shard: string, commit: Commit): Promise<boolean> {
    const { expect } = commit;
    const commands = commandsOf(shard, commit);
    const keys = [valueKey(shard, expect?.key ?? ''), ...commands.map(([, key]) => key)];
    const condition = expect?.value ? ['equal', asBuffer(expect.value)] : [expect ? 'absent' : 'any', ''];
    const parameters = commands.flatMap(([name, , ...rest]) => [name, rest.length, ...rest]);
    // ioredis flattens an array among the arguments; spreading a long one would overflow the stack.
    return (await this.#ask(this.#client.commitShard(keys.length, [...keys, ...condition, ...parameters]))) === 1;
  }

  /** In a cluster, that of the fullest node. */
  async memory(): Promise<MemoryUse | undefined> {
    return (await this.#memoryReports())
      .map((report) => ({ usedBytes: Number(report.used_memory), limitBytes: Number(report.maxmemory) }))
      .filter(({ limitBytes }) => limitBytes > 0)
      .sort((a, b) => b.usedBytes / b.limitBytes - a.usedBytes / a.limitBytes)[0];
  }

  async close(): Promise<void> {
    this.#client.disconnect();
  }

  async #memoryReports(): Promise<Record<string, string | undefined>[]> {
    const reports = await this.#ask(Promise.all(mastersOf(this.#client).map((node) => node.info('memory'))));
    return reports.map((report) => Object.fromEntries(report.split('\r\n').map((line) => line.split(':'))));
  }

  async #ask<Reply>(reply: Promise<Reply>): Promise<Reply> {
    try {
      return await (this.#client.status === 'ready' ? reply : withinDeadline(reply, RECONNECT_WAIT_MS));
    } catch (cause) {
      throw this.#target.explain(cause);
    }
  }
}

/** Removals come first, so that a commit which frees memory is let through when there is none. */
function commandsOf(shard: string, { delete: deleted = [], set = [], sets = [], increment = {} }: Commit): Command[] {
  return [
    ...deleted.map((key): Command => ['DEL', valueKey(shard, key)]),
    ...set.map(([key, value]): Command => ['SET', valueKey(shard, key), asBuffer(value)]),
    ...sets.flatMap(({ name, add = [], remove = [] }) => [
      ...inGroups(remove).map((members): Command => ['ZREM', setKey(shard, name), ...members]),
      ...inGroups(add).map((members): Command => ['ZADD', setKey(shard, name), ...members.flatMap((m) => [0, m])]),
    ]),
    ...Object.entries(increment).map(([name, by]): Command => ['HINCRBY', countersKey(shard), name, by]),
  ];
}

function inGroups(members: readonly string[]): string[][] {
  return Array.from({ length: Math.ceil(members.length / MEMBERS_PER_COMMAND) }, (_, group) =>
    members.slice(group * MEMBERS_PER_COMMAND, (group + 1) * MEMBERS_PER_COMMAND),
  );
}
