import type { Fallback, Passage, SearchResponse } from '../core/wire.js';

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

export function passageLines({ document, page, pageLabel, heading, snippet, missing }: Passage): string[] {
  const place = [document, page && (pageLabel ? `page ${pageLabel} (sheet ${page})` : `page ${page}`), heading]
    .filter(Boolean)
    .join(' · ');
  return [
    place,
    `  ${snippet.replace(/\s+/g, ' ')}`,
    ...(missing.length > 0 ? [`  Missing: ${missing.join(', ')}`] : []),
    '',
  ];
}

export function correctionLines(corrected: string | undefined): string[] {
  return corrected ? [`Showing results for: ${corrected}`, ''] : [];
}

const FALLBACKS: Record<Fallback, string> = {
  not_embedded: 'the document is not embedded yet',
  no_model: 'the models are not loaded',
  late: 'the models did not answer in time',
};

export function fallbackLines(fallback: Fallback | undefined): string[] {
  return fallback ? [`Matched by words only: ${FALLBACKS[fallback]}.`, ''] : [];
}

export function searchLines({ total, hits, facets = {}, corrected, fallback }: SearchResponse): string[] {
  return [
    ...correctionLines(corrected),
    ...fallbackLines(fallback),
    ...hits.flatMap(({ document, title, passages: [best] }) => [
      title,
      ...(best ? passageLines(best) : [document, '']),
    ]),
    ...Object.entries(facets).map(
      ([field, counts]) => `${field}: ${counts.map(({ value, count }) => `${value} (${count})`).join(', ')}`,
    ),
    total === 1 ? '1 document matches.' : `${total} documents match.`,
  ];
}
