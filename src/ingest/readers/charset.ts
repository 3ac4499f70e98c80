import iconv from 'iconv-lite';
import { DocqacError } from '../../core/errors.js';

/** The library also converts to and from forms that are no character encoding. */
const isEncoding = (name: string): boolean => !/^(binary|base64|hex)$/i.test(name) && iconv.encodingExists(name);

export function checkEncoding(name: string): void {
  if (isEncoding(name)) return;
  throw new DocqacError('invalid_input', `The encoding "${name}" is unknown. Name one such as utf-8 or windows-1252.`);
}

/** A media type's charset. Tools send values such as `binary`, which name no encoding and are passed over. */
export function charsetOf(mediaType = ''): string | undefined {
  const name = /;\s*charset="?([^\s";]+)/i.exec(mediaType)?.[1];
  return name && isEncoding(name) ? name : undefined;
}
