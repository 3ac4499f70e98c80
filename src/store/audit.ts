import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Auditor, Findings } from '../core/audit.js';
import type { Mark } from '../core/document-store.js';
import { hasCode } from '../core/errors.js';
import type { BlobName, DocumentEntry } from '../core/manifest.js';
import { collectPages, pagesOf } from '../core/paging.js';
import type { Inventory, Shards } from '../infra/backend.js';
import { Partitions } from './partitions.js';
import {
  blobKey,
  blobNamesOf,
  commitOf,
  decodeStored,
  GAUGES,
  MARKS,
  recordKey,
  type StoredRecord,
} from './records.js';
import { rebuildRequested, type Step, textLost } from './transitions.js';

type Options = Parameters<Auditor['audit']>[0];

const AT_ONCE = 200;
const MARK_PAGE = 5000;
const MARK_NAMES = Object.keys(MARKS) as Mark[];
/** Changes with each correction of a partition's counters, so that two repairs cannot both apply theirs. */
const RECOUNT_KEY = 'recount';
/** The blobs that a lost record may have referred to. */
const EVERY_BLOB = Object.keys({
  input: 0,
  content: 0,
  trie: 0,
  concordance: 0,
  chunks: 0,
  bm25: 0,
  keyphrases: 0,
  vectors: 0,
  hnsw: 0,
  summary: 0,
  mentions: 0,
  original: 0,
} satisfies Record<BlobName | 'input', 0>);

/** One document as it is stored. */
interface Observation extends StoredRecord {
  wrongMarks: Mark[];
  isLost: boolean;
  /** The transition that repairs its missing blobs. */
  step: Step | undefined;
}

/** Compares one partition's records with its blobs, marks and counters. */
class PartitionAudit {
  /** What the counters should hold. */
  readonly #gauges = Object.fromEntries(Object.keys(GAUGES).map((name) => [name, 0]));
  readonly #faulty = new Map<string, Observation>();
  #hasUnreadable = false;

  constructor(
    private readonly shards: Shards,
    private readonly inventory: Inventory,
    private readonly shard: string,
    private readonly findings: Findings,
  ) {}

