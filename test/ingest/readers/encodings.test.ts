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

  it.each([
    'The “tenant” pays the rent for the café on the first of the month, and it’s the landlord’s to keep.',
    'The rent is late, and it’s due.',
    'Müller',
    'Our office in São Paulo is closed on Monday.',
    'Peña, Zoë, Søren and Françoise Ångström met in SÃO PAULO for ½ a day.',
    'Il monitor su cui apparirà il menù',
    `${'The tenant pays the rent.\n\n'.repeat(3000)}Signed by Müller.`,
  ])('in Windows-1252 is read with no flag: %#', async (text) => {
    expect(await textOf(iconv.encode(text, 'cp1252'))).toBe(text);
  });

  it('is never read as Windows-1252 if it is damaged UTF-8', async () => {
    const cutShort = (text) => Buffer.from(text).subarray(0, -1);
    for (const bytes of [
      cutShort('We met at the café'),
      cutShort('The landlord said so…'),
      join('Café: it', STRAY, 's due, and it', STRAY, 's late, and that', STRAY, 's all.'),
      join('Mr Müller said it', STRAY, 's due.'),
    ]) {
      await expect(textOf(bytes)).rejects.toThrow(AMBIGUOUS(1));
    }
  });

  it('is UTF-8 despite a NUL', async () => {
    const text = 'Ask Mr Müller in São Paulo.\n\nThe office is closed on Monday.';
    expect(await textOf(join(text.replace('.', '.\0'), '\n'))).toBe(text);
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

  it.each([
    ['cp1251', RUSSIAN],
    ['shift_jis', JAPANESE],
    ['cp1250', 'Najemca wpłaca kaucję.'],
    ['macroman', FRENCH],
  ])('with a lone line of %s after English is refused until that is named', async (encoding, line) => {
    for (const count of [100, 3000]) {
      const bytes = iconv.encode('The tenant pays the rent.\n\n'.repeat(count) + line, encoding);
      await expect(textOf(bytes)).rejects.toThrow(AMBIGUOUS(2 * count + 1));
      expect(await textOf(bytes, encoding)).toContain(line);
    }
  });

  it('is refused where a word is too little to tell, or one is in UTF-8 amid legacy text', async () => {
    await expect(textOf(iconv.encode('Ναι', 'cp1253'))).rejects.toThrow(AMBIGUOUS(1));
    await expect(textOf(join(iconv.encode(FRENCH.repeat(9), 'cp1252'), ' dépôt'))).rejects.toThrow(AMBIGUOUS(1));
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
    return (await Readable.from(entries).toArray()).map(
      ({ value, line, error }) => value?.text ?? `${line}: ${error.message}`,
    );
  }

  it.each([
    ['cp1252', FRENCH],
    ['cp1252', 'Le dépôt'],
    ['cp1251', RUSSIAN],
    ['shift_jis', JAPANESE],
  ])('that is ASCII for a megabyte and then %s fails those records until that is named', async (encoding, text) => {
    const bytes = iconv.encode(`id,text\n${megabyte('Rent')}${rows(text, 1)}${rows('End', 1)}`, encoding);
    expect((await read(bytes)).slice(-2)).toEqual([expect.stringMatching(/^1102: .*--encoding/), 'End']);
    expect((await read(bytes, encoding)).slice(-2)).toEqual([text, 'End']);
  });

  it('that is ASCII for a megabyte and then UTF-8 is read as that or not at all', async () => {
    const bytes = join('id,text\n', megabyte('Rent'), rows(FRENCH, 1));
    expect((await read(bytes, undefined, bytes.indexOf(0xc3) + 1)).at(-1)).toBe(FRENCH);
    await expect(read(bytes, 'cp1252')).rejects.toThrow(/goes on in UTF-8.*--encoding/);
  });

  it('that Excel saved in English with a few accents is read with no flag', async () => {
    const bytes = iconv.encode('id,text\r\n1,Ask Mr Müller.\r\n2,The São Paulo office\r\n', 'cp1252');
    expect(await read(bytes)).toEqual(['Ask Mr Müller.', 'The São Paulo office']);
  });

  it('fails a last record that ends in a bad byte', async () => {
    expect(await read(join('id,text\n1,caf', [0xe9]))).toEqual([expect.stringContaining('--encoding')]);
  });

  it('loses only the record whose bytes do not fit the encoding', async () => {
    const bytes = join('id,text\n', megabyte(FRENCH), megabyte(FRENCH), '1,It', STRAY, 's\n', rows(FRENCH, 1));
    expect((await read(bytes)).slice(-2)).toEqual([expect.stringMatching(/do not fit.*--encoding/), FRENCH]);
    expect((await read(join('\ufeff', bytes))).slice(-2)).toEqual(['It\ufffds', FRENCH]);
    expect((await read(bytes, 'utf-8')).slice(-2)).toEqual(['It\ufffds', FRENCH]);
  });

  it('names the line of a stray byte that leaves its encoding in doubt', async () => {
    const bytes = join('id,text\n', rows(FRENCH, 1), '1,It', STRAY, 's\n');
    await expect(read(bytes)).rejects.toThrow(AMBIGUOUS(3));
  });

  it('is refused where UTF-8 follows Windows-1252', async () => {
    const bytes = join('id,text\n', iconv.encode(rows(FRENCH, 9000), 'cp1252'), rows(FRENCH, 1));
    await expect(read(bytes)).rejects.toThrow(/goes on in UTF-8.*--encoding/);
  });

  it('keeps a replacement character that the file itself holds', async () => {
    expect(await read(join('id,text\n1,a\ufffdb\n'), undefined, 1)).toEqual(['a\ufffdb']);
  });
});
