import { Engine } from '../api/engine.js';
import { DocqacError, messageOf } from '../core/errors.js';
import type { Query } from '../infra/elasticsearch/driver.js';
import { estimateSync } from '../ingest/sync/estimate.js';
import { type SyncOptions, syncIndex, unwatch } from '../ingest/sync/sync-index.js';
import { describeChanges } from '../ingest/sync/sync-pass.js';
import type { FieldChoice } from '../store/sync-source.js';
import type { Invocation } from './command.js';
import { counted, printFailure, printNotEmbedded } from './ingestion-reports.js';
import { printResult } from './output.js';
import { amount, duration, ProgressDisplay } from './progress-display.js';
import { withCollection } from './session.js';
import { stopSignal } from './shutdown.js';

export interface SyncFlags
  extends Pick<
    SyncOptions,
    'titleField' | 'urlField' | 'parentField' | 'orderField' | 'public' | 'lexicalOnly' | 'force'
  > {
  textField?: string[];
  htmlField?: string[];
  markdownField?: string[];
  metadataField?: string[];
  query?: string;
  watch?: boolean;
  every: number;
  unwatch?: boolean;
  dryRun?: boolean;
}

function parseQuery(json: string): Query {
  try {
    return JSON.parse(json);
  } catch (error) {
    const remedy = `Put it in single quotes, as in '{"term": {"status": "published"}}'.`;
    throw new DocqacError('invalid_input', `--query is not JSON: ${messageOf(error)}. ${remedy}`);
  }
}

function optionsOf({
  textField,
  htmlField,
  markdownField,
  metadataField,
  query,
  watch,
  every,
  ...flags
}: SyncFlags): SyncOptions {
  return {
    ...flags,
    textFields: textField,
    htmlFields: htmlField,
    markdownFields: markdownField,
    metadataFields: metadataField,
    query: query === undefined ? undefined : parseQuery(query),
    watchSeconds: watch ? every : undefined,
  };
}

function describeFields({ text, title, url, metadata, parent, order }: FieldChoice): string {
  const clauses = [
    `Text from ${text.join(', ')}`,
    title && `title from ${title}`,
    url && `URL from ${url}`,
    metadata && `metadata from ${metadata.join(', ')}`,
    parent && `rows joined by ${parent}`,
    (parent ?? order) && `chunks in order of ${order ?? 'their ids, or else of writing, for want of --order-field'}`,
  ];
  return `${clauses.filter(Boolean).join('; ')}.`;
}

async function printEstimate({ settings, json, args, flags }: Invocation<SyncFlags>): Promise<void> {
  const display = new ProgressDisplay();
  const open = (scratch: typeof settings): Promise<Engine> => Engine.open(scratch, display);
  const estimate = await estimateSync(settings, open, args[0], optionsOf(flags)).finally(() => display.clear());
  printResult(json, estimate, ({ rows, fields, sampled, documents, storedBytes, seconds, advice }) => [
    `${args[0]} has ${counted(rows, 'row')} to follow. ${describeFields(fields)}`,
    `Projected from ${sampled}: ${counted(documents, 'document')}, ${amount(storedBytes, 'bytes')} of ${settings.blobs ? 'blobs' : settings.redis ? 'Redis memory' : 'disk'}, and ${duration(seconds)} on this machine.`,
    ...(advice ? [advice] : []),
    'Nothing was stored.',
  ]);
}

function follow(invocation: Invocation<SyncFlags>): Promise<void> {
  const { settings, collection, json, args, flags } = invocation;
  const options = optionsOf(flags);
  return withCollection(invocation, async (_collection, engine, display) => {
    const stopping = new AbortController();
    const stopped = stopSignal().then(() => {
      stopping.abort(new DocqacError('unavailable', 'The sync was stopped. Run it again to resume.'));
    });
    const result = await syncIndex(engine, collection, args[0], { ...options, signal: stopping.signal }).catch(
      (error) => {
        throw stopping.signal.reason ?? error;
      },
    );
    display.clear();
    for (const failure of result.failures) printFailure(failure);
    printNotEmbedded(result);
    printResult(json, result, () => [
      `Synced ${args[0]} into "${collection}": ${describeChanges(result)}. ${describeFields(result.fields)}`,
      result.isPublic
        ? 'The collection is public.'
        : 'The collection is protected: readers need a credential or a token.',
    ]);
    if (!flags.watch) return;
    if (settings.redis) {
      display.notice('Workers now follow it, and need the same --elasticsearch settings. --unwatch ends that.');
    } else {
      display.notice(`Watching ${args[0]}. Press Ctrl+C to stop.`);
      await stopped;
    }
  });
}

export function runSync(invocation: Invocation<SyncFlags>): Promise<void> {
  const { flags, collection, json } = invocation;
  if (flags.dryRun) return printEstimate(invocation);
  if (!flags.unwatch) return follow(invocation);
  if (!invocation.settings.redis) {
    throw new DocqacError('invalid_setting', '--unwatch needs --redis. Without it, stop the command that is watching.');
  }
  return withCollection(invocation, async (_collection, engine) => {
    await unwatch(engine, collection);
    printResult(json, { watching: false }, () => [`"${collection}" is no longer watched.`]);
  });
}
