import { gunzipSync } from 'node:zlib';
import type { DocumentContent } from '../../core/document.js';
import { DocqacError, messageOf } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import { withoutContents } from './contents.js';
import { type DocumentFormat, documentFormatOf, hasSignature } from './formats.js';
import { contentOf, type Layout, type PageListener, titleOf } from './layout.js';
import { encrypted, tooLarge, unreadable, unsupported } from './refusals.js';

type Reader = (bytes: Uint8Array, onPage?: PageListener, mediaType?: string) => Layout | Promise<Layout>;

const textReader =
  (read: (text: string) => Layout): Reader =>
  async (bytes, _onPage, mediaType) => {
    const [{ charsetOf }, { decodeText }] = await Promise.all([import('./charset.js'), import('./decode.js')]);
    return read(decodeText(bytes, charsetOf(mediaType)));
  };

/** Each parser is loaded when its first file comes. */
const READERS: Record<DocumentFormat, () => Promise<Reader>> = {
  text: async () => textReader((await import('./text/dialect.js')).readText),
  markdown: async () => textReader((await import('./markdown.js')).readMarkdown),
  restructuredtext: async () => textReader((await import('./text/restructuredtext.js')).readRestructuredText),
  asciidoc: async () => textReader((await import('./text/asciidoc.js')).readAsciiDoc),
  html: async () => textReader((await import('./html/page.js')).readWebPage),
  email: async () => (await import('./email.js')).readEmail,
  pdf: async () => (await import('./pdf/pdf.js')).readPdf,
  office: async () => (await import('./office/package.js')).readOfficePackage,
};

/** The content outranks the name, since an id need not have an extension and files get renamed. */
function formatOf(name: string, bytes: Uint8Array, mediaType?: string): DocumentFormat {
  if (hasSignature(bytes, 'pdf')) return 'pdf';
  if (hasSignature(bytes, 'zip')) return 'office';
  if (hasSignature(bytes, 'rtf')) throw unsupported('in Rich Text Format');
  if (hasSignature(bytes, 'ole')) {
    // Office wraps a password-protected file in its older container.
    const isEncrypted = Buffer.from(bytes).includes('EncryptedPackage', 0, 'utf16le');
    throw isEncrypted ? encrypted() : unsupported('in a binary format of Office 97 to 2003');
  }
  return documentFormatOf(name, mediaType) ?? 'text';
}

function unpacked(bytes: Uint8Array): Uint8Array {
  return hasSignature(bytes, 'gzip') ? gunzipSync(bytes, { maxOutputLength: LIMITS.unpackedBytes }) : bytes;
}

function refusalFor(error: unknown): DocqacError {
  if (error instanceof DocqacError) return error;
  if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') return tooLarge('unpackedBytes');
  const cause = messageOf(error).split('\n')[0].replace(/\.$/, '');
  return unreadable(`The file is damaged, or not what its name says (${cause}). Save it again.`, error);
}

async function layoutOf(name: string, packed: Uint8Array, mediaType?: string, onPage?: PageListener): Promise<Layout> {
  try {
    const bytes = unpacked(packed);
    if (bytes.length === 0) throw unreadable('The file is empty. Remove it, or give it some text.');
    const read = await READERS[formatOf(name, bytes, mediaType)]();
    return await read(bytes, onPage, mediaType);
  } catch (error) {
    throw refusalFor(error);
  }
}

/** Reads one document. A hostile file can keep a parser busy, so call this in a process that has a deadline. */
export async function readFile(
  name: string,
  bytes: Uint8Array,
  mediaType?: string,
  onPage?: PageListener,
): Promise<DocumentContent> {
  if (bytes.length > LIMITS.fileBytes) throw tooLarge('fileBytes');
  const layout = await layoutOf(name, bytes, mediaType, onPage);
  const content = contentOf(layout.isPaged ? layout : { blocks: withoutContents(layout.blocks) });
  if (content.text === '') throw unreadable('The file has no text: it is empty or holds only images. Give it some.');
  if (content.text.length > LIMITS.textLength) throw tooLarge('textLength');
  const title = titleOf(layout).slice(0, LIMITS.titleLength);
  return title ? { ...content, title } : content;
}
