import { afterAll, describe, expect, it, vi } from 'vitest';
import { Collection } from '../../src/api/collection.js';
import { Engine } from '../../src/api/engine.js';
import { SILENT } from '../../src/core/progress.js';
import { createRanking } from '../../src/decoder/guided/ranking.js';
import { readerOf } from '../../src/eval/local-decoder.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { CollectionReader } from '../../src/search/collection-reader.js';
import { suggest } from '../../src/search/suggest.js';
import { readQueryModel, replaceQueryModels } from '../../src/store/query-models.js';
import { writeSource } from '../../src/store/sync-source.js';
import { toyLstm } from '../model/toy-lstm.js';
import { GERMAN } from '../support/german.js';
import { scratchFolder } from '../support/scratch.js';

const MODEL = { lstm: toyLstm(4, 0.1).data, ranking: JSON.stringify(createRanking(() => 0)) };
const KEYSTROKE = { prefix: 'was kostet dichtun', document: 'de0' };

const notices = [];
const reporter = { ...SILENT, notice: (text) => notices.push(text) };
const engine = await Engine.open(resolveSettings({ data: scratchFolder(), concurrency: 1 }), reporter);
afterAll(() => engine.close());

let collections = 0;

async function served(models = { de: MODEL }) {
  const name = `test-${collections++}`;
  const [collection, store] = [new Collection(engine, name), engine.store.collection(name)];
  await collection.put(GERMAN[0], { lexicalOnly: true });
  await replaceQueryModels(store, new Map(Object.entries(models)));
  return { collection, store, modeOf: async (request = KEYSTROKE) => (await collection.suggest(request)).mode };
}

describe("a collection's query model", () => {
  it("finishes a question with the document's words, where instant mode does not", async () => {
    const { collection } = await served();
    const textsOf = async (more) =>
      (await collection.suggest({ ...KEYSTROKE, ...more })).suggestions.map(({ text }) => text);
    expect(await textsOf({ mode: 'instant' })).toEqual([]);
    expect(await textsOf()).toEqual(['was kostet Dichtung']);
    expect(await textsOf({ prefix: 'was kostet geheimni' })).toEqual([]);
  });

  it.each(['', ' ', 'd', 'я', '"', 'die dich😀', 'ab '.repeat(66)])('loses no suggestion for %j', async (prefix) => {
    const { collection } = await served();
    const [instant, guided] = await Promise.all(
      ['instant', 'guided'].map((mode) => collection.suggest({ ...KEYSTROKE, prefix, mode })),
    );
    expect(guided.suggestions.length).toBeGreaterThanOrEqual(instant.suggestions.length);
  });

  it('serves only its own collection and language, and only within a document', async () => {
    const { modeOf } = await served();
    expect(await modeOf()).toBe('guided');
    expect(await modeOf({ prefix: 'dich' })).toBe('instant');
    expect(await (await served({})).modeOf()).toBe('instant');
    expect(await (await served({ ru: MODEL })).modeOf()).toBe('instant');
  });

  it('does not answer a restricted caller, or in a collection that has become protected', async () => {
    const { store, modeOf } = await served();
    const caller = { restrictionIn: async () => ({ readable: async (entries) => entries }) };
    expect((await suggest(await CollectionReader.of(engine, store, caller), KEYSTROKE, {})).mode).toBe('instant');
    await writeSource(store, { isPublic: false });
    await vi.waitFor(async () => expect(await modeOf()).toBe('instant'), 5000);
  });

  it('is deleted when a user is erased, and with its collection', async () => {
    const { collection, store, modeOf } = await served();
    expect(await modeOf()).toBe('guided');
    await collection.eraseUser('ann');
    expect(await readQueryModel(store, 'de')).toBeUndefined();
    await vi.waitFor(async () => expect(await modeOf()).toBe('instant'), 5000);

    const other = await served();
    await other.collection.drop();
    expect(await readQueryModel(other.store, 'de')).toBeUndefined();
  });

  it('leaves a request with a deadline to instant mode while it loads, or is busy', async () => {
    const reader = await readerOf(engine, (await served()).store.name);
    const modeOf = async (prefix, options) => (await suggest(reader, { ...KEYSTROKE, prefix }, options)).mode;
    const burst = (head, options) => Promise.all([...'abcdefgh'].map((last) => modeOf(`${head} ${last}`, options)));
    expect(await modeOf('die', { deadlineMs: 250 })).toBe('instant');
    expect(new Set(await burst('was kostet', {}))).toEqual(new Set(['guided']));
    expect((await burst('wer zahlt', { deadlineMs: 250 })).filter((mode) => mode === 'guided')).toHaveLength(4);
    expect(await modeOf('die', { deadlineMs: 250 })).toBe('guided');
  });

  it('gives way to instant mode, and says why, if it is damaged', async () => {
    const { modeOf } = await served({ de: { ...MODEL, lstm: { ...MODEL.lstm, graph: 'AAAA' } } });
    expect(await modeOf()).toBe('instant');
    expect(notices.at(-1)).toMatch(/for the language "de" cannot be loaded.*Run docqac train again/s);
  });
});
