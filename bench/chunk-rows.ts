/**
 * Whether pages give the same text, suggestions and passages as files, as Markdown rows and as chunk rows,
 * before and after edits and deletes. PAGES is JSON Lines of `{text}` in Markdown.
 * npx tsx bench/chunk-rows.ts PAGES [COUNT]
 */
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Collection, open, type SyncOptions } from '../src/server/library.js';
import { splitByLength, splitByParagraph } from '../test/support/chunk-rows.js';
import { BenchmarkCluster } from './cluster-client.js';
import { printTable, scratchFolder } from './harness.js';

type Pages = Map<string, string>;
type Rows = Map<string, object>;
type Answers = Record<'text' | 'suggestions' | 'passages', string>;

const PREFIXES = ['', 'c'];

const chunksBy =
  (split: (text: string) => string[]) =>
  (pages: Pages): Rows =>
    new Map(
      [...pages].flatMap(([id, page]) => split(page).map((text, n) => [`${id}-${n}`, { page: id, chunk: n, text }])),
    );

const JOINED = { parentField: 'page', orderField: 'chunk' };
const LAYOUTS: [name: string, rowsOf: (pages: Pages) => Rows, options: SyncOptions][] = [
  ['Markdown rows', (pages) => new Map([...pages].map(([id, text]) => [id, { text }])), {}],
  ['chunks of 1,000 characters, overlapping by 200', chunksBy((text) => splitByLength(text, 1000, 200)), JOINED],
  ['chunks of whole paragraphs, trimmed', chunksBy((text) => splitByParagraph(text, 1000, 200)), JOINED],
];

function evenSample(path: string, count: number): Pages {
  const lines = readFileSync(path, 'utf8').trimEnd().split('\n');
  const lineOf = (n: number): string => lines[Math.floor((n * lines.length) / count)];
  return new Map(Array.from({ length: count }, (_, n) => [`page${n}.md`, JSON.parse(lineOf(n)).text]));
}

/** Of every ten pages, one is deleted, one has a word changed, one is cut short and one gains a section. */
function edited(pages: Pages): Pages {
  const edits: ((text: string) => string)[] = [
    () => '',
    (text) => text.replace(/ the /, ' our '),
    (text) => splitByParagraph(text, text.length / 2, 0)[0],
    (text) => `${text}\n\n## Retention\n\nThe retention period is a day. Change the retention period in the console.`,
  ];
  return new Map(
    [...pages].map(([id, text], n) => [id, edits[n % 10]?.(text) ?? text] as const).filter(([, text]) => text),
  );
}

async function answersOf(collection: Collection): Promise<Map<string, Answers>> {
  const answers = new Map<string, Answers>();
  let after: string | undefined;
  do {
    const { documents, next } = await collection.list({ after, size: 500 });
    for (const { id: document, title } of documents.filter(({ state }) => state !== 'failed')) {
      const lists = await Promise.all(
        PREFIXES.map((prefix) => collection.suggest({ prefix, document, mode: 'instant' })),
      );
      const suggestions = lists.map((list) => list.suggestions);
      const queries = suggestions.slice(0, 1).flatMap((list) => list[0]?.text ?? []);
      const passages = await Promise.all(queries.map((query) => collection.passages({ query, document })));
      const text = `${title}\n${(await collection.get(document)).text}`;
      answers.set(document, { text, suggestions: JSON.stringify(suggestions), passages: JSON.stringify(passages) });
    }
    after = next;
  } while (after);
  return answers;
}

const [path, count = '500'] = process.argv.slice(2);
const folder = join(scratchFolder(), 'pages');
mkdirSync(folder);
const cluster = await BenchmarkCluster.start();
const docqac = await open({ data: scratchFolder(), elasticsearch: cluster.url, logLevel: 'silent' });
const table: string[][] = [];
try {
  const indices = await Promise.all(LAYOUTS.map(() => cluster.createIndex()));
  const first = evenSample(path, Number(count));
  let previous: Pages = new Map();
  for (const [round, pages] of [
    ['at first', first],
    ['after edits', edited(first)],
  ] as const) {
    for (const id of previous.keys()) rmSync(join(folder, id));
    for (const [id, text] of pages) writeFileSync(join(folder, id), text);
    await docqac.collection('files').ingest([folder], { lexicalOnly: true, prune: true });
    const expected = await answersOf(docqac.collection('files'));
    async function compare(name: string, rows: number, collection: Collection): Promise<void> {
      const answers = await answersOf(collection);
      const same = (part: keyof Answers): number =>
        [...expected].filter(([id, each]) => answers.get(id)?.[part] === each[part]).length;
      const counts = [rows, expected.size, answers.size, same('text'), same('suggestions'), same('passages')];
      table.push([name, round, ...counts.map(String)]);
    }
    for (const [n, [name, rowsOf, options]] of LAYOUTS.entries()) {
      const [before, rows] = [rowsOf(previous), rowsOf(pages)];
      const changed = [...rows].filter(([id, source]) => JSON.stringify(before.get(id)) !== JSON.stringify(source));
      await cluster.remove(
        indices[n],
        [...before.keys()].filter((id) => !rows.has(id)),
      );
      await cluster.load(
        indices[n],
        changed.map(([id, source]) => ({ id, source })),
      );
      const collection = docqac.collection(`rows-${n}`);
      await collection.sync(indices[n], { ...options, markdownFields: ['text'], lexicalOnly: true });
      await compare(name, rows.size, collection);
    }
    previous = pages;
  }
} finally {
  await docqac.close();
  await cluster.close();
}
printTable(['as', 'when', 'rows', 'files', 'documents', 'same text', 'same suggestions', 'same passages'], table);
