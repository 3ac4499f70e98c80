import { getJson, setJson } from '../../core/json-values.js';
import type { CollectionStore } from '../../core/store.js';
import { hashOf } from '../../store/packing.js';

interface Stamp {
  /** Everything that affects the result of reading the file: its size and time, and the run's options and models. */
  reading: string;
  /** The collection's `displaced` counter. If it changes, the file may hold a record that the collection lacks. */
  displaced: number;
  documents: number;
}

const keyOf = (path: string): string => `ingested/${hashOf(path)}`;

/** Records that a file of records was ingested completely, so that later runs can skip it while it is unchanged. */
export class FileStamp {
  readonly #collection: CollectionStore;
  readonly #key: string;
  readonly #reading: string;
  #displaced = 0;

  constructor(collection: CollectionStore, path: string, reading: unknown) {
    this.#collection = collection;
    this.#key = keyOf(path);
    this.#reading = hashOf(JSON.stringify(reading));
  }

  /** The file's document count, if the stamp is still valid. Otherwise deletes the stamp until the next `write`. */
  async check(mayBeTrusted: boolean): Promise<number | undefined> {
    const { values, documents } = this.#collection;
    const [stamp, { displaced }] = await Promise.all([getJson<Stamp>(values, this.#key), documents.tally()]);
    this.#displaced = displaced;
    if (mayBeTrusted && stamp?.reading === this.#reading && stamp.displaced === displaced) return stamp.documents;
    if (stamp) await values.delete(this.#key);
    return undefined;
  }

  async write(documents: number): Promise<undefined> {
    const stamp: Stamp = { reading: this.#reading, displaced: this.#displaced, documents };
    await setJson(this.#collection.values, this.#key, stamp);
  }
}

export function forgetStamp({ values }: CollectionStore, path: string): Promise<void> {
  return values.delete(keyOf(path));
}
