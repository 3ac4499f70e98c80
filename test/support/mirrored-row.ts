import { digestOfFields } from '../../src/infra/elasticsearch/row.js';
import { settled, submit } from '../../src/ingest/submit.js';
import { writeSource } from '../../src/store/sync-source.js';

/** Stores what a sync of the row `{index, id, source: {title, body}}` would, for a test that needs no cluster. */
export async function mirrorRow(engine, name, { index, id, source }) {
  const collection = engine.store.collection(name);
  await writeSource(collection, {
    cluster: { url: 'http://cluster.invalid', product: 'elasticsearch' },
    index,
    fields: { text: ['body'], title: 'title', html: [] },
    nested: [],
    isPublic: false,
  });
  const fields = ['body', 'title'].filter((field) => source[field]);
  const origin = {
    kind: 'index',
    index,
    indexUuid: 'u',
    id,
    version: '1',
    fields,
    digest: digestOfFields(source, fields),
  };
  const deployment = await engine.writer();
  await submit(
    deployment,
    name,
    { id, document: { text: source.body, title: source.title }, origin },
    { lexicalOnly: true },
  );
  await settled(collection, id);
}
