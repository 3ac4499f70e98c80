import { format, isDateFormat, isValidFormat } from 'numfmt';
import { findOutermost, type Root } from '../markup.js';

const ISO_DATE = 'yyyy-mm-dd';
/** From Excel's usual first day, in 1900, to the one that a workbook may choose, in 1904. */
const DAYS_TO_1904 = 1462;

/**
 * The formats that a workbook names by number alone. Excel shows 5 to 8 in the reader's own currency, and the short
 * dates in the reader's own order, so those have no currency here and are in ISO order.
 */
const BUILT_IN: [ids: number[], pattern: string][] = [
  [[1], '0'],
  [[2], '0.00'],
  [[3], '#,##0'],
  [[4], '#,##0.00'],
  [[5, 6, 37, 38, 41, 42], '#,##0;(#,##0)'],
  [[7, 8, 39, 40, 43, 44], '#,##0.00;(#,##0.00)'],
  [[9], '0%'],
  [[10], '0.00%'],
  [[11], '0.00E+00'],
  [[12], '# ?/?'],
  [[13], '# ??/??'],
  [[14, 27, 28, 29, 30, 31, 36, 50, 51, 52, 53, 54, 57, 58], ISO_DATE],
  [[15], 'd-mmm-yy'],
  [[16], 'd-mmm'],
  [[17], 'mmm-yy'],
  [[18], 'h:mm AM/PM'],
  [[19], 'h:mm:ss AM/PM'],
  [[20, 32, 34, 55], 'h:mm'],
  [[21, 33, 35, 56], 'h:mm:ss'],
  [[22], `${ISO_DATE} h:mm`],
  [[45], 'mm:ss'],
  [[46], '[h]:mm:ss'],
  [[47], 'mm:ss.0'],
  [[48], '##0.0E+0'],
];

type NumberFormatter = (value: number) => string;

/** Excel keeps 15 digits. How many of them the General format shows depends on the column's width. */
export const general: NumberFormatter = (value) => String(Number(value.toPrecision(15)));

function formatterOf(pattern: string | undefined, isFrom1904: boolean): NumberFormatter {
  if (!pattern || /^(general|@)$/i.test(pattern) || !isValidFormat(pattern)) return general;
  const isDate = isDateFormat(pattern);
  const shift = isFrom1904 && isDate && !/\[(h+|m+|s+)\]/i.test(pattern) ? DAYS_TO_1904 : 0;
  // In Excel a currency's country does not choose the separators. In numfmt it would, for that column alone.
  const shown = isDate ? pattern : pattern.replace(/(\[\$[^\]-]+)-[^\]]*/g, '$1');
  return (value) => format(shown, value + shift);
}

/** How each of a workbook's cell styles shows a number, in the order of the styles. */
export function numberFormatters(styles: Root, isFrom1904: boolean): NumberFormatter[] {
  const childrenOf = (group: string, name: string): Record<string, string>[] =>
    findOutermost(styles, group).flatMap((element) => findOutermost(element, name).map(({ attribs }) => attribs));
  const patterns = new Map(BUILT_IN.flatMap(([ids, pattern]) => ids.map((id) => [id, pattern])));
  for (const { numFmtId, formatCode } of childrenOf('numFmts', 'numFmt')) patterns.set(Number(numFmtId), formatCode);
  return childrenOf('cellXfs', 'xf').map(({ numFmtId }) => formatterOf(patterns.get(Number(numFmtId)), isFrom1904));
}
