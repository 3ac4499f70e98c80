import { lstat } from 'node:fs/promises';
import { DocqacError } from '../../core/errors.js';
import type { DocumentEntry } from '../../core/manifest.js';
import type { CollectionStore, Store } from '../../core/store.js';
import { BoundedTasks } from '../../infra/bounded-tasks.js';
import { type DiskOrigin, isOnDisk } from '../../store/replace-policy.js';
import type { IdSet } from '../id-set.js';
import { remove } from '../submit.js';
import { type FileStamp, forgetStamp } from './stamps.js';

/** Without --force. An unmounted share looks like a folder whose files have all been deleted. */
const LARGEST_SHARE = 1 / 5;

/** What a run found under one named path. */
export interface PathScan {
  root: string;
  hasWalkError: boolean;
  /** How many ids it met there. */
  met: number;
  /** The files of records that were read to their end with no bad record. */
  wholeFiles: Set<string>;
  /** With their files' numbers of documents. They wait for the prune, which must see those files' ids until it succeeds. */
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

/** The root's documents that the run did not meet. Only those that it did not meet are read. */
async function* unmet(
  { documents }: CollectionStore,
  root: string,
  met: IdSet,
  idPrefix: string,
): AsyncGenerator<Stale> {
  const isRoots = (entry?: DocumentEntry): entry is DocumentEntry & Stale =>
    isOnDisk(entry?.origin) && entry.origin.root === root;
  for await (const ids of documents.marked('stored')) {
    const others = ids.filter((id) => id.startsWith(idPrefix) && !met.has(id));
    const entries = await Promise.all(others.map((id) => documents.entry(id)));
    for (const { id, generation, origin } of entries.filter(isRoots)) yield { id, generation, origin };
  }
}

/** Deletes the documents whose file, or whose record, has left the root. An excluded file has not left. */
export async function prune(
  store: Store,
  name: string,
  scan: PathScan,
  { met, idPrefix = '', force }: { met: IdSet; idPrefix?: string; force?: boolean },
): Promise<number> {
  if (scan.hasWalkError) {
    throw new DocqacError('conflict', 'Nothing was pruned, because not all of it could be read. Mend that first.');
  }
  const collection = store.collection(name);
  const stale: Stale[] = [];
  const recordFiles = new Map<string, Promise<boolean>>();
  let total = scan.met;
  for await (const document of unmet(collection, scan.root, met, idPrefix)) {
    const { kind, path } = document.origin;
    total++;
    if (kind === 'record' && !recordFiles.has(path)) recordFiles.set(path, isGone(path));
    if (scan.wholeFiles.has(path) || (await (recordFiles.get(path) ?? isGone(path)))) stale.push(document);
  }
  if (!force && stale.length > LARGEST_SHARE * total) {
    const cause = `${stale.length} of its ${total} documents have gone, which is more than a fifth`;
    throw new DocqacError('conflict', `Nothing was pruned: ${cause}. Check that it is mounted, then add --force.`);
  }
  const window = new BoundedTasks();
  let pruned = 0;
  for (const { id, generation } of stale) {
    await window.start(0, async () => {
      if (await remove({ store }, name, id, { generation })) pruned++;
    });
  }
  await window.drain();
  for (const [path, gone] of recordFiles) if (await gone) await forgetStamp(collection, path);
  return pruned;
}
