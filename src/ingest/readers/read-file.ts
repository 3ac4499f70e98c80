import { gunzipSync } from 'node:zlib';
import type { DocumentContent } from '../../core/document.js';
import type { DocqacError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { SubmittedFile } from '../input.js';
import { withoutContents } from './contents.js';
import { type DocumentFormat, formatOf, hasSignature } from './formats.js';
import { contentOf, type Layout, type PageListener, titleOf } from './layout.js';
import { attachmentReader } from './mail/attachments.js';
import type { AttachmentReader } from './mail/message.js';
import { NO_OCR, type Ocr } from './ocr/ocr.js';
import { summarise } from './omissions.js';
import { refusalFor, tooLarge, unreadable } from './refusals.js';

interface Reading {
  mediaType?: string;
  onPage?: PageListener;
  ocr: Ocr;
  readAttachment: AttachmentReader;
}

type Reader = (bytes: Uint8Array, reading: Reading) => Layout | Promise<Layout>;

const textReader =
  (read: (text: string) => Layout): Reader =>
  async (bytes, { mediaType }) => {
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
  rtf: async () => (await import('./rtf.js')).readRtf,
  email: async () => (await import('./mail/mime.js')).readEmail,
  compound: async () => (await import('./office/compound.js')).readCompoundFile,
  image: async () => (await import('./ocr/image.js')).readImage,
  pdf: async () => {
    const [{ readPdf }, { withScannedPages }] = await Promise.all([import('./pdf/pdf.js'), import('./pdf/scans.js')]);
    return async (bytes, { onPage, ocr }) => withScannedPages(await readPdf(bytes, onPage), bytes, ocr);
  },
  office: async () => (await import('./office/package.js')).readOfficePackage,
};

function unpacked(bytes: Uint8Array): Uint8Array {
  return hasSignature(bytes, 'gzip') ? gunzipSync(bytes, { maxOutputLength: LIMITS.unpackedBytes }) : bytes;
}

async function layoutOf(file: SubmittedFile, reading: Omit<Reading, 'mediaType'>): Promise<Layout> {
  const { name, mediaType } = file;
  try {
    const bytes = unpacked(file.bytes);
    if (bytes.length === 0) throw unreadable('The file is empty. Remove it, or give it some text.');
    const read = await READERS[formatOf(name, bytes, mediaType)]();
    return await read(bytes, { ...reading, mediaType });
  } catch (error) {
    throw refusalFor(error);
  }
}

function noText({ leftOut = [] }: Layout): DocqacError {
  const cause = leftOut[0]?.reason ?? 'It is empty or holds only images. Give it some.';
  return unreadable(`The file has no text. ${cause}`);
}

/** Reads one document. A hostile file can keep a parser busy, so call this in a process that has a deadline. */
export async function readFile(
  name: string,
  bytes: Uint8Array,
  mediaType?: string,
  onPage?: PageListener,
  ocr = NO_OCR,
): Promise<DocumentContent> {
  if (bytes.length > LIMITS.fileBytes) throw tooLarge('fileBytes');
  const readAttachment = attachmentReader((file, readAttachment) => layoutOf(file, { onPage, ocr, readAttachment }));
  const layout = await layoutOf({ name, bytes, mediaType }, { onPage, ocr, readAttachment });
  const content = contentOf(layout.isPaged ? layout : { blocks: withoutContents(layout.blocks) });
  if (content.text === '') throw noText(layout);
  if (content.text.length > LIMITS.textLength) throw tooLarge('textLength');
  if (layout.leftOut?.length) content.leftOut = summarise(layout.leftOut);
  const title = titleOf(layout).slice(0, LIMITS.titleLength);
  return title ? { ...content, title } : content;
}
