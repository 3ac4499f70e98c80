import type {
  Acceptance,
  Condition,
  DocumentPage,
  DocumentRecord,
  DocumentStore,
  Edit,
  LexicalResult,
  Mark,
  SemanticResult,
  StateCounts,
  Tally,
} from '../core/document-store.js';
import { DocqacError, type Failure } from '../core/errors.js';
import type { BlobName, DocumentEntry, Manifest } from '../core/manifest.js';
import { pagesOf } from '../core/paging.js';
import { RecentReads } from '../core/recent-reads.js';
import type { Shards } from '../infra/backend.js';
import type { RecordStore } from './blobs/record-store.js';
import { unpack } from './packing.js';
import type { Partitions } from './partitions.js';
import { COUNTERS } from './records.js';
import { applyReplacePolicy } from './replace-policy.js';
import * as transitions from './transitions.js';

const RECENT_MS = 1000;
const MARK_PAGE = 500;

type Current = DocumentRecord | undefined;

function entryOf(record: Current): DocumentEntry | undefined {
  return record?.state === 'deleted' ? undefined : (record as DocumentEntry | undefined);
}

function meets(entry: DocumentEntry, { generation = entry.generation, originKind }: Condition = {}): boolean {
  return entry.generation === generation && (!originKind || entry.origin?.kind === originKind);
}

/** A collection's documents on any backend. Each write applies a transition to the record by compare-and-swap. */
export class Documents implements DocumentStore {
  readonly #records: RecordStore;
  readonly #backend: Shards;
  readonly #partitions: Partitions;
  readonly #recent = new RecentReads(RECENT_MS);

  constructor(records: RecordStore) {
    this.#records = records;
    this.#backend = records.shards;
    this.#partitions = records.partitions;
  }

  async record(id: string): Promise<Current> {
    return (await this.#records.read(id)).record;
  }

  async entry(id: string): Promise<DocumentEntry | undefined> {
    const entry = entryOf(await this.record(id));
    this.#recent.forget(id);
    return entry;
  }

  recentEntry(id: string): Promise<DocumentEntry | undefined> {
    return this.#recent.get(id, this.#readForRecent);
  }

  /** A document that is missing or unpublished is not remembered, so that it shows as soon as it is published. */
  readonly #readForRecent = async (id: string): Promise<DocumentEntry | undefined> => {
    const entry = entryOf(await this.record(id));
    if (!entry?.manifest) this.#recent.forget(id);
    return entry;
  };

  packed(id: string, name: BlobName | 'input'): Promise<Uint8Array | undefined> {
    return this.#records.packed(id, name);
  }

  async blob(id: string, manifest: Manifest, name: BlobName): Promise<Uint8Array | undefined> {
    const hash = manifest.blobs[name];
    const bytes = unpack(await this.packed(id, name), hash);
    if (bytes || !hash) return bytes;
    const current = (await this.entry(id))?.manifest;
    if (current?.generation !== manifest.generation || current.blobs[name] !== hash) return undefined;
    // A rebuild may have dropped the blob and put it back between the two reads.
    const again = unpack(await this.packed(id, name), hash);
    if (again) return again;
    const remedy =
      name === 'original'
        ? 'Delete the document, then ingest it again.'
        : name === 'content'
          ? 'Ingest the document again.'
          : 'It is rebuilt from the text; try again shortly.';
    throw new DocqacError('damaged_data', `The stored ${name} of "${id}" is damaged. ${remedy}`);
  }

  async ids({ after, limit }: { after?: string; limit: number }): Promise<{ ids: string[]; next?: string }> {
    const ids = await this.#partitions.scan('stored', after, limit + 1);
    return { ids: ids.slice(0, limit), next: ids.length > limit ? ids[limit - 1] : undefined };
  }

