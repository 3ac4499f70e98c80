// Makes an evaluation folder of a DocBook manual's HTML pages: its chapters or pages, and the main entries of its index.
//   npx tsx training/docbook-folder.ts INDEX_PAGE OUT_FOLDER [--language en] [--pages]
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Document } from '../src/core/document.js';
import { readFile } from '../src/ingest/readers/read-file.js';
import { tokenise } from '../src/text/tokens.js';

const PARENT = /<a accesskey="u" href="([^"]+)"/;
const MAIN_ENTRY = /<dt id="[^>]*>([^<&]+), (<a class="indexterm".*?)<\/dt>/gs;
const FEWEST_WORDS = 1000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { language: { type: 'string', default: 'en' }, pages: { type: 'boolean' } },
});
const [indexPage, out] = positionals;
const bytesOf = (page: string): Buffer => readFileSync(join(dirname(indexPage), page));

const chapters = new Map<string, { texts: string[]; words: number }>();
const chapterByPage = new Map<string, string>();
for (const page of readdirSync(dirname(indexPage)).filter((file) => file.endsWith('.html'))) {
  const chapter = values.pages ? page : PARENT.exec(bytesOf(page).toString())?.[1];
  if (!chapter || page === basename(indexPage)) continue;
  const { text } = await readFile(page, bytesOf(page));
  const { language, length } = tokenise(text);
  // Translators leave some pages in English.
  if (language !== values.language) continue;
  const { texts = [], words = 0 } = chapters.get(chapter) ?? {};
  chapters.set(chapter, { texts: [...texts, text], words: words + length });
  chapterByPage.set(page, chapter);
}

const documents = new Map<string, Document>();
const queries = new Set<string>();
for (const [, entry, links] of readFileSync(indexPage, 'utf8').matchAll(MAIN_ENTRY)) {
  for (const [, page] of links.matchAll(/href="([^"#]+)/g)) {
    const id = chapterByPage.get(page) ?? '';
    const chapter = chapters.get(id);
    if (!chapter || chapter.words < FEWEST_WORDS) continue;
    if (!documents.has(id)) {
      documents.set(id, { id, title: (await readFile(id, bytesOf(id))).title, text: chapter.texts.join('\n\n') });
    }
    queries.add(JSON.stringify({ document: id, query: entry.trim().replace(/\s+/g, ' ').toLowerCase() }));
  }
}

const write = (name: string, lines: string[]): void => writeFileSync(join(out, name), `${lines.join('\n')}\n`);
mkdirSync(out, { recursive: true });
write(
  'documents.jsonl',
  Array.from(documents.values(), (document) => JSON.stringify(document)),
);
write('queries.jsonl', [...queries]);
