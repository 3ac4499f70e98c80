import { strFromU8, strToU8, zipSync } from 'fflate';
import { Parser } from 'htmlparser2';
import mammoth from 'mammoth';
import { blocksOfHtml } from '../html/blocks.js';
import type { Block } from '../layout.js';
import type { Parts } from './parts.js';
import { type ListReference, listCounter } from './word-lists.js';

const STYLES = [
  "p[style-name='Title'] => h1:fresh",
  "p[style-name^='toc '] => !",
  "p[style-name='Source Code'] => pre:separator('\\n')",
  "p[style-name='HTML Preformatted'] => pre:separator('\\n')",
];

/** Paths below a paragraph. An earlier revision's properties lie deeper, so they do not match. */
const REFERENCE_FIELDS = new Map<string, keyof ListReference>([
  ['w:pPr/w:pStyle', 'style'],
  ['w:pPr/w:numPr/w:numId', 'list'],
  ['w:pPr/w:numPr/w:ilvl', 'level'],
]);
const REMOVAL = /^w:pPr\/w:rPr\/w:(del|moveFrom)$/;
const LONGEST_PATH = 4;

const runOf = (text: string): string =>
  `<w:r><w:t xml:space="preserve">${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</w:t></w:r>`;

/** Word computes "2.2" or "(b)" when it shows a paragraph, and mammoth does not. This types each label in. */
function withListLabels(xml: string, labelOf: (paragraph: ListReference) => string): string {
  const pieces: string[] = [];
  const open: string[] = [];
  let copied = 0;
  let paragraph: ListReference & { isRemoved?: boolean } = {};
  const pathInParagraph = (): string => {
    const last = open.slice(-LONGEST_PATH);
    return last.includes('w:p') ? last.slice(last.lastIndexOf('w:p') + 1).join('/') : '';
  };
  const onopentag = (name: string, attributes: Record<string, string>): void => {
    open.push(name);
    if (name === 'w:p') paragraph = {};
    const path = pathInParagraph();
    const field = REFERENCE_FIELDS.get(path);
    if (field) paragraph[field] = attributes['w:val'];
    paragraph.isRemoved ||= REMOVAL.test(path);
  };
  const onclosetag = (name: string): void => {
    // A text box is stored twice, and mammoth reads the fallback.
    const isCounted = name === 'w:pPr' && open.at(-2) === 'w:p' && !paragraph.isRemoved && !open.includes('mc:Choice');
    const label = isCounted && labelOf(paragraph);
    open.pop();
    if (!label) return;
    const end = xml.indexOf('>', parser.endIndex) + 1;
    pieces.push(xml.slice(copied, end), runOf(`${label} `));
    copied = end;
  };
  const parser = new Parser({ onopentag, onclosetag }, { xmlMode: true });
  parser.end(xml);
  return pieces.join('') + xml.slice(copied);
}

function labelled(parts: Parts): Parts {
  const path = Object.keys(parts).find((name) => /^word\/document\d*\.xml$/.test(name));
  if (!path || !parts['word/numbering.xml']) return parts;
  return { ...parts, [path]: strToU8(withListLabels(strFromU8(parts[path]), listCounter(parts))) };
}

export async function readWord(parts: Parts): Promise<Block[]> {
  // The library gets an archive of the checked parts, so that it never unpacks the original.
  const buffer = Buffer.from(zipSync(labelled(parts), { level: 0 }).buffer);
  const convertImage = mammoth.images.imgElement(async () => ({ src: '' }));
  return blocksOfHtml((await mammoth.convertToHtml({ buffer }, { styleMap: STYLES, convertImage })).value);
}
