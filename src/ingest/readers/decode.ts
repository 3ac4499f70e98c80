import { isUtf8 } from 'node:buffer';
import { stripVTControlCharacters } from 'node:util';
import iconv from 'iconv-lite';
import { chardet } from 'jschardet';
import { DocqacError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import { hasSignature } from './formats.js';
import { ambiguousEncoding, tooLarge, unsupported } from './refusals.js';

const UNICODE = ['utf-8', 'utf-16', 'utf-16-le', 'utf-16-be', 'utf-32', 'utf-32-le', 'utf-32-be'];
const LEGACY = [
  ...['cp1250', 'cp1251', 'cp1252', 'cp1253', 'cp1254', 'cp1255', 'cp1256', 'cp874', 'mac-roman'],
  ...['cp932', 'shift_jis_2004', 'euc_jis_2004', 'cp949', 'gb18030', 'big5hkscs', 'koi8-r', 'iso8859-2'],
];

/** The library looks this far for the charset that a page declares. */
const DECLARATION_BYTES = 4096;
/** ASCII kept before the first other byte. With less a lone accent is misread, and with more a lone line of Russian. */
const CONTEXT_BYTES = 320;
/** How much of a stream is held back to show its encoding. */
const SAMPLE_BYTES = 2 ** 20;

/** ASCII reads the same in every encoding but UTF-16 and UTF-32, which show by their zero bytes. */
const firstBeyondAscii = (bytes: Uint8Array): number => bytes.findIndex((byte) => byte === 0 || byte > 0x7f);

/** The library scores only the start of what it is given, so it starts near the first byte beyond ASCII. */
function sampleOf(bytes: Uint8Array): Uint8Array {
  const start = firstBeyondAscii(bytes) - CONTEXT_BYTES;
  const head = Buffer.from(bytes.subarray(0, DECLARATION_BYTES));
  return start <= 0 || /charset=|encoding=/i.test(head.toString('latin1')) ? bytes : bytes.subarray(start);
}

/** A named encoding replaces the legacy candidates only, so that it does no harm to a folder's Unicode files. */
function detect(bytes: Uint8Array, named?: string): string | null {
  return chardet.detect(sampleOf(bytes), {
    includeEncodings: [...UNICODE, ...(named ? [named] : LEGACY)],
    noMatchEncoding: named,
    maxBytes: bytes.length + 1,
  }).encoding;
}

function isKnownEncoding(name: string): boolean {
  try {
    detect(Buffer.from('a'), name);
    return iconv.encodingExists(name);
  } catch {
    return false;
  }
}

export function checkEncoding(name: string): void {
  if (isKnownEncoding(name)) return;
  throw new DocqacError('invalid_input', `The encoding "${name}" is unknown. Name one such as utf-8 or windows-1252.`);
}

/** A media type's charset. Tools send values such as `binary`, which name no encoding and are passed over. */
export function charsetOf(mediaType = ''): string | undefined {
  const name = /;\s*charset="?([^\s";]+)/i.exec(mediaType)?.[1];
  return name && isKnownEncoding(name) ? name : undefined;
}

const countOf = (text: string, pattern: RegExp): number => text.length - text.replace(pattern, '').length;

/** Read as UTF-8: how many characters beyond ASCII are valid, how many are not, and the lines before the first bad one. */
function tallyAsUtf8(bytes: Buffer): { valid: number; invalid: number; linesBefore: number } {
  const text = bytes.toString();
  return {
    valid: countOf(text, /[\x80-\ufffc]+/g),
    invalid: countOf(text, /\ufffd+/g),
    linesBefore: countOf(text.slice(0, text.indexOf('\ufffd')), /\n/g),
  };
}

const isUnicode = (encoding: string): boolean => /^utf/i.test(encoding);
const isWide = (encoding: string): boolean => /^utf-(16|32)/i.test(encoding);

function refuseBinary(start: string): void {
  const controls = countOf(stripVTControlCharacters(start), /(?![\s\b\x80-\x9f])\p{Cc}/gu);
  if (controls > 2 && controls > start.length / 20) throw unsupported('binary data of an unknown kind');
}

