import { pipeline } from 'node:stream';
import { type CsvError, type Options, parse } from 'csv-parse';
import { parse as parseAll } from 'csv-parse/sync';
import { DocqacError } from '../../../core/errors.js';
import { LIMITS } from '../../../core/limits.js';
import { tooLarge } from '../refusals.js';
import { badRecord, type Entry, isSameName } from './entry.js';
import { peek } from './peek.js';

const SEPARATORS = [',', ';', '\t', '|'];

/** The header is looked for in this many characters. */
const HEADER_REACH = 16_384;

const LENIENT: Options = {
  record_delimiter: '\n',
  relax_column_count: true,
  relax_quotes: true,
  skip_records_with_error: true,
};

/** The columns that the header must have, and what to tell a user whose file lacks them. */
export interface Expectation {
  columns: string[];
  remedy: string;
}

interface Header {
  delimiter: string;
  row: number;
  names: string[];
}

/** The header is the first row that names the expected columns, which also settles the separator. */
function findHeader(head: string, { columns, remedy }: Expectation): Header {
  const declared = /^"?sep=(.)/i.exec(head)?.[1];
  const rows = (declared ? [declared] : SEPARATORS).flatMap((delimiter) =>
    parseAll(head.slice(0, HEADER_REACH), { ...LENIENT, delimiter }).map((cells, row) => ({
      delimiter,
      row,
      names: cells.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1')),
    })),
  );
  const lacks = ({ names }: Header): string[] =>
    columns.filter((column) => !names.some((name) => isSameName(name, column)));
  const header = rows.find((row) => lacks(row).length === 0);
  if (header) return header;
  const width = ({ names }: Header): number => names.filter(Boolean).length;
  const [likeliest] = rows
    .filter(({ row }) => row < 5)
    .sort((a, b) => lacks(a).length - lacks(b).length || width(b) - width(a));
  const missing = (likeliest ? lacks(likeliest) : columns).map((column) => `"${column}"`).join(' or ');
  const found = likeliest?.names.join(', ').slice(0, 200) ?? 'nothing';
  throw new DocqacError('unsupported_format', `The table has no column named ${missing}; it has ${found}. ${remedy}`);
}

function entryOf(line: number, cells: string[], names: string[]): Entry {
  if (cells.slice(names.findLastIndex(Boolean) + 1).some((cell) => cell.trim())) {
    const message = 'The row has more cells than the header. Put a cell that holds the separator in double quotes.';
    return badRecord(line, new DocqacError('invalid_input', message));
  }
  // Reversed, so that the first of two columns with one name wins.
  return { line, value: Object.fromEntries(names.map((name, n) => [name, cells[n]?.trim() ?? '']).reverse()) };
}

function refusalFor({ code, message }: CsvError): DocqacError {
  if (code === 'CSV_MAX_RECORD_SIZE') return tooLarge('recordBytes');
  const cause = code === 'CSV_QUOTE_NOT_CLOSED' ? 'A quote opens here and never closes' : message;
  return new DocqacError('invalid_input', `${cause}, so the rest of the file was not read. Correct the row.`);
}

export async function* readCsv(stream: AsyncIterable<string>, expectation: Expectation): AsyncGenerator<Entry> {
  const { head, pieces } = await peek(stream, HEADER_REACH, (first) => first.join(''));
  const { delimiter, row: headerRow, names } = findHeader(head, expectation);
  const parser = parse({ ...LENIENT, delimiter, max_record_size: LIMITS.recordBytes });
  // A fault joins the queue of rows, since a thrown one would discard those not yet taken.
  parser.on('skip', (error: CsvError) => parser.push(error));
  let line = 1;
  let row = 0;
  for await (const cells of pipeline(pieces, parser, () => {}) as AsyncIterable<string[] | CsvError>) {
    if (!Array.isArray(cells)) return yield badRecord(line, refusalFor(cells));
    const isBlankOrHeader = cells.every((cell) => !cell.trim()) || cells.every((cell, n) => cell === names[n]);
    if (row++ > headerRow && !isBlankOrHeader) yield entryOf(line, cells, names);
    line += cells.join('').split('\n').length;
  }
}
