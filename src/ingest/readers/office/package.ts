import { zipSync } from 'fflate';
import { blocksOfHtml } from '../html/blocks.js';
import { type Block, type Layout, tableRow } from '../layout.js';
import { unsupported } from '../refusals.js';
import { readOpenDocument } from './opendocument.js';
import { type Parts, titleIn, unpackParts } from './parts.js';
import { sheetOf } from './sheet.js';
import { readSlides } from './slides.js';

const WORD_STYLES = [
  "p[style-name='Title'] => h1:fresh",
  "p[style-name^='toc '] => !",
  "p[style-name='Source Code'] => pre:separator('\\n')",
  "p[style-name='HTML Preformatted'] => pre:separator('\\n')",
];

/** The libraries get an archive of the checked parts, so that they never unpack the original. */
const repacked = (parts: Parts): Buffer => Buffer.from(zipSync(parts, { level: 0 }).buffer);

async function readWord(parts: Parts): Promise<Block[]> {
  const { default: mammoth } = await import('mammoth');
  const convertImage = mammoth.images.imgElement(async () => ({ src: '' }));
  const html = await mammoth.convertToHtml({ buffer: repacked(parts) }, { styleMap: WORD_STYLES, convertImage });
  return blocksOfHtml(html.value);
}

const cellText = (cell: unknown): string =>
  cell instanceof Date ? cell.toISOString().slice(0, 10) : String(cell ?? '');

async function readWorkbook(parts: Parts): Promise<Block[]> {
  const { default: readSheets } = await import('read-excel-file/node');
  const sheets = await readSheets(repacked(parts));
  return sheets.flatMap(({ sheet, data }) =>
    sheetOf(
      sheet,
      data.map((row) => tableRow(row.map(cellText))),
    ),
  );
}

/** Word, PowerPoint, Excel and OpenDocument files are all zip archives, told apart by their parts. */
export async function readOfficePackage(bytes: Uint8Array): Promise<Layout> {
  const parts = await unpackParts(bytes);
  const has = (folder: string): boolean => Object.keys(parts).some((path) => path.startsWith(folder));
  const title = titleIn(parts, 'docProps/core.xml');
  if (has('word/')) return { title, blocks: await readWord(parts) };
  if (has('xl/')) return { title, blocks: await readWorkbook(parts) };
  // PowerPoint's own title property is a template's leftover as often as not.
  if (has('ppt/')) return { blocks: readSlides(parts), isPaged: true };
  if (has('META-INF/manifest.xml')) return readOpenDocument(parts);
  throw unsupported('a zip archive');
}
