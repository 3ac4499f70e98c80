/**
 * Makes an evaluation folder of training/typed-searches.txt: npx tsx training/decoder/typed-search-folder.ts DIR
 * DIR is a folder that training/fetch_pages.sh has filled.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readFile } from '../../src/ingest/readers/read-file.js';
import { searchesIn } from '../search-lists.js';

const [folder] = process.argv.slice(2);
const documents: string[] = [];
const queries: string[] = [];
for (const { id: page, queries: searches } of searchesIn('typed-searches.txt')) {
  const id = `typed/${page}`;
  const path = join(folder, `${page}.html`);
  documents.push(JSON.stringify({ id, ...(await readFile(path, readFileSync(path))) }));
  queries.push(...searches.map((query) => JSON.stringify({ document: id, query })));
}
writeFileSync(join(folder, 'documents.jsonl'), `${documents.join('\n')}\n`);
writeFileSync(join(folder, 'queries.jsonl'), `${queries.join('\n')}\n`);
