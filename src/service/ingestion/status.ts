import { setTimeout as sleep } from 'node:timers/promises';
import type { DocumentStore, StateCounts } from '../../core/document-store.js';
import type { MemoryUse } from '../../core/store.js';
import { failedEntries } from '../../worker/failures.js';
import type { InputFailure } from '../../worker/ingest-run.js';
import type { Engine } from '../engine.js';
import { refusedInputs } from './refused-inputs.js';

const SAMPLE_MS = 1000;

export interface IngestionStatus {
  documents: StateCounts;
  queuedBytes: number;
  /** Documents through each stage in a second, measured while work is pending. */
  rate?: { lexical: number; semantic: number };
  /** With Redis. */
  workers?: number;
  memory?: MemoryUse;
  /** Failed documents, those whose embedding failed, and inputs that never became a document. */
  failures: InputFailure[];
}

async function rateOf(documents: DocumentStore): Promise<IngestionStatus['rate']> {
  const before = await documents.tally();
  if (before.lexical + before.semantic === 0) return undefined;
  const startedMs = performance.now();
  await sleep(SAMPLE_MS);
  const after = await documents.tally();
  const perSecond = (documents: number): number =>
    Math.round((10_000 * documents) / (performance.now() - startedMs)) / 10;
  return { lexical: perSecond(after.indexed - before.indexed), semantic: perSecond(after.embedded - before.embedded) };
}

export async function ingestionStatus(engine: Engine, name: string): Promise<IngestionStatus> {
  const { store, settings } = engine;
  const collection = store.collection(name);
  const { documents } = collection;
  const rate = await rateOf(documents);
  const failures: InputFailure[] = [];
  for await (const { id, failure } of failedEntries(documents)) failures.push({ id, error: failure });
  failures.push(...(await refusedInputs(collection)));
  const { queuedBytes } = await documents.tally();
  // An embedded queue would start working, and looking must change nothing.
  const workers = settings.redis ? (await (await engine.queue()).stats()).workers : undefined;
  return { documents: await documents.counts(), queuedBytes, rate, workers, memory: await store.memory(), failures };
}
