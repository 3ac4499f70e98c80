import { type Block, heading } from '../layout.js';

const DEFAULT_NAME = /^(sheet|tabelle|feuille|feuil|hoja|foglio|blad|лист) ?\d*$/i;

/** A sheet's rows under its name, if it has any text and someone has named it. */
export function sheetOf(name: string, rows: Block[]): Block[] {
  return rows.some(({ text }) => text) && !DEFAULT_NAME.test(name) ? [heading(name, 2), ...rows] : rows;
}
