import { lstat } from 'node:fs/promises';
import { DocqacError } from '../../core/errors.js';
import type { DocumentEntry } from '../../core/manifest.js';
import type { CollectionStore, Store } from '../../core/store.js';
import { BoundedTasks } from '../../infra/bounded-tasks.js';
import { type DiskOrigin, isOnDisk } from '../../store/replace-policy.js';
import type { IdSet } from '../id-set.js';
import { remove } from '../submit.js';
import { type FileStamp, forgetStamp } from './stamps.js';

/** The largest share that is pruned without --force. An unmounted drive looks like a folder of deleted files. */
const LARGEST_SHARE = 1 / 5;

/** What a run found under one named path. */
export interface PathScan {
  root: string;
  hasWalkError: boolean;
  /** How many ids it saw there. */
  seen: number;
  /** The files of records that were read to their end with no bad record. */
  wholeFiles: Set<string>;
  /** Stamps and document counts. They are written after pruning, because a skipped file's ids are not seen. */
  stamps: [FileStamp, number][];
}

interface Stale {
  id: string;
  generation: number;
  origin: DiskOrigin;
}

async function isGone(path: string): Promise<boolean> {
  return lstat(path).then(
    () => false,
    ({ code }) => code === 'ENOENT' || code === 'ENOTDIR',
  );
}

/** The documents from `root` that this run did not see. The entries of seen ids are not read. */
async function* unseen(
  { documents }: CollectionStore,
  root: string,
  seen: IdSet,
  idPrefix: string,
): AsyncGenerator<Stale> {
  const isRoots = (entry?: DocumentEntry): entry is DocumentEntry & Stale =>
    isOnDisk(entry?.origin) && entry.origin.root === root;
  for await (const ids of documents.marked('stored')) {
    const others = ids.filter((id) => id.startsWith(idPrefix) && !seen.has(id));
    const entries = await Promise.all(others.map((id) => documents.entry(id)));
    for (const { id, generation, origin } of entries.filter(isRoots)) yield { id, generation, origin };
  }
}

/** Deletes the documents whose file or record no longer exists under the root. Excluded files are kept. */
export async function prune(
  store: Store,
  name: string,
  scan: PathScan,
  { seen, idPrefix = '', force }: { seen: IdSet; idPrefix?: string; force?: boolean },
): Promise<number> {
  if (scan.hasWalkError) {
    throw new DocqacError('conflict', 'Nothing was pruned, because not all of it could be read. Mend that first.');
  }
  const collection = store.collection(name);
  const stale: Stale[] = [];
  const recordFiles = new Map<string, Promise<boolean>>();
  let total = scan.seen;
  for await (const document of unseen(collection, scan.root, seen, idPrefix)) {
    const { kind, path } = document.origin;
    total++;
    if (kind === 'record' && !recordFiles.has(path)) recordFiles.set(path, isGone(path));
    if (scan.wholeFiles.has(path) || (await (recordFiles.get(path) ?? isGone(path)))) stale.push(document);
  }
  if (!force && stale.length > LARGEST_SHARE * total) {
    const cause = `${stale.length} of its ${total} documents have gone, which is more than a fifth`;
    throw new DocqacError('conflict', `Nothing was pruned: ${cause}. Check that it is mounted, then add --force.`);
  }
  const tasks = new BoundedTasks();
  let pruned = 0;
  for (const { id, generation } of stale) {
    await tasks.start(0, async () => {
      if (await remove({ store }, name, id, { generation })) pruned++;
    });
  }
  await tasks.drain();
  for (const [path, gone] of recordFiles) if (await gone) await forgetStamp(collection, path);
  return pruned;
}
