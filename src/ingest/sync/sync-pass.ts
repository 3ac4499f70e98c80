import { checkDocumentId } from '../../core/document.js';
import type { Acceptance } from '../../core/document-store.js';
import { DocqacError, failureOf } from '../../core/errors.js';
import { BoundedTasks } from '../../infra/bounded-tasks.js';
import type { Cluster, Index } from '../../infra/elasticsearch/cluster.js';
import type { Hit } from '../../infra/elasticsearch/driver.js';
import { qualifiedIdOf } from '../../infra/elasticsearch/row.js';
import { readSource, type SyncSource } from '../../store/sync-source.js';
import { readSyncState, writeSyncState } from '../../store/sync-state.js';
import type { WriteContext } from '../context.js';
import { IngestRun, type RunOptions, type RunReport } from '../ingest-run.js';
import { repairLosses } from '../losses.js';
import { expectedEmbedder, modelsWith } from '../outdated.js';
import { remove } from '../submit.js';
import { contentOfRows } from './content.js';
import type { DeletePolicy } from './deletes.js';
import { fetchRows } from './fetch.js';
import { originOf } from './origin.js';
import {
  MISSING_DOCUMENTS,
  type Plan,
  planPass,
  type RowToFetch,
  readSyncedDocuments,
  SKIPPED_ROWS,
  stampOf,
} from './plan.js';
import { type Fingerprint, MOST_JOINED_ROWS, scanRows } from './scan.js';

export interface SyncReport extends RunReport {
  /** How many rows the index and the query select. */
  rows: number;
  deleted: number;
  /** Rows with no text. */
  skipped: number;
}

export function describeChanges({
  created,
  updated,
  unchanged,
  reindexed = 0,
  deleted,
  skipped,
  failed,
}: SyncReport): string {
  const counts = Object.entries({
    added: created,
    updated,
    unchanged,
    reindexed,
    deleted,
    'skipped for having no text': skipped,
    failed,
  });
  const parts = counts.flatMap(([what, count]) => (count > 0 ? `${count.toLocaleString('en')} ${what}` : []));
  return parts.join(', ') || 'no rows';
}

/** Changing who may read the collection changes none of its documents. */
const documentsOf = (source: SyncSource | undefined): string => JSON.stringify({ ...source, isPublic: false });

/**
 * One pass that updates a collection to match its index. It keeps no cursor: each document records the version of its
 * row, so a pass that was killed is simply run again.
 */
export class SyncPass {
  readonly #run: IngestRun;
  readonly #counts = { rows: 0, deleted: 0, skipped: 0 };

  constructor(
    private readonly context: WriteContext,
    private readonly name: string,
    private readonly cluster: Cluster,
    private readonly source: SyncSource,
    private readonly options: Omit<RunOptions, 'lexicalOnly'>,
  ) {
    this.#run = new IngestRun(context, name, { ...options, lexicalOnly: source.lexicalOnly });
  }

