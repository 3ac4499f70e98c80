import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { describe, expect, it } from 'vitest';
import { LIMITS } from '../../../src/core/limits.js';
import { readQueryRecords, readRecords } from '../../../src/ingest/readers/records.js';

function streamOf(content, pieceLength = 65_536) {
  const bytes = Buffer.from(content);
  const count = Math.ceil(bytes.length / pieceLength);
  return Readable.from(Array.from({ length: count }, (_, n) => bytes.subarray(n * pieceLength, (n + 1) * pieceLength)));
}

const all = (records) => Readable.from(records).toArray();
const read = (name, content, fields?) => all(readRecords(name, streamOf(content), fields));
const outcomes = async (name, content) =>
  (await read(name, content)).map(({ line, document, error }) => `${line}: ${document?.id ?? error.message}`);

const CLEAN = [
  { id: '1', text: 'Le dépôt de garantie, payé à la signature' },
  { id: '2', text: 'Réparations' },
];
const JSONL = CLEAN.map((document) => JSON.stringify(document)).join('\r\n');

it.each([
  ['a.jsonl', `\ufeff${JSONL}\r\n\r\n`],
  ['a.ndjson', iconv.encode(JSONL, 'utf-16le', { addBOM: true })],
  ['a.jsonl.gz', gzipSync(JSONL)],
  ['a.json', JSON.stringify(CLEAN, undefined, 2)],
  ['a.json', JSON.stringify({ total: 2, documents: CLEAN })],
  ['a.json', JSONL],
  ['a.csv', 'id,text\n1,"Le dépôt de garantie, payé à la signature"\n2,Réparations'],
  [
    'a.csv',
    'Export, March\r\n;\r\n ID ;Text;\r\n1;Le dépôt de garantie, payé à la signature;\r\n;;\r\n\r\n2;Réparations;\r\n',
  ],
  ['a.csv', 'sep=^\ntext^id\nLe dépôt de garantie, payé à la signature^1\ntext^id\nRéparations^2\n'],
  ['a.CSV', iconv.encode('id|text\r1|Le dépôt de garantie, payé à la signature\r2|Réparations\r', 'windows-1252')],
  [
    'a.tsv',
    iconv.encode('id\ttext\r\n1\tLe dépôt de garantie, payé à la signature\r\n2\tRéparations', 'utf-16le', {
      addBOM: true,
    }),
  ],
])('reads %s (%#) like a clean file', async (name, content) => {
  expect((await read(name, content)).map(({ document }) => document)).toEqual(CLEAN);
});

it('gives back any documents, wherever the stream is cut', async () => {
  const text = fc
    .string({ unit: fc.constantFrom('a', 'é', '語', '😀', '"', ',', '\\', '\n', '[', ' ') })
    .map((inner) => `x${inner}x`);
  const writers = {
    jsonl: (documents) => documents.map((document) => JSON.stringify(document)).join('\r\n'),
    json: (documents) => JSON.stringify(documents),
    csv: (documents) =>
      `id,text\r\n${documents.map(({ id, text }) => `${id},"${text.replaceAll('"', '""')}"`).join('\r\n')}`,
  };
  await fc.assert(
    fc.asyncProperty(fc.array(text, { minLength: 1 }), fc.integer({ min: 1, max: 9 }), async (texts, pieceLength) => {
      const documents = texts.map((text, n) => ({ id: String(n), text }));
      for (const [extension, write] of Object.entries(writers)) {
        const records = await all(readRecords(`a.${extension}`, streamOf(write(documents), pieceLength)));
        expect(records.map(({ document }) => document)).toEqual(documents);
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});

it("maps an export's own names", async () => {
  const record = { _id: 7, _source: { body: ['One', 'Two'], 'Page Name': 1984 }, link: 'https://example.com' };
  const fields = { id: '_id', text: '_source.body', title: '_source.page_name', url: 'link' };
  expect(await read('a.jsonl', JSON.stringify(record), fields)).toEqual([
    { line: 1, document: { id: '7', text: 'One\n\nTwo', title: '1984', url: 'https://example.com' } },
  ]);
});

describe('a bad record fails alone, with its line', () => {
  const good = (id) => `{"id": "${id}", "text": "x"}`;
  const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

  it('in JSON Lines', async () => {
    const lines = [
      good('a'),
      '{"id": ',
      '',
      '7',
      '{"id": "b", "body": "x"}',
      '['.repeat(9999),
      'x'.repeat(LIMITS.recordBytes + 1),
      good('c'),
    ];
    expect(await outcomes('a.jsonl', lines.join('\n'))).toEqual(
      matching(
        '1: a',
        '2: .*not valid JSON',
        '4: .*not an object',
        '5: .*no "text" field; it has id, body',
        '6: .*nesting',
        '7: .*larger',
        '8: c',
      ),
    );
  });

  it('in a JSON array', async () => {
    expect(await outcomes('a.json', `[\n${good('a')},\n{\n"id": "b"},\n${good('c')},\n{"id": `)).toEqual(
      matching('2: a', '3: .*no "text"', '5: c', '6: .*ends too soon'),
    );
  });

  it('in CSV, where an open quote runs into a later row', async () => {
    expect(await outcomes('a.csv', 'id,text\na,"open\nb,"x"\nc,"""quoted""\nwell"\nd,x')).toEqual(
      matching('2: .*lines 2 to 3', '4: c', '6: d'),
    );
  });

  it('in CSV', async () => {
    expect(await outcomes('a.csv', 'id,text\r\na,"x\r\ny"\r\nb,x,y\r\nc,\r\nd,5" disk\r\ne,"open\r\nf,x')).toEqual(
      matching('2: a', '4: .*more cells', '5: .*no text', '6: d', '7: .*never closes'),
    );
  });
});

it.each([
  ['a.csv', 'Report\nkey;body\n1;x', /no column named "id" or "text"; it has key, body/],
  ['package.json', '{"name": "app"}', /no "id" field; it has name/],
  ['a.jsonl', '', /empty/],
  ['a.jsonl.gz', gzipSync(JSONL).subarray(0, 30), /cut short/],
  ['a.csv', Buffer.alloc(999), /binary/],
])('refuses %s as a whole (%#)', async (name, content, cause) => {
  await expect(read(name, content)).rejects.toThrow(cause);
});

describe('query logs', () => {
  const queries = async (name, content) =>
    (await all(readQueryRecords(name, streamOf(content)))).map(({ record, error }) => record ?? error.message);

  it('reads counts as spreadsheets write them', async () => {
    expect(
      await queries(
        'a.csv',
        'Query;Document;Count\nrent;a.pdf;1.234\nfees;;12,0\nyard;;\nlift;;1.2E+01\nkeys;;1,5\nTotal;;1258',
      ),
    ).toEqual([
      { query: 'rent', document: 'a.pdf', count: 1234 },
      { query: 'fees', count: 12 },
      { query: 'yard' },
      { query: 'lift', count: 12 },
      expect.stringMatching(/"1,5" is not a whole number/),
    ]);
  });

  it('takes the searches of an export, and passes over its documents', async () => {
    const search = { query: 'rent', userHash: 'ab', userKey: 'k', day: '2025-01-02' };
    const lines = [
      { id: 'a', text: 'x', docqac: {} },
      { ...search, docqac: {} },
    ].map((line) => JSON.stringify(line));
    expect(await queries('a.jsonl', lines.join('\n'))).toEqual([search]);
  });
});
