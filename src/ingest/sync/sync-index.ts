import { DocqacError } from '../../core/errors.js';
import type { CollectionStore } from '../../core/store.js';
import { type FieldChoice, isSourceLost, readSource, type SyncSource, writeSource } from '../../store/sync-source.js';
import type { IngestContext } from '../context.js';
import { remove } from '../submit.js';
import { deleteAll, deleteNone, deletesOfWatch, isNewAndEmpty } from './deletes.js';
import { adviceOnChunks } from './notice-chunks.js';
import { type ResolvedSource, type SyncOptions, withResolvedSource } from './options.js';
import { versionSuffixOf } from './plan.js';
import { fingerprintOf, selectionOf } from './scan.js';
import { SyncPass, type SyncReport } from './sync-pass.js';

export type { SyncOptions };

export interface SyncResult extends SyncReport {
  fields: FieldChoice;
  isPublic: boolean;
}

/** Refuses changes that are probably mistakes, because they would delete logged searches or publish text. */
function checkChange(name: string, previous: SyncSource, source: SyncSource, rows: number, options: SyncOptions): void {
  const refuse = (message: string): never => {
    throw new DocqacError('conflict', message);
  };
  if (previous.index !== source.index || previous.cluster.url !== source.cluster.url) {
    const remedy = 'Name another --collection, or add --force to follow this index instead and drop the other rows.';
    refuse(`"${name}" follows ${previous.index} at ${previous.cluster.url}. ${remedy}`);
  }
  if (rows === 0 && JSON.stringify(previous.query) !== JSON.stringify(source.query)) {
    refuse(`The new query selects no row. Correct it, or add --force to empty "${name}".`);
  }
  const named = [previous.fields.text, options.textFields, options.htmlFields, options.markdownFields].flat();
  const found = source.fields.text.filter((field) => !named.includes(field));
  if (previous.isPublic && source.isPublic && found.length > 0) {
    refuse(`This would also publish ${found.join(', ')}. Name the fields to publish with --text-field.`);
  }
}

/** Stores the source. Protection applies at once, but a protected collection becomes public only in `makePublic`. */
async function storeSource(
  { reporter }: IngestContext,
  collection: CollectionStore,
  resolved: ResolvedSource,
  options: SyncOptions,
): Promise<{ source: SyncSource; previous?: SyncSource }> {
  const previous = await readSource(collection);
  // Also shows that the query is sound and the rows may be read, before anything is changed.
  const { total } = await resolved.cluster.search(resolved.source.index, {
    query: selectionOf(resolved.source),
    size: 0,
  });
  if (previous && !options.force) checkChange(collection.name, previous, resolved.source, total, options);
  const wasProtected = previous ? !previous.isPublic : await isSourceLost(collection);
  const source = { ...resolved.source, isPublic: resolved.source.isPublic && !wasProtected };
  await writeSource(collection, source);
  if (!source.isPublic && !wasProtected && (await collection.documents.tally()).stored > 0) {
    reporter.notice(`"${collection.name}" is now protected, and so are the documents that it already holds.`);
  }
  return { source, previous };
}

/** Text from fields that are no longer chosen, left by a failed edit or a closed index, must not become public. */
async function makePublic(context: IngestContext, collection: CollectionStore, source: SyncSource): Promise<void> {
  const suffix = versionSuffixOf(source);
  for await (const entries of collection.documents.entries()) {
    for (const { id, manifest } of entries) {
      if (manifest?.origin?.kind === 'index' && !manifest.origin.version.endsWith(suffix)) {
        await remove(context, collection.name, id);
      }
    }
  }
  await writeSource(collection, { ...source, isPublic: true });
}

/** Mirrors an index in a collection and waits until its documents are indexed. A bad row is listed in the result. */
export async function syncIndex(
  context: IngestContext,
  name: string,
  index: string,
  options: SyncOptions = {},
): Promise<SyncResult> {
  const { store, reporter, settings } = context;
  const { watchSeconds, force } = options;
  if (watchSeconds !== undefined && !(watchSeconds >= 0.1 && watchSeconds <= 86_400)) {
    throw new DocqacError('invalid_input', 'The interval must be from 0.1 to 86,400 seconds.');
  }
  const collection = store.collection(name);
  return withResolvedSource(settings, index, options, async (resolved) => {
    const { cluster, indices } = resolved;
    const writer = await context.writer();
    const { source, previous } = await storeSource(context, collection, resolved, options);
    const advice = await adviceOnChunks(cluster, source, indices);
    if (advice) reporter.notice(advice);
    // A watch that is merely started again keeps waiting for its rows. A changed selection must take effect at once.
    const isResumed = watchSeconds && JSON.stringify(previous) === JSON.stringify(resolved.source);
    const pass = new SyncPass(writer, name, cluster, source, options);
    await pass.repair();
    await pass.store(indices, await fingerprintOf(cluster, source, indices), (plan, dueMs, nowMs) => {
      if (force) return deleteAll(plan);
      if (!isNewAndEmpty(plan)) return isResumed ? deletesOfWatch(plan, dueMs, nowMs) : deleteAll(plan);
      const verb = plan.doubtful.size > 0 ? 'may be' : 'is';
      reporter.notice(`${index} ${verb} a new index with no rows yet, so nothing was deleted. --force deletes.`);
      return deleteNone(plan);
    });
    if (watchSeconds) await writer.queue.schedule({ kind: 'sync', collection: name }, 1000 * watchSeconds);
    const isOpening = resolved.source.isPublic && !source.isPublic;
    // With Redis the workers take over a watch, and need not be running yet.
    const report = await pass.finish({ wait: isOpening || !watchSeconds || settings.redis === undefined });
    if (isOpening) await makePublic(context, collection, source);
    return { ...report, fields: source.fields, isPublic: resolved.source.isPublic };
  });
}

/** Ends a watch. The documents stay, and so does their protection. */
export async function unwatch(context: IngestContext, name: string): Promise<void> {
  await (await context.writer()).queue.schedule({ kind: 'sync', collection: name }, undefined);
}
