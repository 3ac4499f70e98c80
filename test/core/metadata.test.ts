import { describe, expect, it } from 'vitest';
import { checkDocument } from '../../src/core/document.js';
import { checkMetadata, fitMetadata, METADATA_LIMITS } from '../../src/core/metadata.js';
import { packInput } from '../../src/ingest/input.js';
import { readFormatted } from '../../src/ingest/readers/formatted.js';
import { readFile } from '../../src/ingest/readers/read-file.js';

const fields = (length, value) => Object.fromEntries(Array.from({ length }, (_, n) => [`${1000 + n}`, value]));
const inputOf = (extra) => packInput({ document: checkDocument({ id: 'a', text: 'Rent', ...extra }) });

describe('metadata', () => {
  it('keeps each kind of value, and drops blank ones', () => {
    const kept = { team: 'legal', year: 0, signed: false, tags: ['a'], constructor: 'Ann' };
    expect(checkMetadata({ ...kept, tags: ['a', ''], a: null, b: '', c: [] }, 'a')).toEqual(kept);
    expect(checkMetadata({ a: null }, 'a')).toBeUndefined();
  });

  it.each([
    ['fields', (n) => fields(n, 1)],
    ['nameLength', (n) => ({ ['a'.repeat(n)]: 1 })],
    ['valueLength', (n) => ({ a: ['a'.repeat(n)] })],
    ['listValues', (n) => ({ a: Array(n).fill('a') })],
    ['length', (n) => ({ ...fields(16, 'a'.repeat(1000)), a: 'a'.repeat(n - 16 * 1004 - 1) })],
  ])('is limited in %s', (limit, make) => {
    const [most, more] = [make(METADATA_LIMITS[limit]), make(METADATA_LIMITS[limit] + 1)];
    expect(checkMetadata(most, 'a')).toEqual(most);
    expect(() => checkMetadata(more, 'a')).toThrow(String(METADATA_LIMITS[limit]));
    expect(fitMetadata(Object.entries(most))).toEqual({ metadata: most, leftOut: [] });
    expect(fitMetadata(Object.entries(more)).leftOut).toHaveLength(1);
  });

  it.each([
    ['__proto__', ['a']],
    ['dc:title', 'a'],
    ['', 'a'],
    ['a\0', 'a'],
    ['nested', { a: 1 }],
    ['numbers', [1]],
    ['huge', Infinity],
    ['date', new Date(0)],
  ])('refuses the field %j by name', (name, value) => {
    expect(() => checkMetadata({ [name]: value }, 'a')).toThrow(`field ${JSON.stringify(name)} of "a"`);
  });

  it('takes from foreign fields what fits, and names the rest', () => {
    const given = JSON.parse('{"by": {"name": "Ann"}, "ids": [1, 2], "vector": [0.5], "__proto__": "a", "team": "hr"}');
    expect(fitMetadata([...Object.entries(given), ['team', 'it']])).toEqual({
      metadata: { 'by.name': 'Ann', ids: ['1', '2'], team: 'hr' },
      leftOut: ['vector', '__proto__'],
    });
  });

  it('changes the input only where there is some, whatever its order', () => {
    expect(Buffer.from(inputOf({ metadata: {}, format: null }).bytes).toString()).toContain(
      '{"document":{"text":"Rent"}}\n',
    );
    expect(inputOf({ metadata: { a: 1, b: 2 } }).hash).toBe(inputOf({ metadata: { b: 2, a: 1 } }).hash);
    expect(inputOf({ metadata: { a: 1 } }).hash).not.toBe(inputOf({}).hash);
  });
});

describe('a format', () => {
  it.each([
    ['html', 'a.html', '<title>Bail</title><nav>Home</nav><h1>Loyer</h1><p>Dû &amp; payé</p>'],
    ['markdown', 'a.md', '---\ntitle: Lease\n---\n# Rent\n\nIt is **due** [monthly](https://a.example).'],
    ['text', 'a.txt', 'Rent\r\n====\r\n\r\nIt is due\r\nmonthly.'],
  ])('%s gives what a file gives', async (format, name, text) => {
    const file = await readFile(name, Buffer.from(text));
    expect(await readFormatted({ id: 'a', text, format })).toEqual({ id: 'a', text: file.text, title: file.title });
  });

  it('keeps a given title, and never takes the text for another kind of file', async () => {
    const document = { id: 'a', text: '%PDF-1.7 starts a PDF.', title: 'Mine', metadata: { a: 1 } };
    expect(await readFormatted({ ...document, format: 'markdown' })).toEqual(document);
  });

  it('is one of three, and leaves paged text as it is', () => {
    expect(() => inputOf({ format: 'pdf' })).toThrow(/none of text, markdown, html/);
    expect(inputOf({ format: 'text', pages: [0, 2] }).hash).toBe(inputOf({ pages: [0, 2] }).hash);
  });
});