  async run(recordIds: string[], { repair, visit }: Options): Promise<void> {
    const { shards, shard } = this;
    const recount = { key: RECOUNT_KEY, value: await shards.get(shard, RECOUNT_KEY) };
    const counters = await shards.counters(shard);
    const marked = new Map(
      await Promise.all(MARK_NAMES.map(async (mark) => [mark, await this.#members(mark)] as const)),
    );
    const ids = [...new Set([...recordIds, ...[...marked.values()].flatMap((members) => [...members])])];
    while (ids.length > 0) {
      const check = (id: string): Promise<void> =>
        this.#check(id, (mark) => marked.get(mark)?.has(id) === true, visit).catch((error) => this.#passOver(error));
      await Promise.all(ids.splice(0, AT_ONCE).map(check));
    }
    // The records add up to the counters only if all were read, and nobody wrote meanwhile.
    const isComparable = !this.#hasUnreadable && isDeepStrictEqual(counters, await shards.counters(shard));
    const corrections = Object.entries(isComparable ? this.#gauges : {})
      .map(([name, due]) => [name, due - (counters[name] ?? 0)] as const)
      .filter(([, change]) => change !== 0);
    this.findings.isMiscounted ||= corrections.length > 0;
    if (!repair || corrections.length + this.#faulty.size === 0) return;
    // Files of records must be read again. The `displaced` counter may have been lost too, so it jumps to a value
    // that no file's stamp can match.
    const increment = { ...Object.fromEntries(corrections), displaced: Math.floor(Date.now() / 1000) };
    await shards.commit(shard, { expect: recount, set: [[RECOUNT_KEY, Buffer.from(randomUUID())]], increment });
    for (const [id, observation] of this.#faulty) await this.#repair(id, observation);
  }

  /** A record that this release cannot read is left untouched, and must not stop the run. */
  #passOver(error: unknown): void {
    if (!hasCode(error, 'newer_format') && !hasCode(error, 'damaged_data')) throw error;
    this.#hasUnreadable = true;
  }

  #members(mark: Mark): Promise<Set<string>> {
    return collectPages(pagesOf((range) => this.shards.scan(this.shard, mark, range), MARK_PAGE));
  }

  async #check(id: string, wasMarked: (mark: Mark) => boolean, visit: Options['visit']): Promise<void> {
    const { findings } = this;
    let seen = await this.#observe(id, wasMarked);
    if (isFaulty(seen)) seen = await this.#observeAtRest(id);
    const { record, isLost, step, wrongMarks } = seen;
    if (isFaulty(seen)) this.#faulty.set(id, seen);
    if (isLost) findings.lost.push(id);
    else if (step) findings.unindexed.push(id);
    findings.isMiscounted ||= wrongMarks.length > 0;
    if (!record) return;
    for (const [name, measure] of Object.entries(GAUGES)) this.#gauges[name] += Number(measure(record));
    if (isLost || record.state === 'deleted') return;
    findings.counts[record.state]++;
    await visit(record as DocumentEntry);
  }

  /** A write between two reads looks like a fault, so a fault counts only if the record did not change. */
  async #observeAtRest(id: string): Promise<Observation> {
    const { shards, shard } = this;
    const isMarked = async (mark: Mark): Promise<boolean> =>
      (await shards.scan(shard, mark, { prefix: id, limit: 1 }))[0] === id;
    for (;;) {
      const seen = await this.#observe(id, isMarked);
      if (isDeepStrictEqual(seen.value, await shards.get(shard, recordKey(id)))) return seen;
    }
  }

  async #observe(id: string, isMarked: (mark: Mark) => boolean | Promise<boolean>): Promise<Observation> {
    const stored = decodeStored(id, await this.shards.get(this.shard, recordKey(id)));
    const { record, bundles } = stored;
    // Redis cannot lose what is in a folder or a bucket.
    const names = blobNamesOf(record).filter((name) => !bundles.some(({ blobs }) => name in blobs));
    const [marks, present] = await Promise.all([
      Promise.all(MARK_NAMES.map(isMarked)),
      Promise.all(names.map((name) => this.inventory.has(this.shard, blobKey(id, name)))),
    ]);
    const wrongMarks = MARK_NAMES.filter((mark, n) => marks[n] !== Boolean(record && MARKS[mark](record)));
    const missing = names.filter((_name, n) => !present[n]);
    if (!record || missing.length === 0) {
      return { ...stored, wrongMarks, isLost: !record && wrongMarks.includes('stored'), step: undefined };
    }
    // A queued edit replaces every published blob, so only its own input matters.
    const isQueued = record.state === 'queued';
    const lostStep = missing.includes(isQueued ? 'input' : 'content') ? textLost(record) : undefined;
    const step = lostStep ?? (isQueued || missing.join() === 'input' ? undefined : rebuildRequested(record));
    return { ...stored, wrongMarks, isLost: lostStep !== undefined, step };
  }

  async #repair(id: string, observation: Observation): Promise<void> {
    const { value, record, wrongMarks, step } = observation;
    const expect = { key: recordKey(id), value };
    const sets = wrongMarks.map((name) =>
      record && MARKS[name](record) ? { name, add: [id] } : { name, remove: [id] },
    );
    const orphans = record ? [] : EVERY_BLOB.map((name) => blobKey(id, name));
    const isRepaired =
      (await this.shards.commit(this.shard, { expect, sets, delete: orphans })) &&
      (!step || (await this.shards.commit(this.shard, commitOf(id, observation, step))));
    if (isRepaired) return;
    // A worker wrote the record meanwhile, as when it asks for a rebuild. What was lost is still lost.
    const now = await this.#observeAtRest(id);
    if (isFaulty(now)) await this.#repair(id, now);
  }
}

function isFaulty({ wrongMarks, step }: Observation): boolean {
  return wrongMarks.length > 0 || step !== undefined;
}

export async function auditDocuments(
  shards: Shards,
  inventory: Inventory,
  collection: string,
  options: Options,
): Promise<Findings> {
  const partitions = new Partitions(shards, collection);
  // The marks cannot list the records, since they may be what was lost.
  const recordIds = new Map(partitions.shards.map((shard) => [shard, [] as string[]]));
  for await (const id of inventory.keysAfter(`${collection}/`, recordKey(''))) {
    recordIds.get(partitions.shardOf(id))?.push(id);
  }
  const counts = { queued: 0, suggestible: 0, ready: 0, failed: 0 };
  const findings: Findings = { lost: [], unindexed: [], isMiscounted: false, counts };
  for (const [shard, ids] of recordIds) await new PartitionAudit(shards, inventory, shard, findings).run(ids, options);
  findings.lost.sort();
  return findings;
}
