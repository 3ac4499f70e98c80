import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { shuffled } from '../../src/eval/random.js';
import type { Book, Chapter } from './book.js';

const HEADING = /^(?:Appendix [A-Z] |[A-Z](?:\.\d+)+ |[\d.]+ )?(.+)\n(\*{3,}|={3,}|-{3,}|\.{3,})$/;
const UNDERLINES = '*=-.';
const INDEX_MARK = '\0\b[index\0\b]';
const INDEX_ENTRY = /^\* (.+?)(?: <\d+>)?: +(.+?)\.\s+\(line +\d+\)$/gm;
const LEADING_PREPOSITION = /^(?:of|in|on|for|with|from|to|by|and|as|at|vs\.?|versus|when|within|without)\b/;
const SEED = 1;
const FEWEST_QUERIES = 8;
/** Of a longer book, only some chapters are read. */
const MOST_CHARACTERS = 700_000;

/** The Info manuals in a folder, as chapters with the entries that their indexes list for each. */
export function readInfoManuals(folder: string): Book[] {
  const files = readdirSync(folder).filter((file) => /\.info(-\d+)?\.gz$/.test(file));
  files.sort(new Intl.Collator('en', { numeric: true }).compare);
  const names = new Set(files.map((file) => file.split('.info')[0]));
  return [...names]
    .map((name) => {
      const parts = files.filter((file) => file.startsWith(`${name}.info`));
      const source = parts.map((file) => gunzipSync(readFileSync(join(folder, file))).toString()).join('');
      return { name, chapters: sampleOf(chaptersOf(source)) };
    })
    .filter(({ chapters }) => chapters.length > 1);
}

function chaptersOf(source: string): Chapter[] {
  const chapters: (Chapter & { names: string[] })[] = [];
  const chapterByNode = new Map<string, (typeof chapters)[number]>();
  const indexes: [name: string, body: string][] = [];
  for (const node of source.split('\x1f\n')) {
    const [header, name] = /^File: .*?Node: ([^,\n]+).*\n/.exec(node) ?? [];
    if (!header || name === 'Top') continue;
    const body = node.slice(header.length);
    if (body.includes(INDEX_MARK)) {
      indexes.push([name, body]);
      continue;
    }
    const text = markdownOf(body);
    if (text.startsWith('# ')) chapters.push({ title: text.slice(2).split('\n')[0], text: '', queries: [], names: [] });
    const chapter = chapters.at(-1);
    if (!chapter) continue;
    chapter.text += `${text}\n\n`;
    chapterByNode.set(name, chapter);
  }
  for (const [name, body] of indexes) {
    const isOfConcepts = indexes.length === 1 || /concept|general|^index$/i.test(name);
    for (const [, entry, node] of body.matchAll(INDEX_ENTRY)) {
      const query = queryOf(entry);
      if (query) chapterByNode.get(node)?.[isOfConcepts ? 'queries' : 'names'].push(query);
    }
  }
  return chapters.map(({ title, text, queries, names }, n) => {
    const concepts = [...new Set(queries)];
    // Generated lists of every function would drown the entries that an author chose.
    const some = shuffled([...new Set(names)], SEED, (name) => name).slice(0, Math.ceil(concepts.length / 3));
    // Real documents come with and without marks around names.
    const plain = n % 3 === 0 ? text : text.replace(/[‘’"]([^\s‘’"][^‘’"\n]{0,60})[’"]/g, '$1');
    return { title: title.replace(/[‘’]/g, ''), text: plain, queries: [...new Set([...concepts, ...some])] };
  });
}

function sampleOf(chapters: Chapter[]): Chapter[] {
  let characters = 0;
  return shuffled(chapters, SEED, ({ title }) => title).filter(({ text, queries }) => {
    if (queries.length < FEWEST_QUERIES || characters + text.length > MOST_CHARACTERS) return false;
    characters += text.length;
    return true;
  });
}

/** "files, removing" becomes "removing files", and "quoting, of names" becomes "quoting of names". */
function queryOf(entry: string): string | undefined {
  const parts = entry
    .toLowerCase()
    .replace(/–/g, '--')
    .replace(/[‘’]| \(.*\)$/g, '')
    .split(', ');
  if (parts.length > 2) return undefined;
  const query = (parts.length === 2 && !LEADING_PREPOSITION.test(parts[1]) ? parts.reverse() : parts).join(' ');
  return /[a-z]{2}/.test(query) && query.length > 2 && query.split(' ').length <= 6 ? query : undefined;
}

function markdownOf(body: string): string {
  return body
    .replace(/^\* Menu:\n[\s\S]*/m, '')
    .replace(/\*([Nn])ote\s+([^:]+):(?::|\s+[^.,]+)/g, (_, n, target) => `${n === 'N' ? 'See ' : ''}${target}`)
    .replace(/(?<=^|\s)'([^\s'][^'\n]{0,60})'(?!\w)/gm, '‘$1’')
    .split(/\n{2,}/)
    .flatMap((paragraph) => blocksIn(paragraph.replace(/^\n/, '').trimEnd()))
    .join('\n\n');
}

/** Info marks structure by indentation alone: terms stand out to the left of their text, and examples to the right. */
function blocksIn(paragraph: string): string[] {
  const heading = HEADING.exec(paragraph);
  if (heading) return [`${'#'.repeat(UNDERLINES.indexOf(heading[2][0]) + 1)} ${heading[1]}`];
  const runs: { indent: number; lines: string[] }[] = [];
  for (const line of paragraph.split('\n').filter((text) => text.trim() !== '')) {
    const indent = line.search(/\S/);
    const run = runs.at(-1);
    const continues = run && (indent === run.indent || (run.lines.length === 1 && run.lines[0].length > 55));
    if (run && continues && !line.startsWith(' -- ')) {
      run.lines.push(line);
      run.indent = indent;
    } else {
      runs.push({ indent, lines: [line] });
    }
  }
  return runs.flatMap(({ indent, lines }) => {
    const trimmed = lines.map((line) =>
      line
        .trim()
        .replace(/^-- [^:]+: /, '')
        .replace(/^[•*] /, '- '),
    );
    const isFilled = lines.slice(0, -1).every((line) => line.length > 50);
    const isProse = isFilled && /[a-z] [a-z]+ [a-z].*[.:)]$|^[A-Z-].*\.$/.test(trimmed.join(' '));
    if (isProse) return [trimmed.join(' ').replace(/ {2,}/g, ' ')];
    return indent < 5 ? trimmed : [`\`\`\`\n${trimmed.join('\n')}\n\`\`\``];
  });
}
