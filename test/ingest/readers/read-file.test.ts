import { gzipSync } from 'node:zlib';
import iconv from 'iconv-lite';
import { expect, it } from 'vitest';
import { LIMITS } from '../../../src/core/limits.js';
import { kindOf } from '../../../src/ingest/readers/formats.js';
import { readFile } from '../../../src/ingest/readers/read-file.js';
import { linesAt, pdfOf } from '../../support/pdf.js';

const textOf = async (name, bytes, mediaType?) => (await readFile(name, Buffer.from(bytes), mediaType)).text;
const FRENCH = 'Le locataire a payé le dépôt de garantie – 2 400 € – à la signature.';

it.each([
  ['utf-8', true, FRENCH],
  ['utf-16le', true, FRENCH],
  ['utf-16be', true, FRENCH],
  ['utf-16le', false, FRENCH],
  ['windows-1252', false, FRENCH],
  ['windows-1251', false, 'Арендатор вносит залог при подписании договора.'],
  ['shift_jis', false, '借主は契約の締結時に敷金を預ける。'],
  ['gbk', false, '承租人应在签订合同时支付押金。'],
  ['utf-8', false, 'BM25 opens like a bitmap, but is a café’s ranking.'],
])('reads %s (byte order mark: %s)', async (encoding, addBOM, text) => {
  expect(await textOf('a.txt', iconv.encode(`${text}\r\n\r\nEnd.\r\n`, encoding, { addBOM }))).toBe(`${text}\n\nEnd.`);
});

it.each([
  ['iso-8859-2', 'Łódź'],
  ['shift_jis', '契約'],
])('follows a page that declares %s', async (encoding, text) => {
  expect(await textOf('a.html', iconv.encode(`<meta charset="${encoding}"><p>${text}`, encoding))).toBe(text);
});

it('knows a format by its content, then its media type, then its name', async () => {
  expect(await textOf('contract', pdfOf([linesAt(600, ['Rent is due.'])]))).toBe('Rent is due.');
  expect(await textOf('a.txt', '<p>Rent</p>', 'text/html; charset=utf-8')).toBe('Rent');
  expect(await textOf('A.MD', '**Rent**', 'text/plain')).toBe('Rent');
  expect(await textOf('a.HTML.GZ', gzipSync('<p>Rent</p>'))).toBe('Rent');
  expect(await textOf('README', 'Rent')).toBe('Rent');
});

it('tells documents from record files and from the rest', () => {
  const kinds = ['a.PDF', 'a.md.gz', 'a.JSONL.gz', 'a.tsv', 'a.svg', 'a.tar.gz', 'pdf'].map(kindOf);
  expect(kinds).toEqual(['document', 'document', 'records', 'records', undefined, undefined, undefined]);
});

const gzipBomb = () => Buffer.concat(Array(LIMITS.unpackedBytes / 2 ** 20 + 1).fill(gzipSync(Buffer.alloc(2 ** 20))));

it.each([
  ['a.txt', 'unreadable_file', /empty/, () => ''],
  ['a.txt', 'unreadable_file', /no text/, () => ' \n\n'],
  ['a.html', 'unreadable_file', /no text/, () => '<img src="a.png"><script>run()</script>'],
  ['a.txt', 'unsupported_format', /binary/, () => gzipSync(FRENCH.repeat(9)).subarray(2)],
  ['a.pdf', 'unreadable_file', /not what its name says/, () => 'Access denied'],
  ['a.docx', 'unreadable_file', /not what its name says/, () => 'Access denied'],
  ['a.txt.gz', 'unreadable_file', /damaged/, () => gzipSync('Rent is due.').subarray(0, 15)],
  ['a.txt.gz', 'too_large', /unpacks to more/, gzipBomb],
  ['a.txt', 'too_large', /text is longer/, () => 'a'.repeat(LIMITS.textLength + 1)],
  ['a.html', 'too_large', /nesting/, () => '<div>'.repeat(100_000)],
  ['a.md', 'too_large', /nesting/, () => `${'>'.repeat(100_000)} a`],
])('refuses %s as %s: %s', async (name, code, cause, bytes) => {
  await expect(textOf(name, bytes())).rejects.toMatchObject({ code, message: expect.stringMatching(cause) });
});

it.each(['\r', '\n', '\r\n'])('reads an email whose lines end in %j', async (end) => {
  const lines = [
    'Subject: Lease',
    'Content-Type: text/plain; charset=iso-8859-1',
    '',
    'The dépôt is due.',
    '',
    'Pay it.',
  ];
  expect(await textOf('a.eml', Buffer.from(lines.join(end), 'latin1'))).toBe('# Lease\n\nThe dépôt is due.\n\nPay it.');
});

it("drops a terminal's colour codes from an email", async () => {
  expect(await textOf('a.eml', Buffer.from('Subject: Build\n\nIt \x1b[31mfailed\x1b[0m.'))).toBe(
    '# Build\n\nIt failed.',
  );
});
