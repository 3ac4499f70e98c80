import type { Shards } from '../infra/backend.js';

/** Part of the stored format: a document's place follows from its id. */
const PARTITIONS = 16;

/** The shards that a collection's documents are spread over. */
export class Partitions {
  readonly shards: readonly string[];
  readonly #backend: Shards;

  constructor(backend: Shards, collection: string) {
    this.#backend = backend;
    this.shards = Array.from({ length: PARTITIONS }, (_, partition) => `${collection}/${partition}`);
  }

  /** Uses the top bits of the id's FNV-1a hash, mixed once more because the last character barely affects them. */
  shardOf(id: string): string {
    let hash = 0x811c9dc5;
    for (let at = 0; at < id.length; at++) hash = Math.imul(hash ^ id.charCodeAt(at), 0x01000193);
    return this.shards[Math.floor(((Math.imul(hash, 0x9e3779b1) >>> 0) / 2 ** 32) * PARTITIONS)];
  }

  /** The first `limit` members after `after` of a set that is spread over all partitions, in byte order. */
  async scan(set: string, after: string | undefined, limit: number): Promise<string[]> {
    const share = Math.min(limit, Math.ceil((2 * limit) / PARTITIONS) + 4);
    const parts = await Promise.all(
      this.shards.map((shard) => this.#backend.scan(shard, set, { after, limit: share })),
    );
    const members = inByteOrder(parts.flat());
    // A partition that returned its full share may have more members, so the merge is complete only up to its last one.
    const [horizon] = inByteOrder(parts.flatMap((part) => part.slice(share - 1)));
    const certain = members.slice(0, Math.min(limit, horizon === undefined ? limit : members.indexOf(horizon) + 1));
    if (horizon === undefined || certain.length === limit) return certain;
    return [...certain, ...(await this.scan(set, horizon, limit - certain.length))];
  }
}

function inByteOrder(members: string[]): string[] {
  return members
    .map((member) => Buffer.from(member))
    .sort(Buffer.compare)
    .map(String);
}
