import { pipeline } from 'node:stream';
import { type CsvError, type Options, parse } from 'csv-parse';
import { parse as parseAll } from 'csv-parse/sync';
import { DocqacError } from '../../../core/errors.js';
import { LIMITS } from '../../../core/limits.js';
import { tooLarge } from '../refusals.js';
import { badRecord, type Entry, isSameName } from './entry.js';
import type { Expectation } from './expectation.js';
import { peek } from './peek.js';

const SEPARATORS = [',', ';', '\t', '|'];

/** The header is looked for in this many characters. */
const HEADER_REACH = 16_384;

/** A fence is left over from a table that was copied out of Markdown. */
const BLANK = /^(\s*|```)$/;

const LENIENT: Options = {
  record_delimiter: '\n',
  relax_column_count: true,
  relax_quotes: true,
  skip_records_with_error: true,
};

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

interface Row {
  record: string[];
  raw: string;
}

/** Lenient parsing lets a quote that was left open swallow the rows up to the next quote. */
function hasSwallowedRows({ record, raw }: Row, delimiter: string): boolean {
  if (!record.some((cell) => cell.startsWith('"') && cell.includes('\n'))) return false;
  return parseAll(raw, { ...LENIENT, delimiter, relax_quotes: false }).length === 0;
}

function entryOf(line: number, row: Row, { names, delimiter }: Header): Entry {
  const cells = row.record;
  if (hasSwallowedRows(row, delimiter)) {
    const last = line + row.raw.trimEnd().split('\n').length - 1;
    const message = `A quote opens here and does not close with its cell, so lines ${line} to ${last} were not read. Correct the row.`;
    return badRecord(line, new DocqacError('invalid_input', message));
  }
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
  const header = findHeader(head, expectation);
  const parser = parse({ ...LENIENT, delimiter: header.delimiter, raw: true, max_record_size: LIMITS.recordBytes });
  // Errors are queued with the rows, since throwing would discard the rows that have not been read yet.
  parser.on('skip', (error: CsvError) => parser.push(error));
  let line = 1;
  let index = 0;
  for await (const row of pipeline(pieces, parser, () => {}) as AsyncIterable<Row | CsvError>) {
    if (row instanceof Error) return yield badRecord(line, refusalFor(row));
    const cells = row.record;
    const isBlankOrHeader =
      cells.every((cell) => BLANK.test(cell)) || cells.every((cell, n) => cell === header.names[n]);
    if (index++ > header.row && !isBlankOrHeader) yield entryOf(line, row, header);
    line += cells.join('').split('\n').length;
  }
}
