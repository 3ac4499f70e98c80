import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { messageOf } from '../../../core/errors.js';
import { decodeStream } from '../decode.js';
import { hasSignature, recordFormatOf } from '../formats.js';
import { unreadable } from '../refusals.js';
import type { Entry } from './entry.js';
import { type Expectation, unlessAllStrangers, withFields } from './expectation.js';
import { readJsonLines } from './json-lines.js';
import { peek } from './peek.js';

/** Bytes that show the encoding. JSON Lines may come from a client that waits for each answer, so it gets few. */
const SAMPLE_BYTES = { jsonl: 4, json: 2 ** 20, csv: 2 ** 20 };

async function* unpacked(stream: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const { head, pieces } = await peek<Uint8Array>(stream, 2, Buffer.concat);
  try {
    yield* hasSignature(head, 'gzip') ? pipeline(pieces, createGunzip(), () => {}) : pieces;
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith('Z_')) throw error;
    throw unreadable(`The gzip data is damaged or cut short (${messageOf(error)}). Copy the file again.`, error);
  }
}

/** The records of a file in any of the record formats. One whose name shows no format is JSON Lines. */
export async function* readEntries(
  name: string,
  stream: AsyncIterable<Uint8Array>,
  expectation: Expectation,
): AsyncGenerator<Entry> {
  const format = recordFormatOf(name) ?? 'jsonl';
  const { head, pieces } = await peek<Uint8Array>(unpacked(stream), SAMPLE_BYTES[format], Buffer.concat);
  if (head.length === 0) throw unreadable('The file is empty. Remove it, or give it some records.');
  const text = decodeStream(pieces);
  if (format === 'jsonl') yield* withFields(readJsonLines(text), expectation);
  else if (format === 'json')
    yield* unlessAllStrangers(withFields((await import('./json.js')).readJson(text), expectation));
  else yield* (await import('./csv.js')).readCsv(text, expectation);
}
