import { setTimeout as sleep } from 'node:timers/promises';
import type { DocumentRecord, DocumentStore } from '../core/document-store.js';
import { DocqacError, type Failure, failureOf, hasCode } from '../core/errors.js';
import type { Stage } from '../core/manifest.js';
import type { DocumentJobKind } from '../core/queue.js';
import type { CollectionStore } from '../core/store.js';
import type { WriteContext } from '../ingest/context.js';
import { isFolderPicture, skippedPicture } from '../ingest/files/pictures.js';
import { originalOf } from '../ingest/original.js';
import { pendingJobOf, pendingStageOf, queuePendingStage, rebuild, remove } from '../ingest/submit.js';
import { withholdRedacted } from '../query-log/redaction.js';
import { MARKS } from '../store/records.js';
import { recentSiteRanker, type SiteRanker } from '../store/site-ranker.js';
import { fetchBlob } from '../store/stored-blob.js';
import { BATCH, Batches } from './batches.js';
import { ChildDied, ChildPool, TooCostly } from './child-pool.js';
import type { Compiled, LexicalFunctions } from './lexical.child.js';
import type { ReadFunctions } from './read.child.js';
import type { SemanticFunctions } from './semantic.child.js';

/** Smaller input is fetched while its job waits for a process; larger only once it has one, to bound memory. */
const PREFETCH_BYTES = 2 ** 20;
const PAUSES_AFTER_DEATH_MS = [250, 1000, 4000];
/** For this long after the embedder failed to load, documents are set aside without another try. */
const MODEL_FAULT_MS = 10_000;
const YIELD_MS = 50;

/** `idle`: there was nothing to do, or a later edit overtook the job. */
export type JobOutcome = 'done' | 'idle' | Failure;

