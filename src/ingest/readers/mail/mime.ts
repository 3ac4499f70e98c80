import PostalMime, { type Attachment as Part } from 'postal-mime';
import type { Layout } from '../layout.js';
import { encrypted } from '../refusals.js';
import { type Attachment, type AttachmentReader, blocksOfBody, layoutOfMessage } from './message.js';

const SIGNATURE = /^application\/(x-)?(pkcs7|pgp)-signature$/;

function attachmentOf({ filename, mimeType, content, disposition, related }: Part, n: number): Attachment {
  const isInline = related === true || disposition === 'inline';
  return { name: filename || `${n + 1}`, mediaType: mimeType, bytes: new Uint8Array(content as ArrayBuffer), isInline };
}

export async function readEmail(
  bytes: Uint8Array,
  { readAttachment }: { readAttachment: AttachmentReader },
): Promise<Layout> {
  // The parser takes no bare CR for a line end. Latin-1 keeps every byte, for the charsets that the parts declare.
  const lines = Buffer.from(bytes).toString('latin1').replace(/\r\n?/g, '\r\n');
  // Forwarded messages come as attachments, so that their depth is counted.
  const email = await PostalMime.parse(Buffer.from(lines, 'latin1'), { forceRfc822Attachments: true });
  const type = email.headers.find(({ key }) => key === 'content-type')?.value ?? '';
  if (/^multipart\/encrypted|smime-type="?(auth)?enveloped-data/i.test(type)) throw encrypted();
  const attachments = email.attachments.filter(({ mimeType }) => !SIGNATURE.test(mimeType)).map(attachmentOf);
  return layoutOfMessage({ subject: email.subject ?? '', body: blocksOfBody(email), attachments }, readAttachment);
}
