import { createHash } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Collection } from '../api/collection.js';
import { Engine } from '../api/engine.js';
import type { Document } from '../core/document.js';
import type { Failure } from '../core/errors.js';
import { RANKER_NAME, type Stage } from '../core/manifest.js';
import type { Reporter } from '../core/progress.js';
import type { QueryRecord } from '../core/wire.js';
import type { Settings } from '../infra/settings/settings.js';

interface BenchOptions {
  documents: readonly Document[];
  log: readonly QueryRecord[];
  settings: Settings;
  /** Whether to ingest into the store that the settings name, where a later run finds the work done. */
  keep: boolean;
  reporter: Reporter;
}

interface Served {
  engine: Engine;
  collection: Collection;
  collectionName: string;
  close(): Promise<void>;
}

const DOCUMENTS_AT_ONCE = 16;

/** The data of one evaluation, ingested on demand into separate collections. */
export class Bench {
  readonly documents: readonly Document[];
  readonly log: readonly QueryRecord[];
  readonly settings: Settings;
  readonly reporter: Reporter;
  readonly #keep: boolean;
  #scratch?: string;

  constructor({ documents, log, settings, keep, reporter }: BenchOptions) {
    this.documents = documents;
    this.log = log;
    this.settings = settings;
    this.reporter = reporter;
    this.#keep = keep;
  }

  /**
   * Opens an engine on the documents, ingested up to `stage`. A scratch store has one collection, so that nothing is
   * embedded twice: ask for it without the log first.
   */
  async serve(stage: Stage, withLog: boolean, overrides: Partial<Settings> = {}): Promise<Served> {
    if (!this.#keep) this.#scratch ??= await mkdtemp(join(tmpdir(), 'docqac-eval-'));
    const storage = this.#scratch ? { data: this.#scratch, redis: undefined, blobs: undefined } : {};
    const collectionName = this.#nameOf(withLog && this.#keep ? this.log : []);
    const engine = await Engine.open({ ...this.settings, ...overrides, ...storage }, this.reporter, collectionName);
    const collection = new Collection(engine, collectionName);
    try {
      await this.#ingest(collection, stage);
      if (withLog) await collection.importQueries(this.log);
    } catch (error) {
      await engine.close();
      throw error;
    }
    return { engine, collection, collectionName, close: () => engine.close() };
  }

  async close(): Promise<void> {
    if (this.#scratch) await rm(this.#scratch, { recursive: true, force: true });
  }

  #nameOf(log: readonly QueryRecord[]): string {
    const hash = createHash('sha256').update(RANKER_NAME);
    for (const item of [...this.documents, ...log]) hash.update(JSON.stringify(item));
    return `eval-${hash.digest('hex').slice(0, 12)}`;
  }

  async #ingest(collection: Collection, stage: Stage): Promise<void> {
    const waiting = this.documents.values();
    const progress = { task: 'Ingesting', unit: 'documents', done: 0, total: this.documents.length };
    let problem: Failure | undefined;
    const work = async (): Promise<void> => {
      for (const document of waiting) {
        const { error } = await collection.put(document, { wait: true, lexicalOnly: stage === 'lexical' });
        if (error && !problem)
          this.reporter.notice(`The figures are for documents that are not embedded. ${error.message}`);
        problem ??= error;
        this.reporter.progress({ ...progress, done: ++progress.done });
      }
    };
    await Promise.all(Array.from({ length: DOCUMENTS_AT_ONCE }, work));
  }
}