/** Takes documents through the two stages. A fault of the store is thrown, and leaves the document pending. */
export class Indexer {
  readonly #context: WriteContext;
  readonly #stopping: AbortSignal;
  readonly #lexical: ChildPool<LexicalFunctions>;
  readonly #reading: ChildPool<ReadFunctions>;
  readonly #semantic: ChildPool<SemanticFunctions>;
  readonly #batches = new Batches<Parameters<LexicalFunctions['compile']>, Compiled | undefined>((seal) =>
    this.#lexical.run((child) => child.compileAll(seal()), { mostSeconds: BATCH.seconds }),
  );
  readonly #running = new Map<string, Promise<JobOutcome>>();
  /** A moving average of the input's size. */
  #typicalBytes = BATCH.bytes;
  #modelFault: { error: DocqacError; untilMs: number } | undefined;

  constructor(context: WriteContext, stopping: AbortSignal) {
    const { settings, reporter } = context;
    this.#context = context;
    this.#stopping = stopping;
    this.#lexical = new ChildPool({ name: 'lexical', niceness: 4, trustsProgress: false, settings, reporter });
    this.#semantic = new ChildPool({ name: 'semantic', niceness: 8, trustsProgress: true, settings, reporter });
    // Each page renews the deadline, which must outlast the time that OCR may spend on one.
    const patient = { ...settings, fileSeconds: settings.fileSeconds + settings.ocrSeconds };
    this.#reading = new ChildPool({ name: 'read', niceness: 8, trustsProgress: true, settings: patient, reporter });
    stopping.addEventListener('abort', () => {
      this.#lexical.close();
      this.#reading.close();
      this.#semantic.close();
    });
  }

  /**
   * How many jobs keep the processes busy, without hoarding those that another worker could start.
   * For each lexical process, one batch runs, one waits and one is being published.
   */
  jobsWanted(stage: DocumentJobKind): number {
    const { concurrency } = this.#context.settings;
    if (stage !== 'lexical') return concurrency + 1;
    return 3 * concurrency * Math.min(BATCH.items, Math.round(BATCH.bytes / this.#typicalBytes));
  }

  async run(kind: DocumentJobKind, collection: CollectionStore, id: string): Promise<JobOutcome> {
    // New documents come first: embedding starts only while no lexical work waits, unless a reader waits too.
    while (kind === 'semantic' && this.#lexical.hasBacklog) await sleep(YIELD_MS);
    const opened = kind === 'urgent' ? await collection.documents.record(id) : undefined;
    const stage = kind === 'urgent' ? opened && MARKS.urgent(opened) && pendingStageOf(opened) : kind;
    if (!stage) return 'idle';
    // An urgent job and an ordinary one may name the same work. The second then finds it done.
    const key = `${stage} ${collection.name}/${id}`;
    while (this.#running.has(key)) await this.#running.get(key)?.catch(() => {});
    const outcome = this.#runStage(stage, collection, id).finally(() => this.#running.delete(key));
    this.#running.set(key, outcome);
    return outcome;
  }

  async #runStage(stage: Stage | 'read', collection: CollectionStore, id: string): Promise<JobOutcome> {
    const { documents } = collection;
    const record = await documents.record(id);
    if (!record || pendingJobOf(record) !== stage) {
      if (record?.leftovers && stage === 'lexical') await this.#followUp(collection, record);
      return 'idle';
    }
    try {
      const site = await recentSiteRanker(collection);
      const published = await (stage === 'semantic'
        ? this.#embed(documents, record, site)
        : this.#publish(
            collection,
            record,
            await (stage === 'read' ? this.#read(documents, record, site) : this.#compile(documents, record, site)),
          ));
      if (published) await this.#followUp(collection, published);
      return published ? 'done' : 'idle';
    } catch (error) {
      return this.#fail(collection, record, error);
    }
  }

  /** Whether the embedder can be loaded now. */
  async canEmbed(): Promise<boolean> {
    const loaded = this.#semantic.run((child) => child.load(this.#context.settings));
    return loaded.then(
      () => true,
      () => false,
    );
  }

  async kill(): Promise<void> {
    await Promise.all([this.#lexical.kill(), this.#reading.kill(), this.#semantic.kill()]);
  }

  async #compile(documents: DocumentStore, record: DocumentRecord, site?: SiteRanker): Promise<Compiled> {
    const { ocr } = this.#context.settings;
    const name = record.state === 'queued' ? 'input' : 'content';
    const bytes = record.inputBytes ?? Infinity;
    this.#typicalBytes += (Math.min(bytes, BATCH.bytes) - this.#typicalBytes) / 8;
    const early = bytes < PREFETCH_BYTES && (await fetchBlob(documents, record, name));
    const isSmall = early && !record.isUrgent && bytes < BATCH.bytes / 4;
    // When a batch fails as a whole, its documents run one by one, so that the culprit fails alone.
    const batched = isSmall
      ? await this.#batches.add([record.id, early, ocr, site], bytes).catch(() => undefined)
      : undefined;
    return (
      batched ??
      (await this.#retryOnCrash(() =>
        this.#lexical.run(
          async (child) => child.compile(record.id, early || (await fetchBlob(documents, record, name)), ocr, site),
          { isUrgent: record.isUrgent },
        ),
      ))
    );
  }

  async #read(documents: DocumentStore, record: DocumentRecord, site?: SiteRanker): Promise<Compiled> {
    const { ocrLanguage, ocrSeconds } = this.#context.settings;
    const document = await this.#retryOnCrash(() =>
      this.#reading.run(async (child) =>
        child.read(record.id, await fetchBlob(documents, record, 'input'), { ocrLanguage, ocrSeconds }),
      ),
    );
    return this.#retryOnCrash(() => this.#lexical.run((child) => child.compileDocument(document, site)));
  }

  async #publish(
    collection: CollectionStore,
    record: DocumentRecord,
    compiled: Compiled,
  ): Promise<DocumentRecord | undefined> {
    const { documents } = collection;
    if (compiled === 'needs-ocr') return documents.deferToOcr(record);
    const { hasPages, ...result } = compiled;
    const original = hasPages && (await originalOf(collection, record));
    if (original) result.blobs.original = original;
    await withholdRedacted(collection, record, result);
    return documents.publishLexical(record, result);
  }

  async #embed(
    documents: DocumentStore,
    record: DocumentRecord,
    site?: SiteRanker,
  ): Promise<DocumentRecord | undefined> {
    if (this.#modelFault && performance.now() < this.#modelFault.untilMs) throw this.#modelFault.error;
    const names = ['content', 'chunks', ...(record.reusable ? (['vectors', 'mentions'] as const) : [])] as const;
    const [content, chunks, ...earlier] = await Promise.all(names.map((name) => fetchBlob(documents, record, name)));
    const result = await this.#retryOnCrash(() =>
      this.#semantic.run((child) => child.compile(this.#context.settings, content, chunks, earlier, site), {
        isUrgent: record.isUrgent,
      }),
    );
    return documents.publishSemantic(record, result);
  }

  async #retryOnCrash<Result>(work: () => Promise<Result>): Promise<Result> {
    for (const pauseMs of PAUSES_AFTER_DEATH_MS) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof ChildDied)) throw error;
        await sleep(pauseMs, undefined, { signal: this.#stopping });
      }
    }
    return work();
  }

  async #followUp(collection: CollectionStore, record: DocumentRecord): Promise<void> {
    const { queue } = this.#context;
    // The sweep makes up for a job that is lost.
    const indexing = record.leftovers && queue.add([{ kind: 'index', collection: collection.name }]).catch(() => {});
    await Promise.all([indexing, queuePendingStage(queue, collection.name, record)]);
  }

  async #fail(collection: CollectionStore, record: DocumentRecord, error: unknown): Promise<JobOutcome> {
    if (this.#stopping.aborted || isOutsideFault(error)) throw error;
    if (hasCode(error, 'damaged_data') && pendingStageOf(record) === 'semantic')
      return this.#rebuild(collection, record);
    if (hasCode(error, 'model_unavailable') && error !== this.#modelFault?.error) {
      this.#modelFault = { error, untilMs: performance.now() + MODEL_FAULT_MS };
    }
    const failure = failureOf(error);
    if (failure.code === 'unreadable_file' && isFolderPicture(record.origin) && !record.manifest) {
      this.#context.reporter.notice(skippedPicture(record.id, failure));
      await remove(this.#context, collection.name, record.id, { generation: record.generation });
      return 'idle';
    }
    const mayPassLater = error instanceof TooCostly || failure.code === 'internal';
    return (await collection.documents.fail(record, failure, mayPassLater)) ? failure : 'idle';
  }

  async #rebuild(collection: CollectionStore, { id, generation }: DocumentRecord): Promise<JobOutcome> {
    const isCurrent = (await collection.documents.record(id))?.generation === generation;
    if (isCurrent) await rebuild(this.#context, collection.name, id);
    return 'idle';
  }
}

/** Store faults and data from a newer release are not the document's fault, so it stays pending. */
function isOutsideFault(error: unknown): boolean {
  if (!(error instanceof DocqacError) || error.code === 'model_unavailable') return false;
  return error.retryable || error.code === 'newer_format' || error.code === 'invalid_setting';
}
