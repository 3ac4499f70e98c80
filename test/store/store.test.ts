import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateRawSync } from 'node:zlib';
import fc from 'fast-check';
import { beforeEach, describe, expect, it } from 'vitest';
import type { DocumentStore } from '../../src/core/document-store.js';
import type { CollectionStore } from '../../src/core/store.js';
import { BlobFormat, extentsOf } from '../../src/index/bytes.js';
import { fromPlanes, toPlanes } from '../../src/store/byte-planes.js';
import { DICTIONARY } from '../../src/store/dictionary.js';
import { hashOf, pack, packAll, unpack } from '../../src/store/packing.js';
import { AWKWARD_IDS, describeBackEnds, openDeployment } from '../support/deployments.js';
import { scratchFolder } from '../support/scratch.js';

const bytesOf = (text) => new TextEncoder().encode(text);
const inByteOrder = (strings) => [...strings].sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
const edit = (text, more) => ({ input: pack(bytesOf(text)), ...more });
const FAILURE = { code: 'unreadable_file', message: 'No.' };

function compiled(text) {
  const blobs = packAll({ content: bytesOf(text), chunks: bytesOf(`chunks of ${text}`) });
  return { title: text, language: 'en', words: 1, models: { ranker: 'test' }, blobs };
}
const EMBEDDED = { embedder: 'test', blobs: packAll({ vectors: new Uint8Array(4096).fill(7) }) };

async function marked(documents, mark) {
  const ids = [];
  for await (const page of documents.marked(mark)) ids.push(...page);
  return ids.sort();
}

