import { DocqacError, messageOf } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import { OcrNeeded } from './ocr/ocr.js';

/** Messages leave the file unnamed: whoever reports one puts the document's id before it. */
export function unreadable(message: string, cause?: unknown): DocqacError {
  return new DocqacError('unreadable_file', message, { cause });
}

export function encrypted(): DocqacError {
  return unreadable('The file is encrypted with a password. Save a copy without one.');
}

const NAME_THE_ENCODING =
  'Name the encoding with --encoding, or over HTTP with the charset of Content-Type: utf-8 reads past a stray byte, ' +
  'and windows-1252 reads most Western exports.';

export function ambiguousEncoding(bytes: Buffer): DocqacError {
  const line = bytes
    .toString()
    .split('\ufffd', 1)[0]
    .split(/\r\n?|\n/).length;
  return unreadable(`The encoding is ambiguous: line ${line} is not valid UTF-8. ${NAME_THE_ENCODING}`);
}

export function mixedEncodings(): DocqacError {
  return unreadable(`The file goes on in UTF-8, which is not how its start was read. ${NAME_THE_ENCODING}`);
}

export function noRecords(): DocqacError {
  return unreadable('The file is empty. Remove it, or give it some records.');
}

export function invalidBytes(): DocqacError {
  return unreadable(`The record has bytes that do not fit the encoding of the rest of the file. ${NAME_THE_ENCODING}`);
}

export function unsupported(what: string): DocqacError {
  const remedy = 'Save it as PDF, DOCX, PPTX, XLSX, OpenDocument, HTML, Markdown or plain text.';
  return new DocqacError('unsupported_format', `The file is ${what}, which cannot be read. ${remedy}`);
}

const EXCESSES = {
  fileBytes: 'The file is larger than',
  unpackedBytes: 'The file unpacks to more than',
  recordBytes: 'The record is larger than',
  textLength: 'The text is longer than',
};

export function tooLarge(limit: keyof typeof EXCESSES): DocqacError {
  const size = limit === 'textLength' ? `${LIMITS[limit]} characters` : `${LIMITS[limit] / 2 ** 20} MB`;
  return new DocqacError('too_large', `${EXCESSES[limit]} the limit of ${size}. Split it.`);
}

export function understated(): DocqacError {
  const limit = `the limit of ${LIMITS.unpackedBytes / 2 ** 20} MB`;
  return new DocqacError('too_large', `The file unpacks to more than it states, and may pass ${limit}. Save it again.`);
}

export function tooManyPixels(): DocqacError {
  const limit = `the limit of ${LIMITS.imagePixels / 1e6} megapixels`;
  return new DocqacError('too_large', `The image is larger than ${limit}. Scale it down.`);
}

/** Words whatever a parser threw as a refusal. `OcrNeeded` is no fault of the file, and is thrown on. */
export function refusalFor(error: unknown): DocqacError {
  if (error instanceof OcrNeeded) throw error;
  if (error instanceof DocqacError) return error;
  if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return tooLarge('unpackedBytes');
  const cause = messageOf(error).split('\n')[0].replace(/\.$/, '');
  return unreadable(`The file is damaged, or not what its name says (${cause}). Save it again.`, error);
}

export function tooDeep(): DocqacError {
  return new DocqacError('too_large', `The nesting is deeper than the limit of ${LIMITS.nesting} levels. Flatten it.`);
}
