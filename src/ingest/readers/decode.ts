import { isAscii, isUtf8 } from 'node:buffer';
import { stripVTControlCharacters } from 'node:util';
import iconv from 'iconv-lite';
import { chardet } from 'jschardet';
import { LIMITS } from '../../core/limits.js';
import {
  holdsUtf8,
  isBinary,
  isGarbledAsWestern,
  isMostlyInvalid,
  isUnsure,
  utf8Validator,
} from './encoding-checks.js';
import { hasSignature } from './formats.js';
import { ambiguousEncoding, mixedEncodings, tooLarge, unsupported } from './refusals.js';

const CANDIDATES = `utf-8 utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1250 cp1251 cp1252 cp1253 cp1254
  cp1255 cp1256 cp874 mac-roman cp932 shift_jis_2004 euc_jis_2004 cp949 gb18030 big5hkscs koi8-r iso8859-2`.split(
  /\s+/,
);

/** Valid Unicode is read as such whatever is named, so that one name serves a mixed folder. */
function encodingOf(bytes: Buffer, isValidUtf8: boolean, named?: string): string {
  const options = { includeEncodings: CANDIDATES, ignoreThreshold: true, maxBytes: bytes.length + 1 };
  const [best] = chardet.detectAll(bytes, options);
  const detected = best.encoding ?? '';
  // One NUL can make a short text look like UTF-16, which is not valid UTF-8 beyond ASCII by chance.
  if (/^utf-(16|32)/i.test(detected) && (!isValidUtf8 || isAscii(bytes))) return detected;
  if (named && /^utf-?(16|32)/i.test(named) && (!isValidUtf8 || bytes.includes(0))) return named;
  if (isBinary(bytes)) throw unsupported('binary data of an unknown kind');
  const declared = hasSignature(bytes, 'utf8') || /^utf/i.test(named ?? '') ? 'utf-8' : named;
  if (isValidUtf8) return declared && isAscii(bytes) ? declared : 'utf-8';
  if (declared === 'utf-8' && isMostlyInvalid(bytes.toString())) throw ambiguousEncoding(bytes);
  if (declared) return declared;
  const isGuess = isUnsure(bytes, best);
  if (isGuess ? isGarbledAsWestern(bytes) : holdsUtf8(bytes)) throw ambiguousEncoding(bytes);
  return isGuess ? 'windows-1252' : detected;
}

const withUnixNewlines = (text: string): string => text.replace(/\r\n?/g, '\n');

/** A text file's characters, with Unix line ends and without a terminal's colour codes. */
export function decodeText(file: Uint8Array, named?: string): string {
  if (file.length > 4 * LIMITS.textLength) throw tooLarge('textLength');
  const bytes = Buffer.from(file.buffer, file.byteOffset, file.length);
  const text = iconv.decode(bytes, encodingOf(bytes, isUtf8(bytes), named) as 'utf-8');
  return withUnixNewlines(stripVTControlCharacters(text));
}

/** The same for a stream, whose first piece decides. `onInvalid` is called before U+FFFD stands for a bad byte. */
export async function* decodeStream(
  pieces: AsyncIterable<Uint8Array>,
  onInvalid: () => void,
  named?: string,
): AsyncGenerator<string> {
  const isValidSoFar = utf8Validator();
  let encoding = '';
  let decoder: ReturnType<typeof iconv.getDecoder> | undefined;
  let afterReturn = false;
  for await (const { buffer, byteOffset, length } of pieces) {
    const piece = Buffer.from(buffer, byteOffset, length);
    const isValid = isValidSoFar(piece);
    encoding ||= encodingOf(piece, isValid, named);
    decoder ??= iconv.getDecoder(encoding as 'utf-8');
    if (!/^utf/i.test(encoding) && (isValid || !named) && holdsUtf8(piece)) throw mixedEncodings();
    const text = decoder.write(piece);
    if (encoding === 'utf-8' ? !isValid : text.includes('\ufffd')) onInvalid();
    if (text === '') continue;
    yield withUnixNewlines(afterReturn && text[0] === '\n' ? text.slice(1) : text);
    afterReturn = text.endsWith('\r');
  }
  const rest = decoder?.end() ?? '';
  if (rest.includes('\ufffd')) onInvalid();
  yield rest;
}
