import { randomUUID } from 'node:crypto';
import { getJson, setJson, updateJson } from '../core/json-values.js';
import type { CollectionStore } from '../core/store.js';
import type { LstmData } from '../model/lstm.js';

/** A release that stores them in another way takes another key, and so finds none until it is trained again. */
const KEY = 'query-models';

const keyOf = (language: string): string => `${KEY}/${language}`;

/** What `docqac train` learned from a collection's searches and phrases in one language. It can hold their text. */
export interface StoredQueryModel {
  lstm: LstmData;
  /** The ranking that was fitted with it, as JSON. */
  ranking: string;
}

/** By language. A model is a megabyte, so servers watch these, and read a model only when its version is new. */
type Versions = Record<string, string | undefined>;

export async function queryModelVersions(collection: CollectionStore): Promise<Versions> {
  return (await getJson<Versions>(collection.values, KEY)) ?? {};
}

export function readQueryModel(collection: CollectionStore, language: string): Promise<StoredQueryModel | undefined> {
  return getJson(collection.values, keyOf(language));
}

async function setVersion(collection: CollectionStore, language: string, version?: string): Promise<void> {
  await updateJson<Versions>(collection.values, KEY, (versions) => ({ ...versions, [language]: version }));
}

/** Leaves the collection with just these models, by language. */
export async function replaceQueryModels(
  collection: CollectionStore,
  models: ReadonlyMap<string, StoredQueryModel>,
): Promise<void> {
  for (const language of Object.keys(await queryModelVersions(collection))) {
    if (models.has(language)) continue;
    await collection.values.delete(keyOf(language));
    await setVersion(collection, language);
  }
  if (models.size === 0) await collection.values.delete(KEY);
  for (const [language, model] of models) {
    // It is listed before it is written, so that no crash leaves a model that an erasure would miss.
    await setVersion(collection, language, randomUUID());
    await setJson(collection.values, keyOf(language), model);
    await setVersion(collection, language, randomUUID());
  }
}
