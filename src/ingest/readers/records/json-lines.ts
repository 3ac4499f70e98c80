import { DocqacError, messageOf } from '../../../core/errors.js';
import { LIMITS } from '../../../core/limits.js';
import { tooDeep, tooLarge } from '../refusals.js';
import { badRecord, type Entry } from './entry.js';

export function invalidJson(error: unknown): DocqacError {
  return new DocqacError('invalid_input', `This is not valid JSON (${messageOf(error).slice(0, 200)}). Correct it.`);
}

function isTooDeep(json: string): boolean {
  let depth = 0;
  let inString = false;
  for (let n = 0; n < json.length && depth <= LIMITS.nesting; n++) {
    const character = json[n];
    if (character === '\\') n++;
    else if (character === '"') inString = !inString;
    else if (!inString && (character === '[' || character === '{')) depth++;
    else if (!inString && (character === ']' || character === '}')) depth--;
  }
  return depth > LIMITS.nesting;
}

function entryOf(line: number, json: string): Entry {
  if (isTooDeep(json)) return badRecord(line, tooDeep());
  try {
    // Files that were joined end to end have a byte order mark at each seam, which trimming removes.
    return { line, value: JSON.parse(json.trim()) };
  } catch (error) {
    return badRecord(line, invalidJson(error));
  }
}

export async function* readJsonLines(pieces: AsyncIterable<string>): AsyncGenerator<Entry> {
  let line = 1;
  /** Undefined while the rest of an overlong line is being dropped. */
  let json: string | undefined = '';
  for await (const piece of pieces) {
    for (const [n, part] of piece.split('\n').entries()) {
      if (n > 0) {
        if (json?.trim()) yield entryOf(line, json);
        json = '';
        line++;
      }
      if (json === undefined) continue;
      json += part;
      if (json.length <= LIMITS.recordBytes) continue;
      json = undefined;
      yield badRecord(line, tooLarge('recordBytes'));
    }
  }
  if (json?.trim()) yield entryOf(line, json);
}
