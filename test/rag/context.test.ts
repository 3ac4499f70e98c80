import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { SILENT } from '../../src/core/progress.js';
import { resolveSettings } from '../../src/infra/settings/settings.js';
import { loadEmbedder } from '../../src/model/embedder.js';
import { loadTokeniser } from '../../src/model/tokeniser.js';
import { ContextBuilder } from '../../src/rag/context.js';
import { publish } from '../../training/decoder/shipped-adapter.js';

const settings = resolveSettings();
const embedder = await loadEmbedder(settings, SILENT);
const tokeniser = await loadTokeniser(settings.model, settings, SILENT);
const LEASE = {
  id: 'lease',
  title: 'Workshop Lease',
  url: 'https://www.example.org/forms/lease.html?key=secret',
  text: readFileSync('samples/lease.md', 'utf8'),
};
const lease = await publish(LEASE, 'semantic', embedder);
const related = await Promise.all(
  ['Bread rises when yeast ferments.', 'A deposit scheme protects the money of tenants.'].map((text) =>
    publish({ id: text, text }, 'semantic', embedder),
  ),
);

const builder = () => new ContextBuilder({ tokeniser, embedder, settings });
const segments = (prefix, prompt, retrieval, document = lease) =>
  builder().segments({ prefix, document, related }, { prompt, retrieval });

describe('the head', () => {
  it.each([
    ['P', /^search$/],
    ['P+TU', /^title: workshop lease\. url: example forms lease$/],
    ['P+TUD', /url: example forms lease\. text: workshop lease this lease is a sample/],
    ['P+TUK', /\. keys: .*base rent, /],
    ['P+TUS', /\. summary: .*tenant/],
  ])('of %s', async (prompt, pattern) => {
    expect(await segments('a', prompt, 'none')).toEqual([expect.stringMatching(pattern)]);
  });

  it('and the chunks keep to their budgets, whatever the title', async () => {
    const document = await publish({ ...LEASE, title: 'x7'.repeat(500) }, 'lexical', embedder);
    const [head, ...chunks] = await segments('rent ', 'P+TUK', 'sparse', document);
    expect(head).toContain('keys: ');
    expect(tokeniser.encode(head).length).toBeLessThanOrEqual(96);
    expect(chunks.map((chunk) => tokeniser.encode(chunk).length <= 24)).toEqual([true, true, true]);
  });
});

describe('retrieval', () => {
  it('by default takes the nearest chunk, the nearest of a related document, and the best by BM25', async () => {
    const [, ...chunks] = await builder().segments({ prefix: 'Security deposit r', document: lease, related });
    expect(chunks).toEqual([
      expect.stringContaining('security deposit'),
      'related: a deposit scheme protects the money of tenants.',
      expect.stringContaining('security deposit'),
    ]);
  });

  it('goes by meaning when dense, and by words when sparse', async () => {
    expect((await segments('blaze ', 'P', 'dense')).join()).toContain('fire');
    expect(await segments('blaze ', 'P', 'sparse')).toEqual(['search']);
  });

  it('changes only when a word other than a stop word is finished', async () => {
    const [none, opening, one, same, other] = await Promise.all(
      ['', 'what is the ren', 'rent ', 'Rent of rev', 'insurance '].map((prefix) =>
        segments(prefix, 'P+TUK', 'rel+dense'),
      ),
    );
    expect([opening, same]).toEqual([none, one]);
    expect(new Set([none, one, other].map(String)).size).toBe(3);
  });

  it("falls back on BM25 before the semantic stage, or with another embedder's vectors", async () => {
    const foreign = { ...lease, manifest: { ...lease.manifest, models: { embedder: 'another' } } };
    const wanted = await segments('rent ', 'P+TUK', 'sparse');
    for (const document of [await publish(LEASE, 'lexical', embedder), foreign]) {
      expect(await segments('rent ', 'P+TUK', 'rel+dense', document)).toEqual(wanted);
    }
  });

  it('fetches each blob once, and again after a failure', async () => {
    const fetched = [];
    const blob = async (name) => (fetched.push(name) === 1 ? Promise.reject(new Error('gone')) : lease.blob(name));
    const [shared, request] = [builder(), { prefix: 'rent ', document: { ...lease, blob }, related: [] }];
    await expect(shared.segments(request)).rejects.toThrow('gone');
    expect(await shared.segments(request)).toHaveLength(3);
    expect(fetched.slice(1).sort()).toEqual(['bm25', 'chunks', 'content', 'keyphrases', 'vectors']);
  });

  it('never gives one caller the related text that was cached for another', async () => {
    const shared = builder();
    expect(String(await shared.segments({ prefix: 'deposit ', document: lease, related }))).toContain('scheme');
    expect(String(await shared.segments({ prefix: 'deposit ', document: lease, related: [] }))).not.toContain('scheme');
  });
});
