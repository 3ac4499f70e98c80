import type { Evictions } from '../../core/audit.js';
import { DocqacError } from '../../core/errors.js';
import type { Reporter } from '../../core/progress.js';
import { RecentReads } from '../../core/recent-reads.js';
import type { MemoryUse, Range } from '../../core/store.js';
import { asBuffer, type Backend, boundsOf, type Commit, type Inventory } from '../backend.js';
import { type Client, mastersOf, type RedisTarget, withinDeadline } from './connection.js';
import { parseInfo } from './server-info.js';

/**
 * Runs commands if KEYS[1] holds ARGV[2] (ARGV[1] is "equal"), is absent ("absent"), or in any case ("any").
 * Command n acts on KEYS[n + 1], and stands in ARGV as: name, number of arguments, arguments.
 * A ZSCORE, which comes first, is a condition too: the member must be there.
 * Redis refuses a script for want of memory only at its first write, so a commit is whole or nothing.
 */
const COMMIT = `
if ARGV[1] ~= 'any' and redis.call('GET', KEYS[1]) ~= (ARGV[1] == 'equal' and ARGV[2]) then return 0 end
local at = 3
for n = 2, #KEYS do
  local last = at + 1 + tonumber(ARGV[at + 1])
  local reply = redis.call(ARGV[at], KEYS[n], unpack(ARGV, at + 2, last))
  if ARGV[at] == 'ZSCORE' and not reply then return 0 end
  at = last + 1
end
return 1`;

/** Lua unpacks at most 8,000 values. */
const MEMBERS_PER_COMMAND = 1000;
const RECONNECT_WAIT_MS = 3000;
/** The eviction policy can be changed while Redis runs, so writers ask for it again this often. */
const POLICY_MS = 1000;
const KEYS_PER_SCAN = 5000;

type Argument = string | number | Buffer;
type Command = [name: string, key: string, ...parameters: Argument[]];
type Scripted = Client & { commitShard(keyCount: number, parameters: Argument[]): Promise<number> };

// Only the first pair of braces is a hash tag, so those in an id do no harm.
const valueKey = (shard: string, key: string): string => `docqac:{${shard}}:v:${key}`;
const setKey = (shard: string, set: string): string => `docqac:{${shard}}:s:${set}`;
const countersKey = (shard: string): string => `docqac:{${shard}}:c`;

export class RedisBackend implements Backend, Inventory {
  readonly inventory = this;
  readonly location: string;
  readonly #target: RedisTarget;
  readonly #client: Scripted;
  readonly #recent = new RecentReads(POLICY_MS);

  private constructor(target: RedisTarget, client: Client) {
    client.defineCommand('commitShard', { lua: COMMIT });
    this.location = target.location;
    this.#target = target;
    this.#client = client as Scripted;
  }

  static async open(target: RedisTarget, reporter: Reporter): Promise<RedisBackend> {
    const backend = new RedisBackend(target, await target.connect({ pipelines: true }));
    if (!target.server.allowsInfo) {
      reporter.notice(
        `Warning: ${target.location} refuses INFO, so docqac cannot check that it never evicts, or pause before it is full. Add +info to the user's ACL rules.`,
      );
    }
    // The volatile policies evict only keys that expire: none of our data, but the locks of running jobs.
    const risky = await backend.#policyLike('volatile');
    if (risky) {
      reporter.notice(
        `Warning: ${target.location} has the eviction policy ${risky}, so it can lose running jobs' locks when memory is full. Set maxmemory-policy to noeviction.`,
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
    const refusal = await this.#recent.get('refusal', () => this.#refusal());
    if (refusal) {
      const publicMessage = 'The store may evict data, so it takes no writes. Set its maxmemory-policy to noeviction.';
      throw new DocqacError('invalid_setting', refusal, { publicMessage });
    }
    const { expect } = commit;
    const commands = commandsOf(shard, commit);
    const keys = [valueKey(shard, expect?.key ?? ''), ...commands.map(([, key]) => key)];
    const condition = expect?.value ? ['equal', asBuffer(expect.value)] : [expect ? 'absent' : 'any', ''];
    const parameters = commands.flatMap(([name, , ...rest]) => [name, rest.length, ...rest]);
    // ioredis flattens an array among the arguments; spreading a long one would overflow the stack.
    return (await this.#ask(this.#client.commitShard(keys.length, [...keys, ...condition, ...parameters]))) === 1;
  }

  /** In a cluster, this is the memory of the fullest node. */
  async memory(): Promise<MemoryUse | undefined> {
    return (await this.#reports('memory'))
      .map((report) => ({ usedBytes: Number(report.used_memory), limitBytes: Number(report.maxmemory) }))
      .filter(({ limitBytes }) => limitBytes > 0)
      .sort((a, b) => b.usedBytes / b.limitBytes - a.usedBytes / a.limitBytes)[0];
  }

  async has(shard: string, key: string): Promise<boolean> {
    return (await this.#ask(this.#client.exists(valueKey(shard, key)))) === 1;
  }

  async *keysAfter(shardPrefix: string, keyPrefix: string): AsyncGenerator<string> {
    const pattern = `${valueKey(`${shardPrefix}*`, keyPrefix)}*`;
    const separator = `}:v:${keyPrefix}`;
    for (const node of mastersOf(this.#client)) {
      let cursor = '0';
      do {
        const [next, keys] = await this.#ask(node.scan(cursor, 'MATCH', pattern, 'COUNT', KEYS_PER_SCAN));
        yield* keys.map((key) => key.slice(key.indexOf(separator) + separator.length));
        cursor = next;
      } while (cursor !== '0');
    }
  }

  async evictions(): Promise<Evictions> {
    const keys = (await this.#reports('stats')).reduce((sum, report) => sum + Number(report.evicted_keys ?? 0), 0);
    return { keys, refusal: await this.#refusal() };
  }

  async close(): Promise<void> {
    this.#client.disconnect();
  }

  async #refusal(): Promise<string | undefined> {
    const policy = await this.#policyLike('allkeys');
    if (!policy) return undefined;
    return `${this.location} has the eviction policy ${policy}, which discards documents when memory is full, so docqac does not write to it. Set maxmemory-policy to noeviction (redis-cli config set maxmemory-policy noeviction, and in redis.conf), or use another Redis.`;
  }

  /** The eviction policy of any node, if its name starts with the given prefix. */
  async #policyLike(family: 'allkeys' | 'volatile'): Promise<string | undefined> {
    const policies = (await this.#reports('memory')).map((report) => report.maxmemory_policy);
    return policies.find((policy) => policy?.startsWith(family));
  }

  async #reports(section: 'memory' | 'stats'): Promise<Record<string, string | undefined>[]> {
    if (!this.#target.server.allowsInfo) return [];
    const reports = await this.#ask(Promise.all(mastersOf(this.#client).map((node) => node.info(section))));
    return reports.map(parseInfo);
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
function commandsOf(shard: string, commit: Commit): Command[] {
  const { expectMember, delete: deleted = [], set = [], sets = [], increment = {} } = commit;
  return [
    ...(expectMember ? [['ZSCORE', setKey(shard, expectMember.set), expectMember.member] as Command] : []),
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
