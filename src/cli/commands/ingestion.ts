import { type Command, Option } from 'commander';
import { failureOf, hasCode } from '../../core/errors.js';
import { ACCESS_SETTINGS } from '../../infra/settings/access.js';
import { ELASTICSEARCH_SETTINGS } from '../../infra/settings/elasticsearch.js';
import { MODEL_FILE_SETTINGS } from '../../infra/settings/model.js';
import { LISTENER_SETTINGS } from '../../infra/settings/service.js';
import { METRICS_SETTINGS, WORKER_SETTINGS } from '../../infra/settings/storage.js';
import type { IngestOptions } from '../../ingest/files/ingest-paths.js';
import type { InputFailure } from '../../ingest/ingest-run.js';
import { addCommand } from '../command.js';
import { encodingFlag } from '../encoding-flag.js';
import { counted, describeIngest, describeStoreStatus, printFailure, printNotEmbedded } from '../ingestion-reports.js';
import { printResult } from '../output.js';
import type { ProgressDisplay } from '../progress-display.js';
import { withCollection } from '../session.js';

const FIELDS = ['id', 'text', 'title', 'url'] as const;

type IngestFlags = IngestOptions &
  Partial<Record<`${(typeof FIELDS)[number]}Field`, string>> & { metadata?: boolean; metadataField?: string[] };

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const noWaitFlag = (): Option => new Option('--no-wait', 'return once the input is stored');
const verifyFlag = (): Option =>
  new Option('--verify', 'look for keys that Redis has lost, whatever the size of the collection');

function failurePrinter(display: ProgressDisplay): (failure: InputFailure) => void {
  return (failure) => {
    display.clear();
    printFailure(failure);
  };
}

function addIngest(program: Command): void {
  addCommand<IngestFlags>(program, {
    usage: 'ingest <path...>',
    summary: 'Index files, folders, and JSONL, JSON or CSV exports; - reads JSONL from standard input',
    examples: [
      'docqac ingest contract.pdf',
      'docqac ingest /mnt/share --redis redis://localhost:6379 --prune --exclude "drafts/**"',
      'docqac ingest articles.csv --id-field slug --text-field body',
    ],
    settings: [WORKER_SETTINGS, MODEL_FILE_SETTINGS],
    flags: [
      noWaitFlag(),
      new Option('--lexical-only', 'skip embedding'),
      new Option('--exclude <glob>', 'leave out matching files and folders; may be repeated').argParser(repeated),
      encodingFlag(),
      new Option('--id-prefix <text>', 'put this before every id'),
      new Option('--prune', 'delete documents that came from a named path and have left it'),
      new Option('--force', 'prune more than a fifth, and replace documents that have another source'),
      verifyFlag(),
      ...FIELDS.map((field) => new Option(`--${field}-field <name>`, `the field that holds a record's ${field}`)),
      new Option('--metadata-field <name>', "keep only this field as a record's metadata; may be repeated").argParser(
        repeated,
      ),
      new Option('--no-metadata', "keep none of a record's other fields").conflicts('metadataField'),
    ],
    run: (invocation) =>
      withCollection(invocation, async (collection, engine, display) => {
        const { flags, args, json } = invocation;
        const { wait, lexicalOnly, exclude, idPrefix, encoding, prune, force, verify } = flags;
        const names = Object.fromEntries(FIELDS.map((field) => [field, flags[`${field}Field`]]));
        const fields = { ...names, metadata: flags.metadata === false ? [] : flags.metadataField };
        const options = { wait, lexicalOnly, exclude, idPrefix, encoding, prune, force, verify, fields };
        const report = await collection.ingest(args, { ...options, onFailure: failurePrinter(display) });
        display.clear();
        printNotEmbedded(report);
        if (!wait && !engine.settings.redis)
          display.notice('The next ingest, serve or worker on this data folder does what is pending.');
        printResult(json, report, describeIngest);
      }),
  });
}

function addWorker(program: Command): void {
  const { host, logLevel } = LISTENER_SETTINGS;
  const { adminKey, readKeys } = ACCESS_SETTINGS;
  addCommand(program, {
    usage: 'worker',
    summary: 'Index queued documents, and follow synced indices, until stopped',
    examples: ['docqac worker --redis redis://localhost:6379 --metrics-port 7701'],
    settings: [
      WORKER_SETTINGS,
      MODEL_FILE_SETTINGS,
      METRICS_SETTINGS,
      { host, logLevel, adminKey, readKeys },
      ELASTICSEARCH_SETTINGS,
    ],
    run: async (invocation) => (await import('../run-worker.js')).runWorker(invocation),
  });
}

