import { DocqacError } from '../../core/errors.js';
import { readSearchRequest, type SearchRequest } from './request.js';

const MOST_SEARCHES = 20;

const invalid = (message: string): DocqacError => new DocqacError('invalid_input', message);

function parseLine(line: string, number: number): unknown {
  try {
    return line.trim() === '' ? {} : JSON.parse(line);
  } catch {
    throw invalid(`Line ${number} of [_msearch] is not JSON. Put each header and each body on one line.`);
  }
}

/** Reads the lines of an `_msearch`: for each search a header, which may be blank, and a body. There is at least one. */
export function readMultiSearch(
  text: string,
  parameters: unknown,
  defaultIndex: string | undefined,
): { index: string; asked: SearchRequest }[] {
  const lines = text.trimEnd().split('\n', 2 * MOST_SEARCHES + 1);
  if (lines.length > 2 * MOST_SEARCHES) throw invalid(`[_msearch] may hold up to ${MOST_SEARCHES} searches.`);
  if (lines.length % 2 === 1) throw invalid('[_msearch] takes two lines for each search: a header, then a body.');
  const values = lines.map((line, at) => parseLine(line, at + 1));
  return Array.from({ length: values.length / 2 }, (_, n) => {
    const { index: named = defaultIndex, ...rest } = Object(values[2 * n]);
    const [unknown] = Object.keys(rest);
    if (unknown !== undefined) throw invalid(`docqac does not support [${unknown}] in a header. It takes index.`);
    const [index, ...others] = [named].flat();
    if (typeof index !== 'string' || others.length > 0) throw invalid(`Search ${n + 1} must name one [index].`);
    return { index, asked: readSearchRequest(values[2 * n + 1], parameters) };
  });
}
