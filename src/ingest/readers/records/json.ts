import { JSONParser, TokenType } from '@streamparser/json';
import { DocqacError } from '../../../core/errors.js';
import { LIMITS } from '../../../core/limits.js';
import { tooDeep, tooLarge } from '../refusals.js';
import { badRecord, type Entry } from './entry.js';
import { invalidJson } from './json-lines.js';

/** Collects the elements of a top-level array, or else the top-level values, as their text arrives. */
class JsonReader {
  readonly entries: Entry[] = [];
  line = 1;
  readonly #parser: JSONParser;
  #depth = 0;
  #recordLine = 1;
  #recordLength = 0;

  constructor(isArray: boolean) {
    this.#parser = new JSONParser({ paths: [isArray ? '$.*' : '$'], keepStack: false, separator: '' });
    this.#parser.onToken = ({ token }) => {
      if (this.#depth === Number(isArray)) this.#recordLine = this.line;
      if (token === TokenType.LEFT_BRACE || token === TokenType.LEFT_BRACKET) this.#depth++;
      if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) this.#depth--;
      if (this.#depth > LIMITS.nesting) throw tooDeep();
    };
    this.#parser.onValue = ({ value }) => {
      this.entries.push({ line: this.#recordLine, value });
      this.#recordLength = 0;
    };
  }

  write(piece: string): void {
    for (const part of piece.split(/(?<=\n)/)) {
      this.#recordLength += part.length;
      this.#parser.write(part);
      if (this.#recordLength > LIMITS.recordBytes) throw tooLarge('recordBytes');
      if (part.endsWith('\n')) this.line++;
    }
  }

  end(): void {
    if (this.#depth > 0) throw new Error('the file ends too soon');
    this.#parser.end();
  }
}

/** JSON gives no place to resume after a fault in its syntax, so one ends the file. */
export async function* readJson(pieces: AsyncIterable<string>): AsyncGenerator<Entry> {
  let reader: JsonReader | undefined;
  const attempt = (step: () => void): boolean => {
    try {
      step();
      return true;
    } catch (error) {
      reader?.entries.push(badRecord(reader.line, error instanceof DocqacError ? error : invalidJson(error)));
      return false;
    }
  };
  for await (const piece of pieces) {
    reader ??= new JsonReader(piece.trimStart().startsWith('['));
    const isSound = attempt(() => reader?.write(piece));
    yield* reader.entries.splice(0);
    if (!isSound) return;
  }
  attempt(() => reader?.end());
  yield* reader?.entries ?? [];
}
