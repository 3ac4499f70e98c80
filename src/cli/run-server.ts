import { setFlagsFromString } from 'node:v8';
import { Collection } from '../api/collection.js';
import { Engine } from '../api/engine.js';
import { DocqacError } from '../core/errors.js';
import { serve } from '../server/http/server.js';
import { createLog, reporterOf } from '../server/log.js';
import { EXIT, type Invocation } from './command.js';
import { printFailure } from './ingestion-reports.js';
import { printResult } from './output.js';
import { ProgressDisplay } from './progress-display.js';
import { stopSignal } from './shutdown.js';

async function ingestForReading(collection: Collection, paths: string[], signal: AbortSignal): Promise<void> {
  const { failed } = await collection.ingest(paths, {
    signal,
    wait: 'lexical',
    onFailure: printFailure,
  });
  if (failed === 0) return;
  process.exitCode = EXIT.someInputsFailed;
  const { documents } = await collection.list();
  if (documents.every(({ state }) => state === 'failed')) {
    throw new DocqacError('unreadable_file', 'No document could be ingested, so there is nothing to serve.');
  }
}

/** Serves until it is told to stop. The address is printed once the given files are suggestible. */
export async function runServer({ settings, collection, args, json }: Invocation<unknown>): Promise<void> {
  // A guided request's candidates outlive a collection while they wait for the model. V8 would then put every later
  // request's in the old space, and their garbage would add 40 MB to the process.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // V8 lets a heap grow to four times what is alive before it collects. A search's garbage would add 60 MB that way.
  // At 25 percent, collections come so often that they slow one search in twenty by half.
  setFlagsFromString('--heap-growing-percent=55');
  const stopping = new AbortController();
  const stopped = stopSignal().then(() => stopping.abort());
  const display = new ProgressDisplay();
  const isWatched = process.stderr.isTTY || args.length > 0;
  const engine = await Engine.open(settings, isWatched ? display : reporterOf(createLog(settings)));
  try {
    const server = await serve(engine, collection);
    try {
      if (args.length > 0) await ingestForReading(new Collection(engine, collection), args, stopping.signal);
      display.clear();
      printResult(json, { url: server.url }, ({ url }) => [`docqac is ready at ${url}`]);
      await stopped;
    } catch (error) {
      if (!stopping.signal.aborted) throw error;
    } finally {
      await server.close();
    }
  } finally {
    await engine.close();
  }
}
