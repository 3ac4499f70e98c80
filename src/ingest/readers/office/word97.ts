import { createRequire } from 'node:module';
import { asBuffer } from '../../../infra/backend.js';
import { type Block, type Layout, paragraph, tableRow } from '../layout.js';
import { encrypted, unsupported } from '../refusals.js';
import { readPlainText } from '../text/plain.js';

type Story = (options: object) => string;
type WordDocument = Record<'getBody' | 'getTextboxes' | 'getFootnotes' | 'getEndnotes', Story>;

interface Extractor {
  _pieces: { text: string }[];
  extract(reader: object): Promise<WordDocument>;
  buildDocument(): WordDocument;
}

const require = createRequire(import.meta.url);
const BufferReader: new (file: Buffer) => object = require('word-extractor/lib/buffer-reader.js');
const OleExtractor: new () => Extractor = require('word-extractor/lib/word-ole-extractor.js');

/** The library writes "undefined" for an optional hyphen, and keeps Word's code for a non-breaking one. */
class WordExtractor extends OleExtractor {
  override buildDocument(): WordDocument {
    for (const piece of this._pieces) piece.text = piece.text.replaceAll('\x1f', '\u00ad').replaceAll('\x1e', '-');
    return super.buildDocument();
  }
}

/** Fields of the header of the `WordDocument` stream. */
const WORD_97 = 0xa5ec;
const FLAGS_OFFSET = 10;
const IS_ENCRYPTED = 0x100;

/** The library gives a paragraph or a row to a line, with a tab after each cell, and no styles. */
function blocksOf(line: string): Block[] {
  // An entry of the contents is numbered as its heading is.
  if (/\t\d+$/.test(line)) return [paragraph(line)];
  return line.endsWith('\t') ? [tableRow(line.split('\t'))] : readPlainText(line.replace(/\s+/g, ' ').trim()).blocks;
}

/** `stream` is the file's `WordDocument` stream, whose header the library does not check. */
export async function readWord97(bytes: Uint8Array, stream: Buffer): Promise<Layout> {
  if (stream.readUInt16LE(0) !== WORD_97) throw unsupported('from Word 95 or earlier');
  if (stream.readUInt16LE(FLAGS_OFFSET) & IS_ENCRYPTED) throw encrypted();
  const document = await new WordExtractor().extract(new BufferReader(asBuffer(bytes)));
  const options = { filterUnicode: false, includeHeadersAndFooters: false };
  const stories = (['getBody', 'getTextboxes', 'getFootnotes', 'getEndnotes'] as const).map((name) =>
    document[name](options),
  );
  return { blocks: stories.join('\n').split('\n').flatMap(blocksOf) };
}