describeBackEnds('the store', (deployment) => {
  let serial = 0;
  let collection: CollectionStore;
  let documents: DocumentStore;
  beforeEach(() => {
    collection = deployment.store.collection(`c${serial++}`);
    ({ documents } = collection);
  });

  async function publish(id, text, more) {
    const { entry } = await documents.accept(id, edit(text, more));
    return documents.publishLexical(entry, compiled(text));
  }

  it('lists a collection from its first write', async () => {
    await collection.values.delete('nothing');
    await documents.remove('nothing');
    expect(await deployment.store.collections()).not.toContain(collection.name);
    await collection.values.set('k', bytesOf('v'));
    expect(await deployment.store.collections()).toContain(collection.name);
  });

  it('keeps values whole and aligned, whether empty or of megabytes', async () => {
    for (const length of [0, 3, 5_000_000]) {
      const value = new Uint8Array(length + 1).map((_, n) => n).subarray(1);
      await collection.values.set('k', value);
      const read = await collection.values.get('k');
      expect([hashOf(read), read.byteOffset % 8]).toEqual([hashOf(value), 0]);
      expect(await collection.values.replace('k', undefined, value)).toBe(false);
      expect(await collection.values.replace('k', value, bytesOf('next'))).toBe(true);
    }
    await collection.values.delete('k');
    expect(await collection.values.get('k')).toBeUndefined();
  });

  it('lets one of many racing replacements win', async () => {
    const tries = Array.from({ length: 20 }, (_, n) => collection.values.replace('k', undefined, bytesOf(`${n}`)));
    const results = await Promise.all(tries);
    expect(results.filter(Boolean)).toHaveLength(1);
    expect(await collection.values.get('k')).toEqual(bytesOf(`${results.indexOf(true)}`));
  });

  it('scans an ordered set as a sorted array would', async () => {
    const text = fc.string({ unit: fc.constantFrom('\0', '\x01', 'a', 'b', '[', '(', 'é', 'ｚ', '😀'), maxLength: 3 });
    const range = fc.record({ prefix: text, after: text, limit: fc.nat(9) }, { requiredKeys: ['limit'] });
    const agrees = async (add, remove, { prefix = '', after, limit }) => {
      const set = collection.orderedSet(`s${serial++}`);
      await set.update({ add });
      await set.update({ remove, add: add.slice(0, 1) });
      const members = inByteOrder(new Set(add.filter((member) => member === add[0] || !remove.includes(member))));
      const isAfter = (member) => after === undefined || inByteOrder([member, after])[0] !== member;
      const expected = members.filter((member) => member.startsWith(prefix) && isAfter(member)).slice(0, limit);
      expect(await set.scan({ prefix, after, limit })).toEqual(expected);
    };
    await fc.assert(fc.asyncProperty(fc.array(text, { size: 'medium' }), fc.array(text), range, agrees), { seed: 1 });
  });

  it('takes the longest members, and very many in one update', async () => {
    const add = ['z'.repeat(1700), ...Array.from({ length: 70_000 }, (_, n) => `${n}`)];
    await collection.orderedSet('s').update({ add });
    expect(await collection.orderedSet('s').scan({ after: '9998', limit: 5 })).toEqual(['9999', add[0]]);
  });

  it('takes a document through its stages, with marks and counts in step', async () => {
    const { outcome, entry } = await documents.accept('a', edit('one'));
    expect([outcome, await marked(documents, 'lexical')]).toEqual(['created', ['a']]);
    expect(await documents.tally()).toMatchObject({ queued: 1, queuedBytes: entry.inputBytes });

    const suggestible = await documents.publishLexical(entry, compiled('one'));
    expect(await documents.tally()).toMatchObject({ lexical: 0, semantic: 1, untidy: 1, queuedBytes: 0 });
    expect(await documents.packed('a', 'input')).toBeUndefined();

    const { manifest } = await documents.publishSemantic(suggestible, EMBEDDED);
    expect(await documents.clearLeftovers(suggestible)).toBe(true);
    expect(await documents.counts()).toEqual({ queued: 0, suggestible: 0, ready: 1, failed: 0 });
    expect(await documents.blob('a', manifest, 'vectors')).toEqual(new Uint8Array(4096).fill(7));
    expect((await documents.packed('a', 'vectors')).length).toBeLessThan(100);
  });

  it('does nothing for the same input, but takes its new origin', async () => {
    const { generation } = await publish('a', 'one', { lexicalOnly: true });
    const origin = { kind: 'record', root: '/r', path: '/r/a.jsonl' };
    const { outcome, entry } = await documents.accept('a', edit('one', { origin, lexicalOnly: true }));
    expect(outcome).toBe('unchanged');
    expect(entry).toMatchObject({ generation, state: 'ready', origin, manifest: { origin } });
  });

  it('adds the semantic stage to a document that was ingested without it', async () => {
    await publish('a', 'one', { lexicalOnly: true });
    await documents.accept('a', edit('one'));
    expect(await documents.tally()).toMatchObject({ lexical: 0, semantic: 1 });
  });

  it('serves the old version, under its old origin, while an edit is queued or has failed', async () => {
    const { manifest } = await publish('a', 'one');
    const { entry } = await documents.accept('a', edit('two', { origin: { kind: 'record', root: '/r', path: '/r' } }));
    await documents.fail(entry, FAILURE, true);
    expect(await documents.entry('a')).toMatchObject({ state: 'failed', failure: FAILURE });
    expect((await documents.entry('a')).manifest).toEqual(manifest);
    expect(await documents.blob('a', manifest, 'content')).toEqual(bytesOf('one'));
    expect(await documents.retry('a')).toMatchObject({ state: 'queued' });
  });

  it('ignores a job that a later edit or a delete has overtaken', async () => {
    const { entry: slow } = await documents.accept('a', edit('one'));
    const { manifest } = await publish('a', 'two');
    expect(await documents.publishLexical(slow, compiled('one'))).toBeUndefined();
    expect(await documents.fail(slow, FAILURE, true)).toBeUndefined();
    expect((await documents.entry('a')).manifest).toEqual(manifest);

    await documents.clearLeftovers(await documents.remove('a'));
    await documents.accept('a', edit('one'));
    expect(await documents.publishLexical(slow, compiled('one'))).toBeUndefined();
  });

  it('tells a reader of a replaced manifest to read the entry again', async () => {
    const { manifest } = await documents.publishSemantic(await publish('a', 'one'), EMBEDDED);
    await publish('a', 'two');
    expect(await documents.blob('a', manifest, 'content')).toBeUndefined();
    expect(await documents.packed('a', 'vectors')).toBeUndefined();
  });

  it('shows its own writes in the recent entry at once', async () => {
    await publish('a', 'one');
    expect(await documents.recentEntry('a')).toBe(await documents.recentEntry('a'));
    await publish('a', 'two');
    expect((await documents.recentEntry('a')).manifest.title).toBe('two');
    await documents.remove('a');
    expect(await documents.recentEntry('a')).toBeUndefined();
  });

  it('keeps awkward ids apart, and pages through all ids in order', async () => {
    const ids = [...AWKWARD_IDS, 'x'.repeat(512), ...Array.from({ length: 300 }, (_, n) => `d${n}`)];
    await Promise.all(ids.map((id) => publish(id, id)));
    for (const limit of [7, 100, 500]) {
      const titles = [];
      for (let page = { next: '' }; page.next !== undefined; ) {
        page = await documents.list({ after: page.next || undefined, limit });
        if (page.next) expect(page.entries).toHaveLength(limit);
        titles.push(...page.entries.map(({ manifest }) => manifest.title));
      }
      expect(titles).toEqual(inByteOrder(ids));
    }
    expect(await documents.entry('x'.repeat(5000))).toBeUndefined();
  });

  it('bounds the queued bytes, but admits any one input to an empty queue', async () => {
    const small = await openDeployment({ ...deployment.given, queueMb: 1 });
    const bounded = small.store.collection(collection.name);
    expect(await bounded.reserve(2_000_000)).toBeUndefined();
    await bounded.documents.accept('a', { input: pack(new Uint8Array(2_000_000), { compress: false }) });
    expect(await bounded.reserve(1)).toMatch(/queue holds its 1 MB/);
    await small.close();
  });
});

