import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { messageOf } from '../../../core/errors.js';
import { decodeStream } from '../decode.js';
import { hasSignature, type RecordFormat, recordFormatOf } from '../formats.js';
import { invalidBytes, noRecords, unreadable } from '../refusals.js';
import { badRecord, type Entry } from './entry.js';
import { type Expectation, unlessAllStrangers, withFields } from './expectation.js';
import { readJsonLines } from './json-lines.js';
import { peek } from './peek.js';

async function* unpacked(stream: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const { head, pieces } = await peek<Uint8Array>(stream, 2, Buffer.concat);
  try {
    yield* hasSignature(head, 'gzip') ? pipeline(pieces, createGunzip(), () => {}) : pieces;
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith('Z_')) throw error;
    throw unreadable(`The gzip data is damaged or cut short (${messageOf(error)}). Copy the file again.`, error);
  }
}

async function* parsed(
  format: RecordFormat,
  text: AsyncIterable<string>,
  expectation: Expectation,
): AsyncGenerator<Entry> {
  if (format === 'jsonl') yield* withFields(readJsonLines(text), expectation);
  else if (format === 'json')
    yield* unlessAllStrangers(withFields((await import('./json.js')).readJson(text), expectation));
  else yield* (await import('./csv.js')).readCsv(text, expectation);
}

/** The records of a file in any of the record formats. One whose name shows no format is JSON Lines. */
export async function* readEntries(
  name: string,
  stream: AsyncIterable<Uint8Array>,
  expectation: Expectation,
  encoding?: string,
): AsyncGenerator<Entry> {
  const format = recordFormatOf(name) ?? 'jsonl';
  // The first piece decides the encoding. A sender of JSON Lines may wait for an answer to each line, so of those no
  // more is held back than one character of UTF-32.
  const { head, pieces } = await peek<Uint8Array>(unpacked(stream), format === 'jsonl' ? 4 : 2 ** 16, Buffer.concat);
  if (head.length === 0) throw noRecords();
  const isDeclared = encoding !== undefined || hasSignature(head, 'utf8');
  let hasInvalidBytes = false;
  const onInvalid = (): void => {
    hasInvalidBytes = true;
  };
  const text = decodeStream(pieces, onInvalid, encoding);
  for await (const entry of parsed(format, text, expectation)) {
    const isMisread =
      hasInvalidBytes && !isDeclared && 'value' in entry && JSON.stringify(entry.value).includes('\ufffd');
    yield isMisread ? badRecord(entry.line, invalidBytes()) : entry;
  }
}
