import { createRequire } from 'node:module';
import { decompressRTF } from '@kenjiuno/decompressrtf';
import type * as Library from '@kenjiuno/msgreader';
import type { FieldsData } from '@kenjiuno/msgreader';
import iconv from 'iconv-lite';
import { deEncapsulateSync } from 'rtf-stream-parser';
import { LIMITS } from '../../../core/limits.js';
import { asBuffer } from '../../../infra/backend.js';
import type { Block, Layout } from '../layout.js';
import { encrypted, tooLarge } from '../refusals.js';
import { RTF_OPTIONS, readRtf } from '../rtf.js';
import { type Attachment, type AttachmentReader, blocksOfBody, layoutOfMessage } from './message.js';

// Loaders disagree on what the default export of this CommonJS package is.
const { default: MsgReader }: (typeof Library)['default'] = createRequire(import.meta.url)('@kenjiuno/msgreader');
type Message = InstanceType<typeof MsgReader>;

/** Windows' numbers for the encodings that iconv-lite does not know as `cpNUMBER`. */
const ENCODINGS: Record<number, string> = { 65001: 'utf8', 20866: 'koi8-r', 51932: 'euc-jp', 50220: 'cp932' };

function encodingOf(codePage = 1252): string {
  const encoding = ENCODINGS[codePage] ?? `cp${codePage}`;
  return iconv.encodingExists(encoding) ? encoding : 'cp1252';
}

/** Outlook mostly keeps an HTML body wrapped in compressed RTF. */
function blocksOfRtf(compressed: Uint8Array): Block[] {
  if (asBuffer(compressed).readUInt32LE(4) > LIMITS.unpackedBytes) throw tooLarge('unpackedBytes');
  const rtf = Buffer.from(decompressRTF(Array.from(compressed)));
  if (!/\\from(html|text)/.test(rtf.toString('latin1', 0, 200))) return readRtf(rtf).blocks;
  const { mode, text } = deEncapsulateSync(rtf, RTF_OPTIONS);
  return blocksOfBody({ [mode]: String(text) });
}

function bodyOf({ bodyHtml, html, internetCodepage, compressedRtf, body }: FieldsData): Block[] {
  const page = bodyHtml ?? (html && iconv.decode(asBuffer(html), encodingOf(internetCodepage)));
  return !page && compressedRtf ? blocksOfRtf(compressedRtf) : blocksOfBody({ html: page, text: body });
}

function* attachmentsOf(message: Message, { attachments = [] }: FieldsData): Generator<Attachment> {
  for (const [n, fields] of attachments.entries()) {
    // A link to a file elsewhere has no content.
    const isStored = fields.innerMsgContent || fields.dataId !== undefined;
    const { fileName, content } = isStored ? message.getAttachment(fields) : { ...fields, content: new Uint8Array() };
    const name = fileName ?? fields.fileNameShort ?? fields.name ?? `${n + 1}`;
    const isInline = fields.attachmentHidden === true || fields.pidContentId !== undefined;
    yield { name, mediaType: fields.attachMimeTag, bytes: content, isInline };
  }
}

function open(buffer: ArrayBuffer, ansiEncoding?: string): Message {
  const message = new MsgReader(buffer);
  message.parserConfig = { ansiEncoding };
  return message;
}

export async function readOutlookMessage(bytes: Uint8Array, readAttachment: AttachmentReader): Promise<Layout> {
  // The library misreads a view that starts in the middle of its buffer.
  const { buffer } = new Uint8Array(bytes);
  // Messages from before Unicode name their code page in a property, which takes a first reading to find.
  const { messageCodepage, internetCodepage } = open(buffer).getFileData();
  const message = open(buffer, encodingOf(messageCodepage ?? internetCodepage));
  const fields = message.getFileData();
  if (fields.error) throw new Error(fields.error);
  const body = bodyOf(fields);
  if (fields.messageClass === 'IPM.Note.SMIME' && body.length === 0) throw encrypted();
  const attachments = attachmentsOf(message, fields);
  return layoutOfMessage({ subject: fields.subject ?? '', body, attachments }, readAttachment);
}