  async list(page: { after?: string; limit: number }): Promise<DocumentPage> {
    const { ids, next } = await this.ids(page);
    return { entries: await this.#entriesOf(ids), ...(next !== undefined && { next }) };
  }

  async *entries(pageSize = 1000): AsyncGenerator<DocumentEntry[]> {
    const pages = pagesOf(({ after, limit }) => this.#partitions.scan('stored', after, limit), pageSize);
    for await (const ids of pages) yield await this.#entriesOf(ids);
  }

  async *marked(mark: Mark): AsyncGenerator<string[]> {
    for (const shard of this.#partitions.shards) {
      yield* pagesOf((range) => this.#backend.scan(shard, mark, range), MARK_PAGE);
    }
  }

  async tally(): Promise<Tally> {
    const parts = await Promise.all(this.#partitions.shards.map((shard) => this.#backend.counters(shard)));
    const tally = {} as Tally;
    for (const name of COUNTERS) tally[name] = parts.reduce((sum, part) => sum + (part[name] ?? 0), 0);
    return tally;
  }

  async counts(): Promise<StateCounts> {
    const { queued, semantic, parked, ready, failed } = await this.tally();
    return { queued, suggestible: semantic + parked, ready, failed };
  }

  async accept(id: string, edit: Edit, only?: Condition): Promise<Acceptance> {
    let previous: DocumentEntry | undefined;
    const written = await this.#advance(id, (current) => {
      previous = entryOf(current);
      if (previous && !meets(previous, only)) return undefined;
      const origin = applyReplacePolicy(previous, edit, !edit.input || edit.input.hash === previous?.digest);
      return transitions.accepted(id, current, { ...edit, origin });
    });
    const entry = (written ?? previous) as DocumentEntry;
    if (!previous) return { outcome: 'created', entry };
    return { outcome: previous.generation === entry.generation ? 'unchanged' : 'updated', entry, previous };
  }

  async reject(id: string, failure: Failure, edit: Omit<Edit, 'input'>): Promise<void> {
    await this.#advance(id, (current) => {
      const origin = applyReplacePolicy(entryOf(current), edit, false);
      return transitions.rejected(id, current, failure, { origin, lexicalOnly: edit.lexicalOnly });
    });
  }

  remove(id: string, only?: Condition): Promise<Current> {
    return this.#advance(id, (current) => {
      const entry = entryOf(current);
      return entry && meets(entry, only) ? transitions.removed(entry) : undefined;
    });
  }

  retry(id: string): Promise<Current> {
    return this.#advance(id, transitions.retried);
  }

  requestRebuild(id: string): Promise<Current> {
    return this.#advance(id, transitions.rebuildRequested);
  }

  expedite(id: string): Promise<Current> {
    return this.#advance(id, transitions.expedited);
  }

  publishLexical(from: DocumentRecord, result: LexicalResult): Promise<Current> {
    return this.#advance(from.id, (current) => transitions.lexicalPublished(current, from, result));
  }

  publishSemantic(from: DocumentRecord, result: SemanticResult): Promise<Current> {
    return this.#advance(from.id, (current) => transitions.semanticPublished(current, from, result));
  }

  deferToOcr(from: DocumentRecord): Promise<Current> {
    return this.#advance(from.id, (current) => transitions.deferredToOcr(current, from));
  }

  fail(from: DocumentRecord, failure: Failure, keepsInput: boolean): Promise<Current> {
    return this.#advance(from.id, (current) => transitions.failed(current, from, failure, keepsInput));
  }

  async clearLeftovers(from: DocumentRecord): Promise<boolean> {
    let step: transitions.Step | undefined;
    await this.#advance(from.id, (current) => {
      step = transitions.leftoversCleared(current, from);
      return step;
    });
    return step !== undefined;
  }

  async #entriesOf(ids: string[]): Promise<DocumentEntry[]> {
    return (await Promise.all(ids.map((id) => this.record(id)))).flatMap((record) => entryOf(record) ?? []);
  }

  /** Returns the record that was written, if any. */
  #advance(id: string, stepFrom: (current: Current) => transitions.Step | undefined): Promise<Current> {
    return this.#records.advance(id, stepFrom).finally(() => this.#recent.forget(id));
  }
}
