import PostalMime from 'postal-mime';
import { blocksOfHtml } from './html/blocks.js';
import { heading, type Layout } from './layout.js';
import { readPlainText } from './text/plain.js';

/** The subject and the body. Addresses and attachments are left out. */
export async function readEmail(bytes: Uint8Array): Promise<Layout> {
  const { subject = '', html, text = '' } = await PostalMime.parse(bytes);
  const unquoted = text.replaceAll('\r\n', '\n').replace(/^>[> ]*/gm, '');
  const body = html ? blocksOfHtml(html) : readPlainText(unquoted).blocks;
  return { blocks: [heading(subject, 1), ...body], title: subject };
}
