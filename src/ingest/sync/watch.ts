import type { Reporter } from '../../core/progress.js';
import type { CollectionStore } from '../../core/store.js';
import { Cluster } from '../../infra/elasticsearch/cluster.js';
import { connectionOf, ownCredentialFor } from '../../infra/elasticsearch/connection.js';
import { readSource } from '../../store/sync-source.js';
import { readSyncState, writeSyncState } from '../../store/sync-state.js';
import type { WriteContext } from '../context.js';
import { deletesOfWatch } from './deletes.js';
import { type Fingerprint, fingerprintOf, SYNC_RETRY_POLICY } from './scan.js';
import { describeChanges, SyncPass, type SyncReport } from './sync-pass.js';

/** Watching a large, busy index scans it for at most this share of the time. */
const SCANNING_SHARE = 1 / 5;
/** A fingerprint cannot see everything, such as a document that was deleted here and another added. */
const LONGEST_UNSCANNED_MS = 15 * 60_000;

async function isScanDue(collection: CollectionStore, fingerprint: Fingerprint | undefined): Promise<boolean> {
  const [state, { stored }] = await Promise.all([readSyncState(collection), collection.documents.tally()]);
  if (!state) return true;
  const sinceScanMs = Date.now() - state.scannedMs;
  const isInSync = fingerprint !== undefined && fingerprint.hash === state.fingerprint && stored === state.stored;
  const hasDueDeletes = state.deletesDueMs !== undefined && state.deletesDueMs <= Date.now();
  if (!isInSync || hasDueDeletes || sinceScanMs > LONGEST_UNSCANNED_MS)
    return sinceScanMs * SCANNING_SHARE >= state.scanTookMs;
  await writeSyncState(collection, { ...state, finishedMs: Date.now() });
  return false;
}

function reportChanges(reporter: Reporter, subject: string, report: SyncReport): void {
  if (report.created + report.updated + report.deleted + report.failed === 0) return;
  const [first] = report.failures;
  reporter.notice(`${subject}: ${describeChanges(report)}.${first ? ` ${first.id}: ${first.error.message}` : ''}`);
}

/** One pass of `--watch`, with this process's own credential for the collection's cluster. */
export async function runSyncJob(context: WriteContext, name: string, signal?: AbortSignal): Promise<void> {
  const collection = context.store.collection(name);
  const source = await readSource(collection);
  if (!source) return;
  const credential = ownCredentialFor(connectionOf(context.settings), source.cluster.url);
  const cluster = await Cluster.open(source.cluster, SYNC_RETRY_POLICY, credential);
  try {
    const indices = await cluster.indices(source.index);
    const fingerprint = await fingerprintOf(cluster, source, indices);
    if (!(await isScanDue(collection, fingerprint))) return;
    const pass = new SyncPass(context, name, cluster, source, { signal });
    await pass.store(indices, fingerprint, deletesOfWatch);
    reportChanges(context.reporter, `Synced ${source.index} into ${name}`, pass.report);
  } finally {
    await cluster.close();
  }
}
