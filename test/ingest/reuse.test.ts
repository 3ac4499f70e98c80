import { describe, expect, it, onTestFinished } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { decodeOutline } from '../../src/index/chunks.js';
import { Vectors } from '../../src/index/vectors.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { splitIntoChunks } from '../../src/ingest/stages/chunking.js';
import { compileLexical } from '../../src/ingest/stages/lexical-stage.js';
import { compileRetrieval } from '../../src/ingest/stages/retrieval-blobs.js';
import { REUSE_FROM_CHUNKS } from '../../src/ingest/stages/reuse.js';
import { compileSemantic } from '../../src/ingest/stages/semantic-stage.js';
import { settled, submit } from '../../src/ingest/submit.js';
import { EMBEDDING_SIZE, loadEmbedder } from '../../src/model/embedder.js';
import { packAll } from '../../src/store/packing.js';
import { tokenise } from '../../src/text/tokens.js';
import { startWorker } from '../../src/worker/worker.js';
import { describeBackEnds, openDeployment } from '../support/deployments.js';
import { scratchFolder } from '../support/scratch.js';

const PARTS = ['valve', 'pump', 'hose', 'seal', 'gasket', 'rotor', 'filter'];
/** Each is one short chunk. Every tenth has the same text. */
const sections = (count) =>
  Array.from({ length: count }, (_, n) =>
    n % 10 === 0 ? '# Note\n\nWear gloves.' : `# Step ${n}\n\nTurn the ${PARTS[n % 7]} ${PARTS[n % 5]}.`,
  );
const LONG = sections(REUSE_FROM_CHUNKS);
const EDITED = LONG.toSpliced(
  3,
  1,
  '# Bleeding\n\nA bleed nipple lets the air out.',
  '# Air\n\nOpen the bleed nipple.',
);
const documentOf = (parts) => ({ id: 'manual', text: parts.join('\n\n') });

const embedder = await loadEmbedder(resolveSettings(), SILENT, { forChunks: true });

describe('the semantic stage, given an earlier version', async () => {
  async function compile(parts, earlier?, changes = {}) {
    const document = documentOf(parts);
    const { chunks } = compileRetrieval(tokenise(document.text));
    expect(decodeOutline(chunks).chunks.size).toBe(parts.length);
    let embedded = 0;
    const embed = (texts, onStates) => {
      embedded += texts.length;
      return embedder.embed(texts, onStates);
    };
    const blobs = await compileSemantic(document, { chunks, earlier }, { ...embedder, embed, ...changes }, SILENT);
    return { blobs, embedded, hashes: Object.entries(packAll(blobs)).map(([name, { hash }]) => `${name} ${hash}`) };
  }
  const first = await compile(LONG);

  it('embeds a repeated text once, and nothing if nothing changed', async () => {
    expect(first.embedded).toBe(new Set(LONG).size);
    expect(await compile(LONG, first.blobs)).toMatchObject({ embedded: 0, hashes: first.hashes });
  });

  it.each([
    ['a replaced paragraph', EDITED],
    ['a new order', LONG.toReversed()],
  ])('gives the bytes of a fresh ingest after %s', async (_, parts) => {
    const [fresh, reused] = [await compile(parts), await compile(parts, first.blobs)];
    expect(fresh.blobs.trie).toBeDefined();
    expect(reused.hashes).toEqual(fresh.hashes);
    expect(reused.embedded).toBeLessThan(fresh.embedded / (parts === EDITED ? 10 : 1));
  });

  it('takes nothing from another embedder', async () => {
    expect((await compile(LONG, first.blobs, { recipe: 'another' })).embedded).toBe(first.embedded);
  });

  it('keeps nothing for the next version of a shorter document', async () => {
    expect((await compile(LONG.slice(1), first.blobs)).blobs.mentions).toBeUndefined();
  });
});

it('cuts the same chunks again soon after an edit, even in a text with no headings', () => {
  const sentences = Array.from(
    { length: 600 },
    (_, n) => `Rule ${n} covers ${'the pump and '.repeat((n * n) % 11)}no more.`,
  );
  const chunksOf = (text) => splitIntoChunks(tokenise(text)).map(({ span }) => text.slice(...span));
  const before = new Set(chunksOf(sentences.join(' ')));
  for (let place = 0; place < 100; place += 7) {
    const after = chunksOf(sentences.toSpliced(place, 0, 'This sentence of middling length is new here.').join(' '));
    expect(after.filter((chunk) => !before.has(chunk)).length).toBeLessThan(10);
  }
});

