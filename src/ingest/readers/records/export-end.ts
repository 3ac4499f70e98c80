import { DocqacError } from '../../../core/errors.js';
import { badRecord, type Entry } from './entry.js';
import { isExported } from './expectation.js';

/** The part of the `docqac` field that shows whether an export is whole. Exports of release 0.1.0 have none of it. */
export interface ExportFrame {
  /** On the first line: a closing line follows. */
  hasEnd?: true;
  /** On the closing line: how many lines came before it, and how many faults the export reported. */
  end?: { lines: number; faults: number };
}

function complaintAbout(end: ExportFrame['end'], lines: number): string | undefined {
  if (!end) return `it is cut off after ${lines} lines`;
  if (end.lines !== lines) return `it was written with ${end.lines} lines before this one, and has ${lines}`;
  return end.faults > 0 ? 'some of the data was lost or unreadable when it was written' : undefined;
}

/** Passes the entries on, and adds a bad one after each export that is not whole. Exports may be joined end to end. */
export async function* checkExportEnds(entries: AsyncIterable<Entry>): AsyncGenerator<Entry> {
  let isEndDue = false;
  let lines = 0;
  let lastLine = 0;

  function* close(end?: ExportFrame['end']): Generator<Entry> {
    const complaint = (end || isEndDue) && complaintAbout(end, lines);
    isEndDue = false;
    lines = 0;
    if (!complaint) return;
    const message = `The export is not whole: ${complaint}. What it holds was read. Use a whole copy, or export again.`;
    yield badRecord(lastLine + 1, new DocqacError('invalid_input', message));
  }

  for await (const entry of entries) {
    const frame = 'value' in entry && isExported(entry.value) ? (entry.value.docqac as ExportFrame) : undefined;
    if (frame?.hasEnd || frame?.end) yield* close(frame.end);
    if (frame?.hasEnd) isEndDue = true;
    // A line that cannot be parsed is reported by itself, so it is not also counted as missing.
    if (frame ? !frame.end : 'error' in entry) lines++;
    lastLine = entry.line;
    yield entry;
  }
  yield* close();
}
