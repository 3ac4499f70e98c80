import type { Run } from './rows.js';
import { commonest } from './tally.js';

/** What PDF.js says of a form field, or of text that someone typed on the page. */
export interface Annotation {
  subtype: string;
  rect: [left: number, bottom: number, right: number, top: number];
  annotationFlags: number;
  contentsObj?: { str: string };
  fieldType?: string;
  fieldValue?: string | string[] | null;
  options?: { exportValue: string; displayValue: string }[];
  password?: boolean;
  checkBox?: boolean;
  radioButton?: boolean;
  exportValue?: string;
  buttonValue?: string;
}

/** The flags Hidden and NoView. */
const NOT_SHOWN = 0x02 | 0x20;
const DEFAULT_SIZE = 10;
/** In multiples of the size. */
const USUAL_LETTER_WIDTH = 0.5;

function shownBy(annotation: Annotation): string {
  const { subtype, fieldType, fieldValue, options, checkBox, radioButton } = annotation;
  if (annotation.annotationFlags & NOT_SHOWN || annotation.password) return '';
  if (subtype === 'FreeText') return annotation.contentsObj?.str ?? '';
  if (checkBox || radioButton) {
    const isChosen =
      fieldValue !== 'Off' && fieldValue === (checkBox ? annotation.exportValue : annotation.buttonValue);
    return isChosen ? '☒' : '☐';
  }
  if (fieldType !== 'Tx' && fieldType !== 'Ch') return '';
  const displayed = (value: string): string =>
    options?.find(({ exportValue }) => exportValue === value)?.displayValue ?? value;
  return [fieldValue ?? []].flat().map(displayed).join(', ');
}

/** Where a value goes among the runs, and its baseline: beside its label, or else after the line above it. */
function placeOf(
  runs: Run[],
  [left, bottom, right, top]: Annotation['rect'],
  size: number,
): [index: number, y: number] {
  const beside = runs.filter(({ y }) => y < top && y > Math.max(bottom - 0.3 * size, top - 2.2 * size));
  const [before] = beside.filter((run) => run.left < left).sort((a, b) => b.left - a.left);
  if (before) return [runs.indexOf(before) + 1, before.y];
  const [after] = beside.sort((a, b) => a.left - b.left);
  if (after) return [runs.indexOf(after), after.y];
  const distanceTo = (run: Run): number => run.y - top + (run.left < right && run.right > left ? 0 : size);
  const [above] = runs.filter(({ y }) => y >= top).sort((a, b) => distanceTo(a) - distanceTo(b));
  let index = runs.indexOf(above) + 1;
  while (above && runs[index] && Math.abs(runs[index].y - above.y) < 0.5 * size) index++;
  return [index, top - size];
}

/** A form's values are no part of the page's own text. This sets them among its runs, in the page's usual type. */
export function withFormValues(printed: Run[], annotations: Annotation[]): Run[] {
  const values = annotations
    .map((annotation) => ({ rect: annotation.rect, text: shownBy(annotation).replace(/\s+/g, ' ').trim() }))
    .filter(({ text }) => text);
  if (values.length === 0) return printed;
  const lengths = printed.map(({ text }) => text.length);
  const size = commonest([...printed.map((run) => run.size), DEFAULT_SIZE], lengths);
  const font = commonest([...printed.map((run) => run.font), ''], lengths);
  const runs = [...printed];
  for (const { rect, text } of values.sort((a, b) => b.rect[3] - a.rect[3])) {
    const [index, y] = placeOf(runs, rect, size);
    const right = Math.min(rect[2], rect[0] + USUAL_LETTER_WIDTH * size * text.length);
    // The spaces part a value from a label whose line of dots or underscores runs on beneath it.
    runs.splice(index, 0, { text: ` ${text} `, left: rect[0], right, y, size, font });
  }
  return runs;
}
