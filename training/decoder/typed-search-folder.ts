/**
 * Makes an evaluation folder of training/typed-searches.txt: npx tsx training/decoder/typed-search-folder.ts DIR
 * DIR is a folder that training/fetch_pages.sh has filled.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { readFile } from '../../src/ingest/readers/read-file.js';

const [folder] = process.argv.slice(2);
const list = readFileSync(createRequire(import.meta.url).resolve('#training/typed-searches.txt'), 'utf8');
const documents: string[] = [];
const queries: string[] = [];
for (const [, page, searches] of list.matchAll(/^([\w./-]+): (.+)$/gm)) {
  const id = `typed/${page}`;
  const path = join(folder, `${page}.html`);
  documents.push(JSON.stringify({ id, ...(await readFile(path, readFileSync(path))) }));
  queries.push(...searches.split('; ').map((query) => JSON.stringify({ document: id, query })));
}
writeFileSync(join(folder, 'documents.jsonl'), `${documents.join('\n')}\n`);
writeFileSync(join(folder, 'queries.jsonl'), `${queries.join('\n')}\n`);
