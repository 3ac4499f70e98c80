import { Collection } from '../api/collection.js';
import { Engine } from '../api/engine.js';
import type { Invocation } from './command.js';
import { ProgressDisplay } from './progress-display.js';

/** Opens the store for one command, with progress on standard error, and closes it however the work ends. */
export async function withCollection<Result>(
  { settings, collection }: Pick<Invocation<unknown>, 'settings' | 'collection'>,
  work: (collection: Collection, engine: Engine, display: ProgressDisplay) => Promise<Result>,
): Promise<Result> {
  const display = new ProgressDisplay();
  const engine = await Engine.open(settings, display);
  try {
    return await work(new Collection(engine, collection), engine, display);
  } finally {
    display.clear();
    await engine.close();
  }
}
