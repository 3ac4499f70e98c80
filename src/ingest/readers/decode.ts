import { stripVTControlCharacters } from 'node:util';
import iconv from 'iconv-lite';
import { chardet } from 'jschardet';
import { LIMITS } from '../../core/limits.js';
import { tooLarge, unsupported } from './refusals.js';

const ENCODINGS = [
  ...['ascii', 'utf-8', 'utf-16', 'utf-16-le', 'utf-32'],
  ...['cp1250', 'cp1251', 'cp1252', 'cp1253', 'cp1254', 'cp1255', 'cp1256', 'cp874', 'mac-roman'],
  ...['cp932', 'shift_jis_2004', 'euc_jis_2004', 'cp949', 'gb18030', 'big5hkscs', 'koi8-r', 'iso8859-2'],
];

function decoderFor(sample: Uint8Array): ReturnType<typeof iconv.getDecoder> {
  const { encoding } = chardet.detect(sample, { includeEncodings: ENCODINGS, maxBytes: sample.length + 1 });
  // ASCII says nothing of what follows the sample.
  return iconv.getDecoder((encoding === null || encoding === 'ascii' ? 'utf-8' : encoding) as 'utf-8');
}

const withUnixNewlines = (text: string): string => text.replace(/\r\n?/g, '\n');

function refuseBinary(text: string): string {
  const start = text.slice(0, 8192);
  const controls = start.length - start.replace(/(?![\s\b])[\p{Cc}\ufffd]/gu, '').length;
  if (controls > 2 && controls > start.length / 20) throw unsupported('binary data of an unknown kind');
  return text;
}

/** A text file's characters, with Unix line ends and without a terminal's colour codes. */
export function decodeText(bytes: Uint8Array): string {
  if (bytes.length > 4 * LIMITS.textLength) throw tooLarge('textLength');
  const decoder = decoderFor(bytes);
  return withUnixNewlines(
    refuseBinary(stripVTControlCharacters(decoder.write(bytes as Buffer) + (decoder.end() ?? ''))),
  );
}

/** The same for a stream, whose first piece shows the encoding. */
export async function* decodeStream(pieces: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: ReturnType<typeof decoderFor> | undefined;
  let afterReturn = false;
  for await (const piece of pieces) {
    const isFirst = !decoder;
    decoder ??= decoderFor(piece);
    const text = decoder.write(piece as Buffer);
    if (isFirst) refuseBinary(text);
    if (text === '') continue;
    yield withUnixNewlines(afterReturn && text[0] === '\n' ? text.slice(1) : text);
    afterReturn = text.endsWith('\r');
  }
  yield decoder?.end() ?? '';
}
