import { stringify } from 'csv-stringify/sync';
import type { Insights } from '../core/insights-wire.js';

/** The only letters in what a spreadsheet reads as a number, a date or a time: `1e5`, `sept 2`, `3 pm`. */
const VALUE_WORDS =
  /\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|[ap]m?|[et])\b/g;

/** Whether a spreadsheet would turn a lower-case text into a value, and so lose its spelling. */
function readsAsValue(text: string): boolean {
  if (/^(?:true|false|#.+)$/.test(text)) return true;
  return /\p{Nd}/u.test(text) && !/\p{L}/u.test(text.replace(/\p{Nd}/gu, ' ').replace(VALUE_WORDS, ''));
}

/**
 * One row for each listed query. A query that would be run as a formula, or read as a value, starts with an apostrophe.
 * It is the first column and quoted, so it also stays whole where a spreadsheet expects semicolons.
 */
export function insightsCsv({ topQueries, noResultQueries }: Insights): string {
  const rows = new Map([...topQueries, ...noResultQueries].map((row) => [row.query, row]));
  return stringify([...rows.values()], {
    columns: ['query', 'searches', 'users', 'noResults', 'taken'],
    header: true,
    // Without the mark, Excel reads UTF-8 as a Windows code page.
    bom: true,
    record_delimiter: 'windows',
    quoted_string: true,
    escape_formulas: true,
    cast: { string: (text) => (readsAsValue(text) ? `'${text}` : text) },
  });
}