  /** Repairs keys that Redis has lost, so that `store` fetches their rows again. */
  repair(): Promise<void> {
    return repairLosses(this.context.store, this.#run);
  }

  /** Stores every change. The fingerprint was taken just before, and is kept for the next pass if the scan agrees. */
  async store(indices: Index[], fingerprint: Fingerprint | undefined, deletesOf: DeletePolicy): Promise<void> {
    const { collection } = this.#run;
    const scannedMs = Date.now();
    const models = modelsWith(expectedEmbedder(this.context.settings, this.source.lexicalOnly));
    const synced = await readSyncedDocuments(collection, models);
    const scan = await scanRows(this.cluster, this.source, indices, this.context.reporter, this.options.signal);
    const plan = planPass(this.source, indices, synced, scan);
    const scanTookMs = Date.now() - scannedMs;
    this.#count(plan);
    const deletes = deletesOf(plan, (await readSyncState(collection))?.deletesDueMs, scannedMs);
    await this.#delete(deletes.now);
    await collection.orderedSet(SKIPPED_ROWS).update({ remove: plan.staleStamps });
    const isWhole = (await this.#fetch(plan.wanted.filter((each) => this.#checkSize(each)))) && !deletes.needsScan;
    for (const id of plan.outdated) await this.#run.reindex(id);
    await this.#run.stored();
    const isInSync = isWhole && fingerprint?.count === scan.count && fingerprint.sum === scan.sum;
    const { stored } = await collection.documents.tally();
    const state = { finishedMs: Date.now(), scannedMs, scanTookMs, stored, deletesDueMs: deletes.dueMs };
    await this.#checkStillWanted();
    await writeSyncState(collection, { ...state, fingerprint: isInSync ? fingerprint.hash : undefined });
    // The due time is written first. Otherwise a killed pass could leave these ids under an earlier due time.
    const missing = new Set(deletes.missing);
    await collection.orderedSet(MISSING_DOCUMENTS).update({
      add: deletes.missing.filter((id) => !plan.missing.has(id)),
      remove: [...plan.missing].filter((id) => !missing.has(id)),
    });
  }

  /** The counts so far, without waiting for indexing. */
  get report(): SyncReport {
    return { ...this.#counts, ...this.#run.report };
  }

  async finish({ wait }: { wait: boolean }): Promise<SyncReport> {
    await this.#run.finish({ wait });
    return this.report;
  }

  #count(plan: Plan): void {
    Object.assign(this.#counts, { rows: plan.rows, skipped: plan.skipped });
    this.#run.report.unchanged = plan.unchanged;
    for (const id of plan.unsettled) this.#run.follow(id);
    for (const row of plan.unnamed) {
      const message = 'Its _id is shared, and another row has the id that its document would get. Give it another _id.';
      this.#run.fail({ id: qualifiedIdOf(row), error: failureOf(new DocqacError('conflict', message)) });
    }
  }

  async #checkStillWanted(): Promise<void> {
    const source = await readSource(this.#run.collection);
    if (documentsOf(source) === documentsOf(this.source)) return;
    if (!source) throw new DocqacError('conflict', `"${this.name}" was dropped while it was being synced.`);
    throw new DocqacError('conflict', `Another sync has changed what "${this.name}" follows. Keep one of them.`);
  }

  async #delete(ids: string[]): Promise<void> {
    await this.#checkStillWanted();
    const tasks = new BoundedTasks();
    for (const [n, id] of ids.entries()) {
      this.options.signal?.throwIfAborted();
      await tasks.start(0, () => this.#remove(id));
      this.context.reporter.progress({ task: 'Deleting', unit: 'documents', done: n + 1, total: ids.length });
    }
    await tasks.drain();
  }

  async #remove(id: string): Promise<void> {
    if (await remove(this.context, this.name, id, { originKind: 'index' })) this.#counts.deleted++;
  }

  #checkSize({ document: id, row: { parts = [] } }: RowToFetch): boolean {
    if (parts.length <= MOST_JOINED_ROWS) return true;
    const message = `${parts.length} rows have this parent; the limit is ${MOST_JOINED_ROWS}. Check that --parent-field names a single document.`;
    this.#run.fail({ id, error: failureOf(new DocqacError('too_large', message)) });
    return false;
  }

  /** False if a row went missing between the scan and its fetch. */
  async #fetch(wanted: RowToFetch[]): Promise<boolean> {
    let [done, found] = [0, 0];
    try {
      for await (const batch of fetchRows(this.cluster, this.source, wanted)) {
        await this.#checkStillWanted();
        for (const { each, hits, characters } of batch.found) {
          await this.#run.start({ id: each.document }, characters, () => this.#mirror(each, hits));
        }
        done += batch.asked;
        found += batch.found.length;
        this.context.reporter.progress({ task: 'Fetching rows', unit: 'documents', done, total: wanted.length });
      }
    } finally {
      await this.#run.stored();
    }
    return found === wanted.length;
  }

  async #mirror({ document: id, row, predecessorDigest }: RowToFetch, hits: Hit[]): Promise<Acceptance | undefined> {
    const origin = originOf(row, hits, this.source);
    const content = await contentOfRows(checkDocumentId(id), hits, this.source.fields);
    if (!content || (predecessorDigest !== undefined && predecessorDigest !== origin.digest)) await this.#remove(id);
    for (const field of content?.leftOut ?? []) {
      this.#run.notice(
        `Some documents lack the metadata field ${field}, as its values are past the limits on metadata.`,
      );
    }
    if (content) return this.#run.submit({ id, document: content.document, origin }, { replaces: 'synced' });
    await this.#run.collection.orderedSet(SKIPPED_ROWS).update({ add: [stampOf(origin)] });
    this.#counts.skipped++;
  }
}
