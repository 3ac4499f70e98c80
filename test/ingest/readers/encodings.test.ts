import { Readable } from 'node:stream';
import iconv from 'iconv-lite';
import { describe, expect, it } from 'vitest';
import { readFile } from '../../../src/ingest/readers/read-file.js';
import { readEntries } from '../../../src/ingest/readers/records/entries.js';

const FRENCH = 'Le locataire a payé le dépôt de garantie à la signature.';
const RUSSIAN = 'Арендатор вносит залог при подписании договора и получает его при выезде.';
const JAPANESE = '借主は毎月末日までに賃料を支払うものとし、契約の締結時に敷金を預ける。';
const STRAY = Buffer.of(0x92);
const AMBIGUOUS = (line) => new RegExp(`line ${line} is not valid UTF-8.*--encoding`);

const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

describe('a text file', () => {
  const textOf = async (bytes, charset?) =>
    (await readFile('a.txt', bytes, charset && `text/plain; charset=${charset}`)).text;
  const damaged = join(FRENCH, '\n\nIt', STRAY, 's due.');

  it('is UTF-8 despite a stray byte, if its byte order mark or its sender says so', async () => {
    const text = `${FRENCH}\n\nIts due.`;
    expect(await textOf(join('\ufeff', damaged))).toBe(text);
    expect(await textOf(damaged, '"UTF-8"')).toBe(text);
  });

  it('is otherwise refused with the line and the flag', async () => {
    await expect(textOf(damaged)).rejects.toThrow(AMBIGUOUS(3));
    await expect(textOf(join(JAPANESE, STRAY))).rejects.toThrow(AMBIGUOUS(1));
    await expect(textOf(join('Café: it', STRAY, 's due.'))).rejects.toThrow(AMBIGUOUS(1));
  });

  it('is Windows-1252 where nothing speaks for UTF-8', async () => {
    expect(await textOf(join('The rent is late, and it', STRAY, 's due.'))).toBe('The rent is late, and it’s due.');
  });

  it('is refused if it is called UTF-8 and is not', async () => {
    await expect(textOf(iconv.encode(FRENCH, 'cp1252'), 'utf-8')).rejects.toThrow(AMBIGUOUS(1));
  });

  it.each([
    ['cp850', 'cp850', FRENCH],
    ['iso-8859-5', 'iso-8859-5', RUSSIAN],
    ['shift_jis', 'shift_jis', JAPANESE],
    ['utf-8', 'windows-1252', FRENCH],
    ['utf-16', 'windows-1252', FRENCH],
    ['utf-8', 'binary', FRENCH],
    ['utf-16be', undefined, FRENCH],
    ['utf-32le', undefined, FRENCH],
  ])('in %s is read when it is called %s', async (encoding, charset, text) => {
    expect(await textOf(iconv.encode(text, encoding), charset)).toBe(text);
  });

  it('is recognised by text that comes after much ASCII', async () => {
    expect(await textOf(iconv.encode('Rent is due.\n\n'.repeat(3000) + RUSSIAN, 'cp1251'))).toContain(RUSSIAN);
  });
});

describe('a record file', () => {
  const rows = (text, count) => `1,${text}\n`.repeat(count);
  const megabyte = (text) => rows(text.padEnd(1000, ' rent'), 1100);
  async function read(bytes, encoding?, pieceLength = 2 ** 18) {
    const pieces = Array.from({ length: Math.ceil(bytes.length / pieceLength) }, (_, n) =>
      bytes.subarray(n * pieceLength, (n + 1) * pieceLength),
    );
    const entries = readEntries('a.csv', Readable.from(pieces), { columns: ['text'], remedy: '' }, encoding);
    return (await Readable.from(entries).toArray()).map(({ value, error }) => value?.text ?? error.message);
  }

  it.each([
    ['cp1252', FRENCH],
    ['cp1252', 'Le dépôt'],
    ['cp1251', RUSSIAN],
    ['shift_jis', JAPANESE],
    ['utf-8', FRENCH],
  ])('may be ASCII for a megabyte and then %s', async (encoding, text) => {
    const bytes = iconv.encode(`id,text\n${megabyte('Rent')}${rows(text, 1)}`, encoding);
    expect((await read(bytes)).at(-1)).toBe(text);
    const afterFirstHighByte = bytes.findIndex((byte) => byte > 0x7f) + 1;
    expect((await read(bytes, undefined, afterFirstHighByte)).at(-1)).toBe(text);
  });

  it('loses only the record whose bytes do not fit the encoding', async () => {
    const bytes = join('id,text\n', megabyte(FRENCH), megabyte(FRENCH), '1,It', STRAY, 's\n', rows(FRENCH, 1));
    expect((await read(bytes)).slice(-2)).toEqual([expect.stringMatching(/do not fit.*--encoding/), FRENCH]);
    expect((await read(bytes, 'utf-8')).slice(-2)).toEqual(['It\ufffds', FRENCH]);
  });

  it('names the line of a stray byte that leaves its encoding in doubt', async () => {
    const bytes = join('id,text\n', megabyte('Rent'), rows(FRENCH, 1), '1,It', STRAY, 's\n');
    await expect(read(bytes)).rejects.toThrow(AMBIGUOUS(1103));
  });

  it('is refused where UTF-8 follows a stray byte that passed for Windows-1252', async () => {
    const bytes = join('id,text\n1,It', STRAY, 's\n', megabyte('Rent'), megabyte('Rent'), rows(FRENCH, 1));
    await expect(read(bytes)).rejects.toThrow(AMBIGUOUS(2));
  });

  it('keeps a replacement character that the file itself holds', async () => {
    expect(await read(join('id,text\n1,a\ufffdb\n'), undefined, 1)).toEqual(['a\ufffdb']);
  });
});
