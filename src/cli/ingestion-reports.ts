import type { StateCounts } from '../core/document-store.js';
import type { IngestReport } from '../ingest/files/ingest-paths.js';
import type { InputFailure, RunReport } from '../ingest/ingest-run.js';
import type { PartialDocument } from '../ingest/left-out.js';
import type { IngestionStatus } from '../ingest/status.js';
import type { StoreStatus } from '../ingest/status-of-all.js';
import type { HeldBack } from '../query-log/held-back.js';
import { USERS_TO_SHARE } from '../query-log/weights.js';
import { EXIT } from './command.js';
import { printError } from './output.js';

const number = (count: number): string => count.toLocaleString('en');
const megabytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MB`;
export const counted = (count: number, noun: string): string => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

function describeFailure({ id, path, line, error }: InputFailure): string {
  return `${path ?? id}${line ? `, line ${line}` : ''}: ${error.message}`;
}

function describeLeftOut(partial: PartialDocument[] = []): string[] {
  return partial.flatMap(({ id, leftOut }) => leftOut.map(({ part, reason }) => `${id}: left out ${part}. ${reason}`));
}

/** Names a failed input on standard error, and makes the command's exit status say that there was one. */
export function printFailure(failure: InputFailure): void {
  printError(describeFailure(failure));
  process.exitCode = EXIT.someInputsFailed;
}

export function printNotEmbedded({ notEmbedded }: Pick<RunReport, 'notEmbedded'>): void {
  if (!notEmbedded) return;
  printError(
    `${counted(notEmbedded.count, 'document')} can be searched, but could not be embedded. ${notEmbedded.error.message} A later ingest, or docqac retry, completes the work; --lexical-only skips it.`,
  );
  process.exitCode = EXIT.someInputsFailed;
}

export function describeIngest({
  created,
  updated,
  unchanged,
  reindexed = 0,
  failed,
  pruned,
  skipped,
  partial,
}: IngestReport): string[] {
  const parts = Object.entries({ added: created, updated, unchanged, reindexed, pruned, failed })
    .filter(([, count]) => count > 0)
    .map(([what, count]) => `${number(count)} ${what}`);
  const types = Object.entries(skipped)
    .sort(([, a], [, b]) => b - a)
    .map(([type, count]) => `${number(count)} ${type}`);
  return [
    ...describeLeftOut(partial),
    parts.length > 0 ? `Documents: ${parts.join(', ')}.` : 'No documents were found.',
    ...(types.length > 0 ? [`Skipped files of other types: ${types.join(', ')}.`] : []),
  ];
}

export function describeCounts(documents: StateCounts): string {
  const parts = Object.entries(documents).flatMap(([state, count]) => (count > 0 ? `${number(count)} ${state}` : []));
  return parts.join(', ') || 'no documents';
}

function describeHeldBack({ queries, users, isPartial }: HeldBack): string {
  const least = isPartial ? 'at least ' : '';
  const count = `${least}${number(queries)} held back until ${USERS_TO_SHARE} users have made each; the log has ${least}${counted(users, 'user')}`;
  if (users >= USERS_TO_SHARE) return count;
  return `${count}. If readers share a credential, give them tokens; if one user makes their API keys, name it in --elasticsearch-key-issuers`;
}

function describeStatus({
  documents,
  outdated,
  queuedBytes,
  rate,
  heldBack,
  workers,
  memory,
  failures,
  partial,
  lost,
  problems,
}: IngestionStatus): string[] {
  const rows = {
    queued: number(documents.queued) + (queuedBytes > 0 ? ` (${megabytes(queuedBytes)})` : ''),
    suggestible: number(documents.suggestible),
    ready: number(documents.ready),
    failed: number(documents.failed),
    lost: lost && number(lost.length),
    outdated: outdated ? `${number(outdated)}, made by another ranker or embedder. Run docqac reindex` : undefined,
    rate: rate ? `${rate.lexical} indexed and ${rate.semantic} embedded a second` : 'nothing is pending',
    searches: heldBack && describeHeldBack(heldBack),
    workers,
    memory: memory && `${megabytes(memory.usedBytes)} of ${megabytes(memory.limitBytes)}`,
  };
  return [
    ...Object.entries(rows).flatMap(([name, value]) => (value === undefined ? [] : `${name.padEnd(12)} ${value}`)),
    ...(problems ? ['', ...problems] : []),
    ...(partial ? ['', ...describeLeftOut(partial)] : []),
    ...(failures.length > 0 ? ['', ...failures.map(describeFailure)] : []),
  ];
}

export function describeStoreStatus({ collections, ...total }: StoreStatus): string[] {
  if (!collections) return describeStatus(total);
  return [
    ...collections.flatMap(({ name, ...status }) => [
      name,
      ...describeStatus(status).map((line) => line && `  ${line}`),
      '',
    ]),
    `${counted(collections.length, 'collection')}: ${describeCounts(total.documents)}.`,
  ];
}