describe('a data folder', () => {
  it('is not created by reading', async () => {
    const data = join(scratchFolder(), 'absent');
    const { store, close } = await openDeployment({ data });
    expect(await store.collection('c').documents.list({ limit: 5 })).toEqual({ entries: [] });
    expect(await store.collections()).toEqual([]);
    await close();
    expect(existsSync(data)).toBe(false);
  });

  it('is named when it cannot be used', async () => {
    const data = join(scratchFolder(), 'file');
    writeFileSync(data, '');
    const { store } = await openDeployment({ data });
    await expect(store.collection('c').values.set('k', bytesOf('v'))).rejects.toThrow(`data folder ${data}`);
  });
});

describe('a packed blob', () => {
  it('needs the dictionary that it was stored with, which therefore never changes', () => {
    expect(hashOf(DICTIONARY)).toBe('1QuJTHF6smnl7gkx1cRmEx');
  });

  it('gives its bytes back, and never other bytes after any one bit has flipped', () => {
    const bytes = fc.string({ unit: fc.constantFrom('a', 'bc', 'def'), minLength: 1, size: 'large' }).map(bytesOf);
    const property = fc.property(bytes, fc.nat(), fc.nat(7), (original, at, bit) => {
      const { hash, bytes: packed } = pack(original);
      expect(unpack(packed, hash)).toEqual(original);
      // The third byte is the format, which has a test of its own.
      fc.pre(at % packed.length !== 2);
      packed[at % packed.length] ^= 1 << bit;
      expect(unpack(packed, hash) ?? original).toEqual(original);
    });
    fc.assert(property, { seed: 1 });
  });

  it('gives back columns of any numbers, and never other bytes after a flipped bit', () => {
    const format = new BlobFormat('test', 1, { inner: 'u8', rising: 'u32', short: 'u16', real: 'f64' });
    const size = { size: 'large' } as const;
    const rising = fc
      .uint32Array(size)
      .map((numbers) => numbers.map((n, at) => (at % 9 === 8 ? n : at * 1000 + (n % 999))));
    const columns = fc.record({ inner: fc.uint8Array(), rising, short: fc.uint16Array(size), real: fc.float64Array() });
    const property = fc.property(columns, fc.nat(), fc.nat(7), (each, at, bit) => {
      const original = format.encode({ ...each, inner: format.encode(each) });
      expect(fromPlanes(toPlanes(original, extentsOf(original)))).toEqual(original);
      const { hash, bytes: packed } = pack(original);
      expect(unpack(packed, hash)).toEqual(original);
      fc.pre(at % packed.length !== 2);
      packed[at % packed.length] ^= 1 << bit;
      expect(unpack(packed, hash) ?? original).toEqual(original);
    });
    fc.assert(property, { seed: 1, numRuns: 25 });
  });

  it('is far smaller for rising numbers than deflate alone makes it', () => {
    const offsets = Uint32Array.from({ length: 2000 }, (_, n) => 37 * n);
    const blob = new BlobFormat('rise', 1, { offsets: 'u32' }).encode({ offsets });
    expect(pack(blob).bytes.length).toBeLessThan(deflateRawSync(blob).length / 10);
  });

  it('is refused by name in a newer format', () => {
    const { hash, bytes } = pack(bytesOf('one'));
    bytes[2] = 9;
    expect(() => unpack(bytes, hash)).toThrow(/format 9.*Upgrade docqac/);
  });
});
