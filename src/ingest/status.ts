import { setTimeout as sleep } from 'node:timers/promises';
import type { DocumentStore, StateCounts } from '../core/document-store.js';
import type { MemoryUse } from '../core/store.js';
import { countHeldBack, type HeldBack } from '../query-log/held-back.js';
import type { IngestContext } from './context.js';
import { failedEntries } from './failures.js';
import { refusedInputs } from './files/refused-inputs.js';
import type { InputFailure } from './ingest-run.js';
import { type PartialDocument, partialDocuments } from './left-out.js';
import { describeLosses, findLosses } from './losses.js';
import { expectedEmbedder, isOutdated, type ModelSettings, modelsWith } from './outdated.js';

const SAMPLE_MS = 1000;
/** Counting outdated documents reads every record, so larger collections skip it. */
const MOST_CHECKED = 10_000;

export interface IngestionStatus {
  documents: StateCounts;
  /** Documents that another ranker or embedder made. Counted only in a collection of up to 10,000. */
  outdated?: number;
  queuedBytes: number;
  /** Documents per second for each stage, measured while work is pending. */
  rate?: { lexical: number; semantic: number };
  /** Logged queries that wait for more users. Absent if none. */
  heldBack?: HeldBack;
  /** With Redis. */
  workers?: number;
  memory?: MemoryUse;
  /** Failed documents, those whose embedding failed, and inputs that never became a document. */
  failures: InputFailure[];
  /** The first thousand documents that lack part of their file. Absent if none. */
  partial?: PartialDocument[];
  /** Documents that Redis has lost, which `documents` leaves out. Absent if none. */
  lost?: string[];
  /** What Redis has lost or may lose, each with its remedy. Absent if nothing. */
  problems?: string[];
}

async function rateOf(documents: DocumentStore): Promise<IngestionStatus['rate']> {
  const before = await documents.tally();
  if (before.lexical + before.read + before.semantic === 0) return undefined;
  const startedMs = performance.now();
  await sleep(SAMPLE_MS);
  const after = await documents.tally();
  const perSecond = (documents: number): number =>
    Math.round((10_000 * documents) / (performance.now() - startedMs)) / 10;
  return { lexical: perSecond(after.indexed - before.indexed), semantic: perSecond(after.embedded - before.embedded) };
}

async function countOutdated(documents: DocumentStore, settings: ModelSettings): Promise<number> {
  const models = modelsWith(expectedEmbedder(settings));
  return (await documents.list({ limit: MOST_CHECKED })).entries.filter((entry) => isOutdated(entry, models)).length;
}

export async function ingestionStatus(context: IngestContext, name: string, verify = false): Promise<IngestionStatus> {
  const { store, settings } = context;
  const collection = store.collection(name);
  const { documents } = collection;
  const rate = await rateOf(documents);
  const failures: InputFailure[] = [];
  for await (const { id, failure } of failedEntries(documents)) failures.push({ id, error: failure });
  failures.push(...(await refusedInputs(collection)));
  const { queuedBytes, stored } = await documents.tally();
  const outdated = stored <= MOST_CHECKED ? await countOutdated(documents, settings) : undefined;
  // Opening an embedded queue would start a worker, and a status check must change nothing.
  const workers = settings.redis ? (await (await context.writer()).queue.stats()).workers : undefined;
  const losses = await findLosses(store, name, { verify });
  const { refusal } = (await collection.auditor?.evictions()) ?? {};
  const problems = [refusal ?? [], losses ? describeLosses(name, losses) : []].flat();
  return {
    documents: losses?.counts ?? (await documents.counts()),
    outdated,
    queuedBytes,
    rate,
    heldBack: await countHeldBack(collection),
    workers,
    memory: await store.memory(),
    failures,
    partial: await partialDocuments(documents),
    lost: losses?.lost.length ? losses.lost : undefined,
    problems: problems.length > 0 ? problems : undefined,
  };
}
