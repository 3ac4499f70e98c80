import { stripVTControlCharacters } from 'node:util';
import { blocksOfHtml } from '../html/blocks.js';
import { type Block, heading, type Layout, PAGE_END } from '../layout.js';
import { readPlainText } from '../text/plain.js';

export interface Attachment {
  name: string;
  mediaType?: string;
  bytes: Uint8Array;
  /** Shown within the body, as a signature's logo is. */
  isInline: boolean;
}

/** Gives a layout with no blocks, and what is left out, for an attachment that cannot be read. */
export type AttachmentReader = (attachment: Attachment) => Promise<Layout>;

export function blocksOfBody({ html, text = '' }: { html?: string; text?: string }): Block[] {
  if (html) return blocksOfHtml(html);
  const unquoted = stripVTControlCharacters(text)
    .replaceAll('\r\n', '\n')
    .replace(/^>[> ]*/gm, '');
  return readPlainText(unquoted).blocks;
}

/** An attachment's headings go below its name, and its pages are not the message's. */
function nested(block: Block): Block {
  const text = block.text.replaceAll(PAGE_END, '');
  return { ...block, ...(block.kind === 'heading' ? heading(text, block.level + 2) : { text }) };
}

/** The subject, the body, and then each attachment under its name. Addresses are left out. */
export async function layoutOfMessage(
  { subject, body, attachments }: { subject: string; body: Block[]; attachments: Iterable<Attachment> },
  read: AttachmentReader,
): Promise<Layout> {
  const sections = [[heading(subject, 1)], body];
  const leftOut: Layout['leftOut'] = [];
  for (const attachment of attachments) {
    const layout = await read(attachment);
    if (layout.blocks.length > 0) sections.push([heading(attachment.name, 2)], layout.blocks.map(nested));
    for (const { part, reason } of layout.leftOut ?? []) {
      leftOut.push({ part: `attachment ${attachment.name}${part && `, ${part}`}`, reason });
    }
  }
  return { blocks: sections.flat(), title: subject, leftOut };
}
