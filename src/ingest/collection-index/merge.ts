import type { CollectionStore } from '../../core/store.js';
import { type Catalog, changeCatalog, discard, readCatalog, retire, type SegmentEntry } from '../../store/catalog.js';
import { collectGarbage, hasGarbage, readParts, replaceSegments, writeSegment } from '../../store/segments.js';
import { planMerge } from './merge-policy.js';
import type { SegmentTasks } from './segment-tasks.js';

async function dueMerge(collection: CollectionStore, { segments, backfill }: Catalog): Promise<SegmentEntry[]> {
  const { lexical, semantic } = await collection.documents.tally();
  return planMerge(segments, lexical + semantic > 0 || backfill !== undefined);
}

export async function isMergeJobDue(collection: CollectionStore): Promise<boolean> {
  const catalog = await readCatalog(collection);
  return hasGarbage(catalog) || (await dueMerge(collection, catalog)).length > 0;
}

/** The merged segment's numbers for the documents that were deleted from its inputs while it was being made. */
function deletedMeanwhile(inputs: readonly SegmentEntry[], now: readonly SegmentEntry[]): number[] {
  const deleted: number[] = [];
  let merged = 0;
  inputs.forEach((input, n) => {
    const [before, after] = [new Set(input.deleted), new Set(now[n].deleted)];
    for (let document = 0; document < input.documents; document++) {
      if (before.has(document)) continue;
      if (after.has(document)) deleted.push(merged);
      merged++;
    }
  });
  return deleted;
}

/** Replaces these segments with one. Where another process has replaced one of them first, nothing changes. */
export async function merge(collection: CollectionStore, inputs: SegmentEntry[], tasks: SegmentTasks): Promise<void> {
  const ids = inputs.map(({ id }) => id);
  const documents = inputs.reduce((sum, each) => sum + each.documents - each.deleted.length, 0);
  if (documents === 0) return changeCatalog(collection, (catalog) => retire(catalog, ids));
  const stored = inputs.map(async (input) => ({ parts: await readParts(collection, input), deleted: input.deleted }));
  const merged = await tasks.merge(await Promise.all(stored));
  if ('unreadable' in merged) return discardIfListed(collection, ids[merged.unreadable]);
  const written = await writeSegment(collection, { ...merged, documents });
  await replaceSegments(collection, ids, written, (now) => deletedMeanwhile(inputs, now));
}

/** For a segment that could not be read. One that is still listed is damaged, so its documents are indexed again. */
export async function discardIfListed(collection: CollectionStore, id: string): Promise<void> {
  if (!(await readCatalog(collection)).segments.some((segment) => segment.id === id)) return;
  await changeCatalog(collection, (catalog) => {
    if (catalog.segments.some((segment) => segment.id === id)) discard(catalog, [id]);
  });
}

/** Runs every merge that is due, and deletes what the merges replace. */
export async function mergeAllDue(collection: CollectionStore, tasks: SegmentTasks): Promise<void> {
  for (;;) {
    await collectGarbage(collection);
    const inputs = await dueMerge(collection, await readCatalog(collection));
    if (inputs.length === 0) return;
    await merge(collection, inputs, tasks);
  }
}
