import { getJson, setJson } from '../../core/json-values.js';
import type { CollectionStore } from '../../core/store.js';
import { hashOf } from '../../store/packing.js';

interface Stamp {
  /** All that decides what reading the file gives: its size and time, and the run's options and models. */
  reading: string;
  /** The collection's count of displaced records. Once it moves, the file may hold one that the collection lacks. */
  displaced: number;
  documents: number;
}

const keyOf = (path: string): string => `ingested/${hashOf(path)}`;

/** What lets a run pass over a file of records that an earlier run took whole. */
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

  /** How many documents the file gave, if they all still stand. Otherwise the stamp is gone until `write`. */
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
