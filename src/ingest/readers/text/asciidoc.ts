import { type Block, code, heading, type Layout, paragraph, tableRow } from '../layout.js';
import { ENUMERATOR, isBlank, type Lines, paragraphsOf, readByRules, underlinedHeadings } from './lines.js';

const VERBATIM_DELIMITER = /^(-{4,}|\.{4,}|`{3})\w*$/;
const HIDDEN_DELIMITER = /^(\/{4,}|\+{4,})$/;

/** Attributes, anchors, comments, block macros, list continuations, and the delimiters of blocks that hold prose. */
const DIRECTIVE = /^(\[.*\]|:[\w!-]+:( .*)?|\/\/.*|\w+::[^\s[]*\[.*\]|\+|--|={4,}|\*{4,}|_{4,}|'{3}|<{3})$/;

function plain(text: string): string {
  return text
    .replace(/\blinkgit:([\w-]{1,80})\[\d\]/g, '$1')
    .replace(/\bfootnote:\[([^[\]]*)\]/g, ' ($1)')
    .replace(/\b(?:link|xref|image|kbd|btn|mailto|https?):[^\s[]{0,500}\[([^[\]]*)\]/g, '$1')
    .replace(/<<[^<>,]*(?:,([^<>]*))?>>/g, (_, label) => label ?? '…')
    .replace(/\[\[[^[\]]*\]\]/g, '')
    .replace(
      /(?<![\p{L}\p{N}*_])([*_]{1,2})(?=[^\s*_])([^*_`]{1,300})(?<=\S)\1(?![\p{L}\p{N}*_`])/gu,
      (all, marks, inner) => (marks === '__' ? all : inner),
    )
    .replace(/(?<=\p{L})--(?=\p{L})/gu, '—')
    .replaceAll('`', '');
}

function takeDelimitedBlock(lines: Lines): Block[] | undefined {
  const opening = lines.peek();
  const delimiter = (VERBATIM_DELIMITER.exec(opening) ?? HIDDEN_DELIMITER.exec(opening))?.[1];
  if (!delimiter) return undefined;
  // Older processors let the closing line differ in length.
  const body = lines.takeDelimited((line) => line.startsWith(delimiter.slice(0, 4)) && /^(.)\1*$/.test(line));
  return HIDDEN_DELIMITER.test(opening) ? [] : [code(body.join('\n'))];
}

function takeTable(lines: Lines): Block[] | undefined {
  if (!lines.peek().startsWith('|===')) return undefined;
  const body = lines.takeDelimited((line) => line.startsWith('|===')).join('\n');
  return body.split(/\n(?=\|)/).map((row) => tableRow(plain(row).split('|')));
}

function takeDirective(lines: Lines): Block[] | undefined {
  if (!DIRECTIVE.test(lines.peek())) return undefined;
  lines.take();
  return [];
}

function takeTitle(lines: Lines): Block[] | undefined {
  const [opening, marks] = /^(={1,6}) +|^\.(?=[^\s.])/.exec(lines.peek()) ?? [];
  if (!opening) return undefined;
  const text = plain(lines.take().slice(opening.length));
  return [marks ? heading(text.replace(/ ={1,6}$/, ''), marks.length) : paragraph(text)];
}

function takeProse(lines: Lines): Block[] {
  const continues = (line: string): boolean =>
    !isBlank(line) && !DIRECTIVE.test(line) && !VERBATIM_DELIMITER.test(line);
  const run = [lines.take(), ...lines.takeWhile(continues)].map((line) => line.replace(/^\.+ /, '* '));
  return paragraphsOf(run, (line, next) => line.endsWith('::') || next.endsWith('::') || ENUMERATOR.test(next)).map(
    ({ text }) => paragraph(plain(text).replace(/::$/, '')),
  );
}

export function readAsciiDoc(text: string): Layout {
  const underlined = underlinedHeadings(plain);
  // Unless the lengths agree, the ruler opens a listing.
  const takeUnderlined = (lines: Lines): Block[] | undefined =>
    Math.abs(lines.peek().length - lines.peek(1).length) < 2 ? underlined(lines) : undefined;
  return readByRules(text, [takeDelimitedBlock, takeTable, takeDirective, takeTitle, takeUnderlined, takeProse]);
}
