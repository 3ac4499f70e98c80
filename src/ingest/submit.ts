import { checkDocument, checkDocumentId, type DocumentContent } from '../core/document.js';
import type { Acceptance, Condition, DocumentRecord, Edit, PackedBlob, ReplacePolicy } from '../core/document-store.js';
import { DocqacError } from '../core/errors.js';
import { LIMITS } from '../core/limits.js';
import type { DocumentEntry, Origin, Stage } from '../core/manifest.js';
import type { Queue } from '../core/queue.js';
import type { CollectionStore } from '../core/store.js';
import { poll, writeCheckOf } from '../infra/retry.js';
import { MARKS } from '../store/records.js';
import { commitDelete } from './collection-index/commit-documents.js';
import type { WriteContext } from './context.js';
import { packInput, type SubmittedFile } from './input.js';
import { expectedEmbedder, isOutdated, modelsWith } from './outdated.js';
import { tooLarge } from './readers/refusals.js';

export type Submission = { id: string; origin?: Origin } & ({ document: DocumentContent } | { file: SubmittedFile });

export interface SubmitOptions {
  lexicalOnly?: boolean;
  /** Ends a wait for room, with a `store_full` error that says why there was none. */
  signal?: AbortSignal;
  /** Called with the reason, repeatedly, while the store has no room. */
  onPause?(reason: string): void;
  policy?: ReplacePolicy;
}

export function pendingStageOf({ state, needsRebuild, failure }: DocumentRecord): Stage | undefined {
  if (state === 'queued' || needsRebuild) return 'lexical';
  return state === 'suggestible' && !failure ? 'semantic' : undefined;
}

export function pendingJobOf(record: DocumentRecord): Stage | 'read' | undefined {
  return record.state === 'queued' && record.needsOcr ? 'read' : pendingStageOf(record);
}

/** Queues a job for the pending stage, if any. If that fails, the worker's sweep queues it later. */
export async function queuePendingStage(queue: Queue, collection: string, record: DocumentRecord): Promise<void> {
  const kind = MARKS.urgent(record) ? 'urgent' : pendingJobOf(record);
  if (kind) await queue.add([{ kind, collection, id: record.id }]).catch(() => {});
}

/** Roughly what a submission holds in memory, in bytes. */
export function sizeOf(submission: Submission): number {
  return 'file' in submission ? submission.file.bytes.length : submission.document.text.length;
}

function inputOf(submission: Submission): PackedBlob {
  if ('document' in submission)
    return packInput({ document: checkDocument({ ...submission.document, id: submission.id }) });
  if (submission.file.bytes.length > LIMITS.fileBytes) throw tooLarge('fileBytes');
  return packInput({ file: submission.file });
}

/** Stores an edit and marks it pending; it resolves once a crash cannot lose it. Calls made together are batched. */
export async function submit(
  context: WriteContext,
  name: string,
  submission: Submission,
  options: SubmitOptions = {},
): Promise<Acceptance> {
  const collection = context.store.collection(name);
  const id = checkDocumentId(submission.id);
  const input = inputOf(submission);
  await waitForRoom(collection, id, input, options);
  const edit = {
    input,
    origin: submission.origin,
    lexicalOnly: options.lexicalOnly || undefined,
    policy: options.policy,
  };
  const acceptance = await collection.documents.accept(id, edit);
  return followUp(context, name, acceptance, options);
}

/** Like `submit` for input that is known to be unchanged, so that the input need not be read. */
export async function confirm(
  context: WriteContext,
  name: string,
  seen: DocumentEntry,
  edit: Omit<Edit, 'input'>,
): Promise<Acceptance> {
  const acceptance = await context.store
    .collection(name)
    .documents.accept(seen.id, edit, { generation: seen.generation });
  return followUp(context, name, acceptance, edit);
}

/** Queues the accepted document. Unchanged input is reindexed if it was indexed with other models. */
async function followUp(
  context: WriteContext,
  name: string,
  acceptance: Acceptance,
  { lexicalOnly }: { lexicalOnly?: boolean },
): Promise<Acceptance> {
  const { outcome, entry } = acceptance;
  if (outcome === 'unchanged' && isOutdated(entry, modelsWith(expectedEmbedder(context.settings, lexicalOnly)))) {
    const marked = await rebuild(context, name, entry.id);
    if (marked) return { ...acceptance, entry: marked as DocumentEntry, isReindexed: true };
  }
  await queuePendingStage(context.queue, name, entry);
  return acceptance;
}

async function waitForRoom(
  collection: CollectionStore,
  id: string,
  input: PackedBlob,
  { signal, onPause }: SubmitOptions,
): Promise<void> {
  let obstacle = await collection.reserve(input.bytes.length);
  if (!obstacle || (await collection.documents.entry(id))?.digest === input.hash) return;
  const endIfUnwritable = writeCheckOf(collection);
  try {
    await poll(async () => {
      endIfUnwritable();
      if (obstacle) onPause?.(obstacle);
      obstacle = await collection.reserve(input.bytes.length);
      return obstacle ? undefined : true;
    }, signal);
  } catch (error) {
    throw signal?.aborted && obstacle ? new DocqacError('store_full', obstacle) : error;
  }
}

/** Deletes at once, with no job: the document, its place in the collection index and its logged searches. False where there was none. */
export async function remove(
  { store }: Pick<WriteContext, 'store'>,
  name: string,
  id: string,
  only?: Condition,
): Promise<boolean> {
  const collection = store.collection(name);
  const remains = await collection.documents.remove(id, only);
  if (remains) await commitDelete(collection, remains);
  return remains !== undefined;
}

/** Requests a rebuild of a document's blobs from its text. Undefined if one is already pending or is impossible. */
export async function rebuild(
  { store, queue }: WriteContext,
  name: string,
  id: string,
): Promise<DocumentRecord | undefined> {
  const record = await store.collection(name).documents.requestRebuild(id);
  if (record) await queuePendingStage(queue, name, record);
  return record;
}

/** Makes a failed stage pending again. False where nothing failed, or the input that failed was never stored. */
export async function retry(
  { store, queue }: Pick<WriteContext, 'store' | 'queue'>,
  name: string,
  id: string,
): Promise<boolean> {
  const record = await store.collection(name).documents.retry(id);
  if (record) await queuePendingStage(queue, name, record);
  return record !== undefined;
}

export function isSettled(record: DocumentRecord, stage: Stage = 'semantic'): boolean {
  const pending = pendingStageOf(record);
  return !record.leftovers && (pending === undefined || (pending === 'semantic' && stage === 'lexical'));
}

/** Waits until a stage, by default the last, is published or has failed. Undefined where there is no such document. */
export async function settled(
  collection: CollectionStore,
  id: string,
  { stage, signal }: { stage?: Stage; signal?: AbortSignal } = {},
): Promise<DocumentEntry | undefined> {
  const endIfUnwritable = writeCheckOf(collection);
  const answer = await poll(async () => {
    const entry = await collection.documents.entry(id);
    return !entry || isSettled(entry, stage) ? { entry } : void endIfUnwritable();
  }, signal);
  return answer.entry;
}