function addStatus(program: Command): void {
  addCommand<{ verify?: boolean }>(program, {
    usage: 'status',
    summary: 'Show counts by stage, the rate, and each failure with its cause, for every collection or the one named',
    examples: ['docqac status --redis redis://localhost:6379'],
    settings: [{ embedder: MODEL_FILE_SETTINGS.embedder }],
    flags: [verifyFlag()],
    run: (invocation) =>
      withCollection(invocation, async (_collection, engine) => {
        const { ingestionStatus } = await import('../../ingest/status.js');
        const { statusOfAll } = await import('../../ingest/status-of-all.js');
        const { collection, namesCollection, flags, json } = invocation;
        const status = namesCollection
          ? await ingestionStatus(engine, collection, flags.verify)
          : await statusOfAll(engine, flags.verify);
        printResult(json, status, describeStoreStatus);
      }),
  });
}

function addRetry(program: Command): void {
  addCommand<{ wait: boolean }>(program, {
    usage: 'retry [id...]',
    summary: 'Run failed documents again: those named, or all',
    examples: ['docqac retry', 'docqac retry atlas.pdf --file-seconds 900'],
    settings: [WORKER_SETTINGS, MODEL_FILE_SETTINGS],
    flags: [noWaitFlag()],
    run: (invocation) =>
      withCollection(invocation, async (_collection, engine, display) => {
        const { retryFailed } = await import('../../ingest/retry-failed.js');
        const options = { wait: invocation.flags.wait, onFailure: failurePrinter(display) };
        const report = await retryFailed(engine, invocation.collection, invocation.args, options);
        display.clear();
        printNotEmbedded(report);
        printResult(invocation.json, report, ({ retried, failed }) => [
          `Retried ${counted(retried, 'document')}${failed > 0 ? `; ${failed} failed` : ''}.`,
        ]);
      }),
  });
}

function addReindex(program: Command): void {
  addCommand<{ wait: boolean }>(program, {
    usage: 'reindex',
    summary: 'Index again, from their stored text, the documents that another ranker or embedder made',
    examples: ['docqac reindex', 'docqac reindex --embedder /models/my-embedder'],
    settings: [WORKER_SETTINGS, MODEL_FILE_SETTINGS],
    flags: [new Option('--no-wait', 'return once the documents are marked')],
    run: (invocation) =>
      withCollection(invocation, async (collection, _engine, display) => {
        const report = await collection.reindex({ wait: invocation.flags.wait, onFailure: failurePrinter(display) });
        display.clear();
        printNotEmbedded(report);
        printResult(invocation.json, report, ({ reindexed, failed }) => [
          `${invocation.flags.wait ? 'Reindexed' : 'Marked'} ${counted(reindexed, 'document')}${failed > 0 ? `; ${failed} failed` : ''}.`,
        ]);
      }),
  });
}

function addDelete(program: Command): void {
  addCommand<{ purge: boolean }>(program, {
    usage: 'delete <id...>',
    summary: 'Delete documents, and the searches that were made in them',
    examples: ['docqac delete contracts/lease.pdf'],
    flags: [new Option('--no-purge', 'do not rewrite the data folder, which removes the last traces of the text')],
    run: (invocation) =>
      withCollection(invocation, async (collection, engine, display) => {
        const deleted: string[] = [];
        for (const id of new Set(invocation.args)) {
          try {
            await collection.delete(id);
            deleted.push(id);
          } catch (error) {
            if (!hasCode(error, 'not_found') && !hasCode(error, 'invalid_input')) throw error;
            printFailure({ id, error: failureOf(error) });
          }
        }
        // With Redis, the workers do this. The deletion stands even if it fails, as it will on a full disk.
        if (deleted.length > 0 && invocation.flags.purge && !engine.settings.redis) {
          await engine
            .purge(invocation.collection)
            .catch((error) => display.notice(`${failureOf(error).message} Run docqac purge.`));
        }
        printResult(invocation.json, { deleted }, () => [`Deleted ${counted(deleted.length, 'document')}.`]);
      }),
  });
}

function addExport(program: Command): void {
  addCommand(program, {
    usage: 'export [file]',
    summary: 'Write the documents and searches as JSONL, which ingest and queries import read back',
    examples: ['docqac export backup.jsonl', 'docqac export | gzip > backup.jsonl.gz'],
    run: (invocation) =>
      withCollection(invocation, async (_collection, engine, display) => {
        const { exportTo } = await import('../../ingest/backup/export.js');
        await exportTo(
          invocation.args[0] ?? process.stdout,
          engine.store,
          invocation.collection,
          failurePrinter(display),
        );
      }),
  });
}

export function addIngestionCommands(program: Command): void {
  for (const add of [addIngest, addWorker, addStatus, addRetry, addReindex, addDelete, addExport]) add(program);
}
