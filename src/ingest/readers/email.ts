import { stripVTControlCharacters } from 'node:util';
import PostalMime from 'postal-mime';
import { blocksOfHtml } from './html/blocks.js';
import { heading, type Layout } from './layout.js';
import { readPlainText } from './text/plain.js';

/** The subject and the body. Addresses and attachments are left out. */
export async function readEmail(bytes: Uint8Array): Promise<Layout> {
  // The parser takes no bare CR for a line end. Latin-1 keeps every byte, for the charsets that the parts declare.
  const lines = Buffer.from(bytes).toString('latin1').replace(/\r\n?/g, '\r\n');
  const { subject = '', html, text = '' } = await PostalMime.parse(Buffer.from(lines, 'latin1'));
  const unquoted = stripVTControlCharacters(text)
    .replaceAll('\r\n', '\n')
    .replace(/^>[> ]*/gm, '');
  const body = html ? blocksOfHtml(html) : readPlainText(unquoted).blocks;
  return { blocks: [heading(subject, 1), ...body], title: subject };
}
