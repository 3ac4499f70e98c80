import { beforeAll, describe, expect, it } from 'vitest';
import { LIMITS, open } from '../../src/server/library.js';
import { collectionWith, LEASE, offered, openLibrary, RECIPE } from '../support/library.js';
import { scratchFolder } from '../support/scratch.js';

let docqac;
let both;
beforeAll(async () => {
  docqac = await openLibrary();
  both = await collectionWith(docqac, [LEASE, RECIPE], 'both');
});

const refusal = (code, message) => expect.objectContaining({ code, message: expect.stringMatching(message) });

describe('suggest', () => {
  it("completes from the open document alone, with each text's count", async () => {
    const { suggestions, mode } = await both.suggest({ prefix: 's', document: 'lease', mode: 'instant' });
    expect(mode).toBe('instant');
    expect(suggestions).toContainEqual(
      expect.objectContaining({ text: 'security deposit', count: 2, source: 'document' }),
    );
    expect(suggestions.map(({ text }) => text).join()).not.toMatch(/sourdough/);
  });

  it('completes from every document when none is named', async () => {
    const { suggestions } = await both.suggest({ prefix: 's', mode: 'instant', size: 50 });
    expect(suggestions).toContainEqual(expect.objectContaining({ text: 'security deposit', document: 'lease' }));
    expect(suggestions).toContainEqual(expect.objectContaining({ text: 'sourdough starter', document: 'recipe' }));
  });

  it('keeps the typed head and completes its last words', async () => {
    expect(await offered(both, 'what is an indem', 'lease')).toContain('what is an indemnity clause');
  });

  it.each([
    [{ prefix: 'a'.repeat(LIMITS.queryLength + 1) }, 'invalid_input', /limit is 2000/],
    [{ prefix: 7 }, 'invalid_input', /must be a string/],
    [{ prefix: 'a', size: 0 }, 'invalid_input', /from 1 to 50/],
    [{ prefix: 'a', mode: 'fast' }, 'invalid_input', /"guided" or "instant"/],
    [{ prefix: 'a', document: 'leese' }, 'not_found', /no document "leese"/],
  ])('refuses %j', async (request, code, message) => {
    await expect(both.suggest({ mode: 'instant', ...request })).rejects.toEqual(refusal(code, message));
  });

  it('tells a mistyped collection from an empty answer', async () => {
    await expect(offered(docqac.collection('bohth'), 'a')).rejects.toEqual(
      refusal('not_found', /no collection "bohth"/),
    );
  });

  it('answers instantly, and says why once, where there is no model', async () => {
    const notices = [];
    const reporter = { progress() {}, notice: (message) => notices.push(message) };
    const lease = await collectionWith(await openLibrary({ model: scratchFolder(), reporter }), [LEASE]);
    for (const prefix of ['ind', 'inde']) {
      const { mode, suggestions } = await lease.suggest({ prefix, document: 'lease' });
      expect(mode).toBe('instant');
      expect(suggestions[0].text).toMatch(/^indemnity/i);
    }
    expect(notices).toEqual([expect.stringMatching(/^Suggestions are instant only/)]);
  });
});

describe('passages', () => {
  it('leads to the text, in one document or in all', async () => {
    for (const document of ['lease', undefined]) {
      const [best] = (await both.passages({ query: 'Security Deposit', document })).passages;
      expect(best).toMatchObject({ document: 'lease', heading: 'Deposit' });
      expect(best.snippet).toBe(LEASE.text.slice(best.start, best.end));
      expect(best.url).toMatch(/^https:\/\/example\.org\/lease#:~:text=/);
    }
  });

  it('gives every match in reading order', async () => {
    const { matches } = await both.matches({ query: 'lease renewal', document: 'lease' });
    expect(matches.map((span) => LEASE.text.slice(...span))).toEqual(Array(3).fill('lease renewal'));
  });
});

describe('documents', () => {
  it('shows an edit and a delete at once, in every scope', async () => {
    const collection = await collectionWith(docqac, [LEASE, RECIPE]);
    expect(await offered(collection, 'sour')).toContain('sourdough starter');
    await collection.put({ id: 'recipe', text: 'Sour cherries keep well.' }, { lexicalOnly: true });
    for (const scope of ['recipe', undefined]) {
      expect(await offered(collection, 'sour', scope)).toContain('sour cherries');
      expect(await offered(collection, 'sour', scope)).not.toContain('sourdough starter');
    }
    await collection.delete('recipe');
    expect(await offered(collection, 'sour')).toEqual([]);
    await expect(collection.get('recipe')).rejects.toMatchObject({ code: 'not_found' });
    await expect(collection.delete('recipe')).rejects.toMatchObject({ code: 'not_found' });
  });

  it('gives a document back as it was put, and lists documents in pages', async () => {
    expect(await both.get('lease')).toMatchObject({ ...LEASE, language: 'en' });
    const first = await both.list({ size: 1 });
    const second = await both.list({ size: 1, after: first.next });
    expect([...first.documents, ...second.documents].map(({ id }) => id)).toEqual(['lease', 'recipe']);
    expect(second.next).toBeUndefined();
  });

  it('names the cause of a bad file, and keeps serving the old version', async () => {
    const collection = await collectionWith(docqac, [{ ...LEASE, id: 'lease.pdf' }]);
    const put = collection.put({ id: 'lease.pdf', bytes: Buffer.from('%PDF-1.7 and nothing more') });
    await expect(put).rejects.toEqual(refusal('unreadable_file', /PDF/));
    expect(await offered(collection, 'indem', 'lease.pdf')).toContain('indemnity clause');
  });

  it('lets a caller who is no admin read only what their restriction allows, and write nothing', async () => {
    const restriction = {
      readable: async (entries) => entries.filter(({ id }) => id === 'recipe'),
      find: async () => ['lease', 'recipe'],
      list: async () => ({ ids: ['lease', 'recipe'] }),
    };
    const guest = docqac.collection('both', { isAdmin: false, restrictionIn: async () => restriction });
    expect(await offered(guest, 'se')).toContain('sea salt');
    expect(await offered(guest, 'se')).not.toContain('security deposit');
    expect((await guest.list()).documents.map(({ id }) => id)).toEqual(['recipe']);
    expect((await guest.passages({ query: 'deposit' })).passages).toEqual([]);
    await expect(offered(guest, 's', 'lease')).rejects.toEqual(refusal('not_found', /no document "lease"/));
    await expect(guest.delete('recipe')).rejects.toMatchObject({ code: 'forbidden' });
  });
});

describe('blocklist', () => {
  it('holds for every source and scope, until the term is removed', async () => {
    const collection = await collectionWith(docqac, [LEASE]);
    await collection.importQueries([{ query: 'security deposits explained', document: 'lease' }]);
    expect(await collection.blocklist({ add: ['Deposit'] })).toEqual(['Deposit']);
    for (const scope of ['lease', undefined]) {
      for (const prefix of ['sec', 'dep', 'depsoit', 'deposit ear', '']) {
        expect((await offered(collection, prefix, scope)).join()).not.toMatch(/deposit/);
      }
    }
    expect(await collection.blocklist({ remove: ['deposit'] })).toEqual([]);
    expect(await offered(collection, 'sec', 'lease')).toContain('security deposit');
  });
});

it('refuses a setting that is unknown or out of range, by name', async () => {
  await expect(open({ date: 'x' })).rejects.toEqual(refusal('invalid_setting', /no setting "date"/));
  await expect(open({ cacheMb: 0 })).rejects.toEqual(refusal('invalid_setting', /--cache-mb, DOCQAC_CACHE_MB.*from 1/));
});
