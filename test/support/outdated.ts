import { SqliteBackend } from '../../src/infra/embedded/sqlite-backend.js';
import { Partitions } from '../../src/store/partitions.js';
import { decodeStored, recordKey } from '../../src/store/records.js';

/** Reads the models that a document's manifest names, in a data folder. With `change`, alters them first. */
export async function storedModels(data, collection, id, change?) {
  const backend = await SqliteBackend.open(data);
  const shard = new Partitions(backend, collection).shardOf(id);
  const { record } = decodeStored(id, await backend.get(shard, recordKey(id)));
  if (change) {
    Object.assign(record.manifest.models, change);
    await backend.commit(shard, { set: [[recordKey(id), Buffer.from(JSON.stringify([1, record]))]] });
  }
  await backend.close();
  return record.manifest.models;
}

export const OLD_RANKER = { ranker: 'phrase-ranker-0' };
