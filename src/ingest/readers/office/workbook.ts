import { strFromU8 } from 'fflate';
import { Parser } from 'htmlparser2';
import { LIMITS } from '../../../core/limits.js';
import { type Block, tableRow } from '../layout.js';
import { findOutermost, parseMarkup, type Root } from '../markup.js';
import { tooLarge } from '../refusals.js';
import { general, numberFormatters } from './cell-formats.js';
import { linksOf, type Parts } from './parts.js';
import { sheetOf } from './sheet.js';

const WORKBOOK = 'xl/workbook.xml';

/** Some programs put a namespace prefix on every element. */
const xmlOf = (part?: Uint8Array): string => (part ? strFromU8(part).replace(/(<\/?)\w+:/g, '$1') : '');

/** Excel writes a character that XML cannot hold as `_x000D_`. */
const unescaped = (text: string): string =>
  text.replace(/_x([\dA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

/**
 * Reports each element as it closes, with the text of the values and strings since the last cell or shared string
 * opened. Sheets are too large to hold as trees.
 */
function scan(xml: string, onClose: (name: string, text: string, cell: Record<string, string>) => void): void {
  const open: string[] = [];
  let cell: Record<string, string> = {};
  let text = '';
  const onopentag = (name: string, attributes: Record<string, string>): void => {
    open.push(name);
    if (name === 'c' || name === 'si') [cell, text] = [attributes, ''];
  };
  const ontext = (piece: string): void => {
    // `rPh` holds the pronunciation of Japanese text.
    if (open.at(-1) === 'v' || (open.at(-1) === 't' && open.at(-2) !== 'rPh')) text += piece;
  };
  new Parser({ onopentag, ontext, onclosetag: () => onClose(open.pop() ?? '', text, cell) }, { xmlMode: true }).end(
    xml,
  );
}

/** Returns a function that gives what a cell shows, from its stored value, type and style. */
function cellReader(parts: Parts, workbook: Root): (value: string, cell: Record<string, string>) => string {
  const linked = [...linksOf(parts, WORKBOOK).values()];
  const xmlNamed = (name: RegExp): string => xmlOf(parts[linked.find((path) => name.test(path)) ?? '']);
  const strings: string[] = [];
  scan(xmlNamed(/sharedStrings\d*\.xml$/i), (name, text) => name === 'si' && strings.push(unescaped(text)));
  const isFrom1904 = ['1', 'true'].includes(findOutermost(workbook, 'workbookPr')[0]?.attribs.date1904);
  const formatters = numberFormatters(parseMarkup(xmlNamed(/styles\d*\.xml$/i), 'xml'), isFrom1904);
  return (value, { t: type = 'n', s: style = 0 }) => {
    if (type === 's') return strings[Number(value)] ?? '';
    if (type === 'b') return value === '0' ? 'FALSE' : 'TRUE';
    if (type === 'd') return value.replace(/T00:00:00.*/, '');
    const isNumber = type === 'n' && Number.isFinite(Number(value));
    return isNumber ? (formatters[Number(style)] ?? general)(Number(value)) : unescaped(value);
  };
}

/** Each sheet's rows, with every cell as Excel shows it. */
export function readWorkbook(parts: Parts): Block[] {
  const workbook = parseMarkup(xmlOf(parts[WORKBOOK]), 'xml');
  const paths = linksOf(parts, WORKBOOK);
  const shown = cellReader(parts, workbook);
  let length = 0;
  return findOutermost(workbook, 'sheet').flatMap(({ attribs }) => {
    const link = Object.keys(attribs).find((name) => name.endsWith(':id')) ?? '';
    const rows: Block[] = [];
    const cells: string[] = [];
    scan(xmlOf(parts[paths.get(attribs[link]) ?? '']), (name, value, cell) => {
      if (name === 'row' && cells.length > 0) rows.push(tableRow(cells.splice(0)));
      if (name !== 'c' || value === '') return;
      const text = shown(value, cell);
      // Many cells can name one long string, so a small file can make a huge text.
      length += text.length;
      if (length > LIMITS.textLength) throw tooLarge('textLength');
      cells.push(text);
    });
    return sheetOf(attribs.name ?? '', rows);
  });
}
