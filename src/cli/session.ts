import { Collection } from '../api/collection.js';
import { Engine } from '../api/engine.js';
import { hasCode } from '../core/errors.js';
import type { Invocation } from './command.js';
import { ProgressDisplay } from './progress-display.js';

/** Opens the store for one command, with progress on standard error, and closes it however the work ends. */
export async function withCollection<Result>(
  { settings, collection }: Pick<Invocation<unknown>, 'settings' | 'collection'>,
  work: (collection: Collection, engine: Engine, display: ProgressDisplay) => Promise<Result>,
): Promise<Result> {
  const display = new ProgressDisplay();
  const engine = await Engine.open(settings, display);
  const run = (): Promise<Result> => work(new Collection(engine, collection), engine, display);
  try {
    return await run();
  } catch (error) {
    // Unlike a keystroke, a command can wait for a damaged document to be rebuilt.
    if (hasCode(error, 'damaged_data') && (await engine.finishRebuilds())) return await run();
    throw error;
  } finally {
    display.clear();
    await engine.close();
  }
}
