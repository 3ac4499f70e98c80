import { existsSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../../core/errors.js';
import { noticeOnce } from '../../core/notice-once.js';
import type { Reporter } from '../../core/progress.js';
import type { Settings } from '../../infra/settings/settings.js';
import { collectionOfAdapter } from '../../model/adapter.js';

const FOLDER = 'adapters';
const EXTENSION = '.safetensors';
/** Where release 0.1.0 left the one adapter of a data folder. */
const SOLE_ADAPTER = 'adapter.safetensors';

/** Where `docqac train` leaves a collection's adapter, and where it is found if no other is named. */
export function trainedAdapterPath({ data }: Pick<Settings, 'data'>, collection: string): string {
  return join(data, FOLDER, collection + EXTENSION);
}

interface Trained {
  path: string;
  /** Undefined where the file does not say. */
  collection?: string;
  /** It was found in the data folder, from which a drop deletes it while servers run. */
  isStored?: boolean;
}

/** The trained adapters that existed at start-up. A model can memorise a log, so each serves one collection. */
export class ServedAdapters {
  /** The first that suits a collection serves it. */
  readonly #adapters: Trained[] = [];
  readonly #noticeOnce: Reporter['notice'];

  /** `namedFor` is the collection that `settings.adapter` is to serve, whichever it was trained on. */
  constructor(settings: Pick<Settings, 'adapter' | 'data'>, reporter: Reporter, namedFor?: string) {
    this.#noticeOnce = noticeOnce(reporter);
    const { adapter, data } = settings;
    if (adapter) this.#adapters.push(namedFor ? { path: adapter, collection: namedFor } : this.#read(adapter));
    const folder = join(data, FOLDER);
    for (const name of existsSync(folder) ? readdirSync(folder) : []) {
      if (name.endsWith(EXTENSION))
        this.#adapters.push({ path: join(folder, name), collection: basename(name, EXTENSION), isStored: true });
    }
    if (existsSync(join(data, SOLE_ADAPTER)))
      this.#adapters.push({ ...this.#read(join(data, SOLE_ADAPTER)), isStored: true });
  }

  /** Undefined where the shipped adapter serves. One that names no collection serves only a store that has no other. */
  async pathFor(name: string, collections: () => Promise<string[]>): Promise<string | undefined> {
    for (const { path, collection, isStored } of this.#adapters) {
      if (collection === name && (!isStored || existsSync(path))) return path;
      if (collection !== undefined) continue;
      if ((await collections()).every((other) => other === name)) return path;
      this.#noticeOnce(
        `The adapter ${path} is not used: it names no collection, and there are several. ` +
          `Move it to ${FOLDER}/COLLECTION${EXTENSION} in the data folder, or train again.`,
      );
    }
    return undefined;
  }

  /** Deletes the data folder's adapters that were trained on a collection. */
  remove(name: string): void {
    for (const { path, collection, isStored } of this.#adapters)
      if (isStored && collection === name) rmSync(path, { force: true });
  }

  #read(path: string): Trained {
    try {
      return { path, collection: collectionOfAdapter(path) };
    } catch (error) {
      this.#noticeOnce(messageOf(error));
      return { path };
    }
  }
}
