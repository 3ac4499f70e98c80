import type { Layout } from '../layout.js';
import { unsupported } from '../refusals.js';
import { readOpenDocument } from './opendocument.js';
import { titleIn, unpackParts } from './parts.js';
import { readSlides } from './slides.js';

/** Word, PowerPoint, Excel, OpenDocument and EPUB files are all zip archives, told apart by their parts. */
export async function readOfficePackage(bytes: Uint8Array): Promise<Layout> {
  const parts = await unpackParts(bytes);
  const has = (folder: string): boolean => Object.keys(parts).some((path) => path.startsWith(folder));
  const title = titleIn(parts, 'docProps/core.xml');
  if (has('word/')) return { title, blocks: await (await import('./word.js')).readWord(parts) };
  if (has('xl/')) return { title, blocks: (await import('./workbook.js')).readWorkbook(parts) };
  // PowerPoint's own title property is a template's leftover as often as not.
  if (has('ppt/')) return { blocks: readSlides(parts), isPaged: true };
  if (has('META-INF/container.xml')) return (await import('../epub.js')).readEpub(parts);
  if (has('META-INF/manifest.xml')) return readOpenDocument(parts);
  throw unsupported('a zip archive');
}
