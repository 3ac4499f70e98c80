import { setTimeout as sleep } from 'node:timers/promises';
import type { PackedBlob } from '../../core/document-store.js';
import { DocqacError, hasCode } from '../../core/errors.js';
import { pagesOf } from '../../core/paging.js';
import type { Reporter } from '../../core/progress.js';
import type { CollectionStore, MoveReport } from '../../core/store.js';
import { isSameValue } from '../../infra/backend.js';
import { BoundedTasks } from '../../infra/bounded-tasks.js';
import type { Address } from '../../infra/objects/object-store.js';
import { withRetries } from '../../infra/retry.js';
import { changeCatalog, readCatalog } from '../catalog.js';
import { unpack } from '../packing.js';
import { blobHashesOf } from '../records.js';
import { collectGarbage, readParts, replaceSegments, writeSegment } from '../segments.js';
import { hasUnused, revokeLeases } from './collector.js';
import { FRESH_MS, type Locations } from './locations.js';
import type { RecordStore } from './record-store.js';
import { locationOfSegment } from './segment-parts.js';

const PAGE = 500;
/** A fault that lasts longer ends the move. Running it again goes on from there. */
const RETRY = { forMs: 30_000 };
/** Bounds the documents that are copied at once by their likely size. */
const BYTES_A_WORD = 20;

export interface MovingCollection {
  collection: CollectionStore;
  records: RecordStore;
}

/** One run of `docqac blobs move`. Each document changes place in one swap of its record, like any other write. */
class Move {
  readonly #unreadable = new Set<string>();
  #documents = 0;
  #bytes = 0;

  constructor(
    private readonly locations: Locations,
    private readonly target: string | undefined,
    private readonly reporter: Reporter,
  ) {}

  get report(): MoveReport {
    return { documents: this.#documents, bytes: this.#bytes, unreadable: [...this.#unreadable].sort() };
  }

  readonly #isElsewhere = ({ location }: { location?: string }): boolean => location !== this.target;
  readonly #isSegmentElsewhere = ({ id }: { id: string }): boolean => locationOfSegment(id) !== this.target;

  async copy({ collection, records }: MovingCollection): Promise<void> {
    // From here on, no write that began before the move can come to name the old place.
    await revokeLeases(records, Infinity, this.#isElsewhere);
    await changeCatalog(collection, ({ unlisted }) => {
      for (const segment of unlisted.filter(this.#isSegmentElsewhere)) segment.expiresMs = 0;
    });
    const tasks = new BoundedTasks();
    for await (const ids of pagesOf(({ after, limit }) => records.partitions.scan('stored', after, limit), PAGE)) {
      await this.#checkTarget();
      const found = await Promise.all(ids.map((id) => this.#unlessUnreadable(records, id, () => records.read(id))));
      for (const { id, inputBytes = 0, manifest } of found.flatMap((stored) => stored?.record ?? [])) {
        await tasks.start(inputBytes + BYTES_A_WORD * (manifest?.words ?? 0), () =>
          this.#unlessUnreadable(records, id, () => withRetries(() => this.#copyDocument(records, id), RETRY)),
        );
      }
    }
    await tasks.drain();
    await withRetries(() => this.#copySegments(collection), RETRY);
  }

  /** Waits until the old place holds nothing of this collection. */
  async clear({ collection, records }: MovingCollection): Promise<void> {
    for (let isTold = false; ; isTold = true) {
      await this.#checkTarget();
      await withRetries(() => collectGarbage(collection).then(() => collection.collectBlobs()), RETRY);
      if (this.#unreadable.size > 0 || !(await hasUnused(records, this.#isElsewhere))) return;
      if (!isTold) {
        this.reporter.notice(
          `The blobs of "${collection.name}" are in their new place. The old copies are deleted once --blob-grace-seconds have passed; if you stop this command, a worker does that.`,
        );
      }
      await sleep(FRESH_MS);
    }
  }

  async #checkTarget(): Promise<void> {
    if ((await this.locations.current()) === this.target) return;
    throw new DocqacError('conflict', 'Another move has sent the blobs elsewhere since this one began. Let it finish.');
  }

  async #unlessUnreadable<Result>({ collection }: RecordStore, id: string, work: () => Promise<Result>) {
    try {
      return await work();
    } catch (error) {
      if (!hasCode(error, 'damaged_data') && !hasCode(error, 'newer_format')) throw error;
      this.#unreadable.add(`${collection}/${id}`);
    }
  }

  async #copyDocument(records: RecordStore, id: string): Promise<void> {
    for (let isCopied = false; ; ) {
      const stored = await records.read(id);
      const hashes = blobHashesOf(stored.record);
      const placeOf = (name: string) => stored.bundles.find(({ blobs }) => name in blobs) ?? {};
      const due = Object.keys(hashes).filter((name) => this.#isElsewhere(placeOf(name)));
      if (due.length === 0) {
        if (isCopied) this.reporter.progress({ task: 'Moving', unit: 'documents', done: ++this.#documents });
        return;
      }
      await this.#checkTarget();
      const blobs: Record<string, PackedBlob> = {};
      let isMissing = false;
      // Input gets a bundle of its own, since it is released long before the rest.
      for (const name of due.includes('input') ? ['input'] : due) {
        const bytes = await records.fetch(id, stored, name);
        if (bytes && unpack(bytes, hashes[name])) blobs[name] = { hash: hashes[name], bytes };
        else isMissing = true;
      }
      if (isMissing) {
        if (!isSameValue(stored.value, (await records.read(id)).value)) continue;
        throw new DocqacError('damaged_data', `A blob of "${id}" is missing or damaged.`);
      }
      if (!(await records.swap(id, stored, { record: stored.record, blobs }, { isCopy: true }))) continue;
      isCopied = true;
      for (const { bytes } of Object.values(blobs)) this.#bytes += bytes.length;
    }
  }

  async #copySegments(collection: CollectionStore): Promise<void> {
    for (;;) {
      await this.#checkTarget();
      const segment = (await readCatalog(collection)).segments.find(this.#isSegmentElsewhere);
      if (!segment) return;
      // A lost part is copied as an empty one, and the first reader has the segment built again.
      const parts = (await readParts(collection, segment)).map((part) => part ?? new Uint8Array());
      const copy = await writeSegment(collection, { parts, documents: segment.documents });
      await replaceSegments(collection, [segment.id], copy, ([now]) => now.deleted);
      this.#bytes += copy.bytes;
    }
  }
}

export async function moveBlobs(
  locations: Locations,
  address: Address | undefined,
  collections: () => Promise<MovingCollection[]>,
  reporter: Reporter,
): Promise<MoveReport> {
  const move = new Move(locations, await locations.direct(address), reporter);
  // A write into the store itself takes no lease, so other processes are given the time to notice.
  await sleep(FRESH_MS);
  const all = await collections();
  for (const each of all) await move.copy(each);
  for (const each of all) await move.clear(each);
  return move.report;
}