it('hands a worker the earlier blobs, as rows that no model would give show', async () => {
  const deployment = await openDeployment({ data: scratchFolder() });
  onTestFinished(() => deployment.close());
  const collection = deployment.store.collection('default');
  const { documents } = collection;
  const { entry } = await submit(deployment, 'default', { id: 'manual', document: documentOf(LONG) });
  const { description, blobs } = compileLexical(documentOf(LONG));
  const lexical = { ...description, models: { ranker: '' }, blobs: packAll(blobs) };
  const blank = { ...embedder, embed: async (texts) => new Float32Array(texts.length * EMBEDDING_SIZE) };
  const semantic = packAll(await compileSemantic(documentOf(LONG), blobs, blank, SILENT));
  await documents.publishSemantic(await documents.publishLexical(entry, lexical), { embedder: '', blobs: semantic });

  await submit(deployment, 'default', { id: 'manual', document: documentOf(EDITED) });
  const worker = await startWorker(deployment);
  const { manifest } = await settled(collection, 'manual').finally(() => worker.stop());
  const vectors = new Vectors(await documents.blob('manual', manifest, 'vectors'));
  const embedded = [...EDITED.keys()].filter((row) => vectors.cellsOf(row).some(Boolean));
  expect(embedded).toEqual(expect.arrayContaining([3, 4]));
  expect(embedded.length).toBeLessThan(EDITED.length / 10);
});

describeBackEnds('an edit of a long document', (deployment) => {
  const EARLIER = packAll({ vectors: Buffer.from('vectors'), mentions: Buffer.from('mentions') });
  const put = (name, parts, options = {}) =>
    submit(deployment, name, { id: 'manual', document: documentOf(parts) }, options);

  /** Publishes by hand, up to the lexical stage of an edit. */
  async function edited(name, options = {}) {
    const { documents } = deployment.store.collection(name);
    const publish = async (parts, options) => {
      const { entry } = await put(name, parts, options);
      const blobs = packAll({ content: Buffer.from(parts[0]), chunks: Buffer.from(parts[0]) });
      return documents.publishLexical(entry, { title: '', language: 'en', words: 1, models: { ranker: '' }, blobs });
    };
    await documents.publishSemantic(await publish(['one'], {}), { embedder: 'e', blobs: EARLIER });
    await publish(['two'], {});
    const record = await publish(['three'], options);
    const kept = async () =>
      (await Promise.all(['vectors', 'mentions'].map((blob) => documents.packed('manual', blob)))).filter(Boolean);
    return { documents, record, kept };
  }

  it('keeps the earlier vectors out of the manifest, and only while a semantic stage is to come', async () => {
    const parked = await edited('parked');
    expect(Object.keys(parked.record.manifest.blobs)).toEqual(['content', 'chunks']);
    expect(await parked.kept()).toHaveLength(2);
    await parked.documents.fail(parked.record, { code: 'model_unavailable', message: '' }, false);
    expect(await parked.kept()).toEqual([]);

    const deleted = await edited('deleted');
    await deleted.documents.remove('manual');
    expect(await deleted.kept()).toEqual([]);
    expect(await (await edited('lexical', { lexicalOnly: true })).kept()).toEqual([]);
  });

  it('ends with the blobs of a fresh ingest', async () => {
    const worker = await startWorker(deployment);
    try {
      const ingest = async (name, parts) => {
        await put(name, parts);
        return settled(deployment.store.collection(name), 'manual');
      };
      await ingest('edited', LONG);
      const [entry, fresh] = [await ingest('edited', EDITED), await ingest('fresh', EDITED)];
      expect(fresh.manifest.blobs).toHaveProperty('mentions');
      expect(entry.manifest.blobs).toEqual(fresh.manifest.blobs);
      expect(entry.reusable).toBeUndefined();
    } finally {
      await worker.stop();
    }
  });
});
