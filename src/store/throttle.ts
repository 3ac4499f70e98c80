import { DocqacError } from '../core/errors.js';
import type { CollectionStore } from '../core/store.js';
import type { Backend } from '../infra/backend.js';

const FRESH_MS = 100;
/** The share of Redis's memory for documents. The rest is for logged searches, the queue and Redis's own buffers. */
const USABLE_MEMORY = 0.85;
/** Estimates the memory that indexing a document adds: a multiple of its input, its rows, and its vectors. */
const GROWTH = { perByte: 3, perDocument: 12_000, perEmbedding: 2000 };
/** The same where the blobs are elsewhere: a record, with its marks and its entries in the ledger. */
const RECORD_GROWTH = { perByte: 0, perDocument: 2000, perEmbedding: 500 };
/** Bytes beyond this size are most likely images, which are not stored. */
const LIKELY_TEXT_BYTES = 8 * 2 ** 20;

const megabytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(0)} MB`;

interface Reading {
  queuedBytes: number;
  /** Projected memory use once the queued documents are indexed. */
  expectedBytes: number;
  limitBytes: number;
  growth: typeof GROWTH;
}

/** Decides whether a collection may take more input, from a reading of the store and what was admitted since. */
export class Throttle {
  readonly #read: () => Promise<Reading>;
  readonly #mostQueuedBytes: number;
  #reading: Promise<Reading> | undefined;
  #freshUntilMs = 0;

  constructor(
    backend: Backend,
    collection: Pick<CollectionStore, 'documents' | 'areBlobsInMemory'>,
    mostQueuedBytes: number,
  ) {
    this.#mostQueuedBytes = mostQueuedBytes;
    this.#read = async () => {
      const [{ queuedBytes, queued, semantic }, memory, areInMemory] = await Promise.all([
        collection.documents.tally(),
        backend.memory(),
        collection.areBlobsInMemory(),
      ]);
      const growth = areInMemory ? GROWTH : RECORD_GROWTH;
      const pendingBytes = growthOf(growth, queuedBytes, queued) + semantic * growth.perEmbedding;
      return {
        queuedBytes,
        expectedBytes: (memory?.usedBytes ?? 0) + pendingBytes,
        growth,
        limitBytes: memory?.limitBytes ?? Infinity,
      };
    };
  }

  async reserve(bytes: number): Promise<string | undefined> {
    if (!this.#reading || performance.now() > this.#freshUntilMs) {
      this.#freshUntilMs = performance.now() + FRESH_MS;
      this.#reading = this.#read();
    }
    const reading = await this.#reading;
    const needed = (reading.growth === GROWTH ? bytes : 0) + growthOf(reading.growth, bytes, 1);
    const limit = `its memory limit of ${megabytes(reading.limitBytes)}`;
    if (needed > USABLE_MEMORY * reading.limitBytes) {
      throw new DocqacError('too_large', `Redis cannot index ${megabytes(bytes)} within ${limit}. Raise maxmemory.`);
    }
    if (reading.expectedBytes + needed > USABLE_MEMORY * reading.limitBytes) {
      return `Redis is near ${limit}. Ingestion is paused until there is room: raise maxmemory, or delete documents.`;
    }
    if (reading.queuedBytes > 0 && reading.queuedBytes + bytes > this.#mostQueuedBytes) {
      return `The queue holds its ${megabytes(this.#mostQueuedBytes)} of input. More is read as workers take it.`;
    }
    reading.queuedBytes += bytes;
    reading.expectedBytes += needed;
    return undefined;
  }
}

function growthOf({ perByte, perDocument }: typeof GROWTH, inputBytes: number, documents: number): number {
  return Math.min(inputBytes, documents * LIKELY_TEXT_BYTES) * perByte + documents * perDocument;
}
