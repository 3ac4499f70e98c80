import type { Passage } from '../core/wire.js';

/** Users' text must not drive the terminal, so control characters are shown as replacement marks. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');
}

/** Writes a result to standard output: as JSON for programs, or as the lines that `describe` gives. */
export function printResult<Result>(json: boolean, result: Result, describe: (result: Result) => string[]): void {
  const lines = json ? [JSON.stringify(result)] : describe(result).map(printable);
  process.stdout.write(lines.map((line) => `${line}\n`).join(''));
}

export function printError(message: string): void {
  process.stderr.write(`docqac: ${printable(message)}\n`);
}

export function passageLines({ document, page, heading, snippet }: Passage): string[] {
  const place = [document, page && `page ${page}`, heading].filter(Boolean).join(' · ');
  return [place, `  ${snippet.replace(/\s+/g, ' ')}`, ''];
}
