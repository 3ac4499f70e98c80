import { extractText } from 'unpdf';
import { type Layout, PAGE_END, paragraph } from '../layout.js';
import { encrypted } from '../refusals.js';

export async function readPdf(bytes: Uint8Array): Promise<Layout> {
  const { text } = await extractText(new Uint8Array(bytes)).catch((error) => {
    throw error.name === 'PasswordException' ? encrypted() : error;
  });
  return { blocks: text.flatMap((page) => [paragraph(page), paragraph(PAGE_END)]), isPaged: true };
}