function encodingOf(bytes: Buffer, named?: string, firstLine = 1): string {
  const declared = hasSignature(bytes, 'utf8') ? 'utf-8' : named;
  // The library names none for binary data, nor for text that opens like it, as "BM25" does.
  const encoding = detect(bytes, declared) ?? declared ?? 'utf-8';
  if (!isWide(encoding)) refuseBinary(iconv.decode(bytes.subarray(0, 8192), 'latin1'));
  if (isWide(encoding) || isUtf8(bytes) || (declared && !isUnicode(encoding))) return encoding;
  // The bytes may speak against the reading: a legacy guess for damaged UTF-8, or UTF-8 named for legacy text.
  const { valid, invalid, linesBefore } = tallyAsUtf8(bytes);
  if (isUnicode(encoding) ? invalid > valid + 1 : invalid <= valid) throw ambiguousEncoding(firstLine + linesBefore);
  return encoding;
}

const withUnixNewlines = (text: string): string => text.replace(/\r\n?/g, '\n');

/** A text file's characters, with Unix line ends and without a terminal's colour codes. */
export function decodeText(file: Uint8Array, named?: string): string {
  if (file.length > 4 * LIMITS.textLength) throw tooLarge('textLength');
  const bytes = Buffer.from(file.buffer, file.byteOffset, file.length);
  return withUnixNewlines(stripVTControlCharacters(iconv.decode(bytes, encodingOf(bytes, named) as 'utf-8')));
}

export interface StreamOptions {
  encoding?: string;
  /** The sender may be waiting for an answer to each line, so no finished line is held back. */
  isLive?: boolean;
  /** Called before the text is given in which U+FFFD first stands for bytes that are not valid. */
  onInvalid?(): void;
}

/** Passes ASCII on as it comes, and joins what follows it into one piece that is long enough to show the encoding. */
async function* withSample(pieces: AsyncIterable<Uint8Array>, isLive?: boolean): AsyncGenerator<Uint8Array> {
  let held: Uint8Array[] | undefined = [];
  let length = 0;
  for await (const piece of pieces) {
    if (!held || (length === 0 && firstBeyondAscii(piece) < 0)) {
      yield piece;
      continue;
    }
    length += piece.length - (length === 0 ? firstBeyondAscii(piece) : 0);
    held.push(piece);
    const endsLine = piece.findLast((byte) => byte !== 0) === 0x0a;
    if (length < SAMPLE_BYTES && !(isLive && endsLine)) continue;
    yield Buffer.concat(held);
    held = undefined;
  }
  if (held?.length) yield Buffer.concat(held);
}

/** Tells of each piece in turn whether the stream is still valid UTF-8. */
function utf8Validator(): (piece: Uint8Array) => boolean {
  const strict = new TextDecoder('utf-8', { fatal: true });
  return (piece) => {
    try {
      strict.decode(piece, { stream: true });
      return true;
    } catch {
      return false;
    }
  };
}

/** The same for a stream. Its encoding is settled where it first goes beyond ASCII. */
export async function* decodeStream(pieces: AsyncIterable<Uint8Array>, options: StreamOptions): AsyncGenerator<string> {
  const isValidUtf8 = utf8Validator();
  let encoding: string | undefined;
  let decoder = iconv.getDecoder('ascii');
  let line = 1;
  let afterReturn = false;
  for await (const piece of withSample(pieces, options.isLive)) {
    if (!encoding && firstBeyondAscii(piece) >= 0) {
      encoding = encodingOf(piece as Buffer, options.encoding, line);
      decoder = iconv.getDecoder(encoding as 'utf-8');
      line += tallyAsUtf8(piece as Buffer).linesBefore;
    } else if (encoding && !isUnicode(encoding) && !options.encoding) {
      // A stray byte that came first must not turn the UTF-8 after it into legacy text.
      const { valid, invalid } = tallyAsUtf8(piece as Buffer);
      if (valid > 1 + 4 * invalid) throw ambiguousEncoding(line);
    }
    const text = decoder.write(piece as Buffer);
    if (encoding === 'utf-8' ? !isValidUtf8(piece) : text.includes('\ufffd')) options.onInvalid?.();
    if (text === '') continue;
    if (!encoding) line += countOf(text, /\n/g);
    yield withUnixNewlines(afterReturn && text[0] === '\n' ? text.slice(1) : text);
    afterReturn = text.endsWith('\r');
  }
  yield decoder.end() ?? '';
}
