import { type Block, code, type Layout, paragraph, tableRow } from '../layout.js';
import {
  BULLET,
  ENUMERATOR,
  indentOf,
  isBlank,
  type Lines,
  paragraphsOf,
  readByRules,
  underlinedHeadings,
} from './lines.js';
import { takeDrawnTable } from './tables.js';

const CODE_DIRECTIVE = /^(code|code-block|sourcecode|doctest|testcode|testoutput|parsed-literal|productionlist|math)$/;
const HIDDEN_DIRECTIVE =
  /^(toctree|index|raw|image|include|literalinclude|contents|highlight|meta|tabularcolumns|replace|currentmodule|\w+author|testsetup|testcleanup)$/;
const DIRECTIVE_WITHOUT_SUBJECT = /^(figure|only|container|rst-class|version\w+|deprecated)$/;

function plain(text: string): string {
  return text
    .replace(
      /``([^`]*)``|(?::[\w:+.-]{1,40}:)?`([^`]*)`_{0,2}|(?<![\w*])(\*{1,2})([^\s*][^*]{0,300})\3/g,
      (_, literal, target, __, stressed) =>
        literal ?? stressed ?? target.replace(/\s<[^<>]*>$/, '').replace(/^[~!.]/, ''),
    )
    .replace(/ ?\[[#*\d][\w-]{0,40}\]_/g, '');
}

const takeIndented = (lines: Lines, indent: number): string[] =>
  lines.takeWhile((line) => isBlank(line) || indentOf(line) > indent);

/** Directives, targets, footnotes and comments. A directive's prose stays behind for the other rules. */
function takeExplicitMarkup(lines: Lines): Block[] | undefined {
  if (!/^\s*\.\.( |$)/.test(lines.peek())) return undefined;
  const line = lines.take();
  const footnote = /^\s*\.\. \[[^\]]+\] (.*)/.exec(line)?.[1];
  if (footnote) return [paragraph(plain([footnote, ...takeIndented(lines, indentOf(line))].join('\n')))];
  const [, name, subject] = /^\s*\.\. +([\w:-]+)::(.*)/.exec(line) ?? [];
  lines.takeWhile((option) => /^\s+:[\w-]+:( |$)/.test(option));
  if (!name || HIDDEN_DIRECTIVE.test(name)) {
    takeIndented(lines, indentOf(line));
    return [];
  }
  if (CODE_DIRECTIVE.test(name)) return [code(takeIndented(lines, indentOf(line)).join('\n'))];
  if (DIRECTIVE_WITHOUT_SUBJECT.test(name)) return [];
  return [paragraph(plain([subject, ...lines.takeWhile((next) => indentOf(next) > indentOf(line))].join('\n')))];
}

function takeTable(lines: Lines): Block[] | undefined {
  const isSimple = /^\s*=+ +=[= ]*$/.test(lines.peek());
  const rows = isSimple
    ? lines.takeWhile((line) => !isBlank(line)).map((line) => tableRow(line.split(/ {2,}/)))
    : takeDrawnTable(lines);
  return rows?.map(({ text }) => paragraph(plain(text)));
}

function takeDoctest(lines: Lines): Block[] | undefined {
  return /^\s*>>> /.test(lines.peek()) ? [code(lines.takeWhile((line) => !isBlank(line)).join('\n'))] : undefined;
}

const FIELD = /^\s*:([^:`]+): /;

function startsAnew(line: string, next: string): boolean {
  const isItem = (text: string): boolean => [BULLET, ENUMERATOR, FIELD].some((start) => start.test(text));
  const isDefinedTerm = indentOf(next) > indentOf(line) && !isItem(line);
  return isDefinedTerm || isItem(next);
}

function takeProse(lines: Lines): Block[] {
  const run = lines.takeWhile((line) => !isBlank(line));
  const last = run[run.length - 1];
  const opensCode = last.endsWith('::');
  const prose = paragraphsOf(run, startsAnew).map(({ text }) =>
    paragraph(plain(text).replace(FIELD, '$1: ').replace(/::$/, ':')),
  );
  const textIndent = last.length - last.replace(/^\s*([-*] +)?/, '').length;
  return opensCode ? [...prose, code(takeIndented(lines, textIndent).join('\n'))] : prose;
}

export function readRestructuredText(text: string): Layout {
  return readByRules(text, [takeExplicitMarkup, underlinedHeadings(plain), takeTable, takeDoctest, takeProse]);
}
