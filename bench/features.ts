// What works on a whole collection, through each interface, on a sample of the pages and on all of them.
//   npx tsx bench/features.ts DOCUMENTS.jsonl [--data FOLDER] [--sample 300]
// Documents are {id, title, text, metadata: {guide}}. --data names an ingest of them all, which is copied.

import { cpSync, readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { shuffled } from '../src/eval/random.js';
import { type Collection, open } from '../src/server/library.js';
import { launchChromium } from '../test/support/programs/chromium.js';
import { fileOf } from './corpus.js';
import { hardware, median, printTable, runCli, scratchFolder, startServer, timed } from './harness.js';

type Page = { id: string; title: string; text: string; metadata: { guide: string } };

/** One read, as each interface asks for it. */
interface Read {
  library(collection: Collection, page: Page): Promise<unknown>;
  http(page: Page): [route: string, parameters: Record<string, string>];
  command?(page: Page): string[];
  /** The page's address, and what shows once it has the answer. */
  page?(page: Page): [path: string, selector: string];
  /** It reads the whole log. */
  isSlow?: boolean;
}

const RUNS = { quick: 60, slow: 3 };
const SYNONYMS = 10_000;
const SEARCHES_PER_PAGE = 3;
const DAY_MS = 86_400_000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { data: { type: 'string' }, sample: { type: 'string', default: '300' } },
});
const all = shuffled(
  readFileSync(positionals[0], 'utf8')
    .trim()
    .split('\n')
    .map((line): Page => JSON.parse(line))
    .filter(({ title }) => title.trim() !== ''),
  1,
  ({ id }) => id,
);

const filterOf = ({ metadata }: Page): string => `guide:${metadata.guide}`;
const prefixOf = ({ title }: Page): string => title.slice(0, 6);
const questionOf = ({ title }: Page): string => `what should I know about ${title}?`;

const READS: Record<string, Read> = {
  suggest: {
    library: (collection, page) => collection.suggest({ prefix: prefixOf(page), mode: 'instant' }),
    http: (page) => ['suggest', { q: prefixOf(page), mode: 'instant' }],
    command: (page) => ['suggest', '--mode', 'instant', prefixOf(page)],
  },
  'search, with facets': {
    library: (collection, { title }) => collection.search({ query: title, facets: ['guide'], rerank: false }),
    http: ({ title }) => ['search', { q: title, facets: 'guide', rerank: 'false' }],
    command: ({ title }) => ['search', '--facets', 'guide', '--no-rerank', title],
    page: ({ title }) => [`/?${new URLSearchParams({ q: `"${title}"` })}`, '.hits li'],
  },
  'search, with a filter': {
    library: (collection, page) => collection.search({ query: page.title, filter: [filterOf(page)], rerank: false }),
    http: (page) => ['search', { q: page.title, filter: filterOf(page), rerank: 'false' }],
    command: (page) => ['search', '--filter', filterOf(page), '--no-rerank', page.title],
  },
  'search for a question, reranked': {
    library: (collection, page) => collection.search({ query: questionOf(page) }),
    http: (page) => ['search', { q: questionOf(page) }],
    command: (page) => ['search', questionOf(page)],
    isSlow: true,
  },
  'list documents, with a filter and a total': {
    library: (collection, page) => collection.list({ filter: [filterOf(page)], total: true }),
    http: (page) => ['documents', { filter: filterOf(page), total: 'true' }],
  },
  'list documents by name': {
    library: (collection, { id }) => collection.list({ name: id, total: true }),
    http: ({ id }) => ['documents', { name: id, total: 'true' }],
    page: ({ id }) => [`/?${new URLSearchParams({ name: id })}`, '.documents li'],
    isSlow: true,
  },
  insights: {
    library: (collection) => collection.insights(),
    http: () => ['insights', {}],
    command: () => ['insights'],
    page: () => ['/admin', '.report table:visible'],
    isSlow: true,
  },
};

/** Each run takes another page, so that no request is repeated. */
function medianOver(pages: readonly Page[]): (runs: number, work: (page: Page) => unknown) => Promise<number> {
  let next = 0;
  return async (runs, work) => {
    const times: number[] = [];
    while (times.length < runs) times.push(await timed(() => work(pages[next++ % pages.length])));
    return median(times);
  };
}

async function timeAll(pages: readonly Page[], data: string): Promise<Map<string, number>> {
  const figures = new Map<string, number>();
  const record = async (name: string, ms: Promise<number>): Promise<void> => {
    figures.set(name, await ms);
    console.error(name, figures.get(name));
  };
  const measure = medianOver(pages);
  const runsOf = ({ isSlow }: Read): number => (isSlow ? RUNS.slow : RUNS.quick);
  const command = (...args: string[]): Promise<void> => runCli([...args, '--data', data]);

  const docqac = await open({ data });
  const collection = docqac.collection();
  const searches = pages.flatMap(({ title }, n) =>
    Array.from({ length: SEARCHES_PER_PAGE }, (_, user) => ({
      query: title,
      user: `reader ${(n + user) % 500}`,
      day: new Date(Date.now() - (n % 28) * DAY_MS).toISOString(),
    })),
  );
  await record(
    `library: import ${SEARCHES_PER_PAGE} searches a page`,
    timed(() => collection.importQueries(searches)),
  );
  const synonyms = Array.from({ length: SYNONYMS }, (_, n) => `term${n}, other name ${n}`);
  await record(
    'library: set 10,000 synonyms',
    timed(() => collection.setRules({ synonyms })),
  );
  for (const [name, read] of Object.entries(READS))
    await record(
      `library: ${name}`,
      measure(runsOf(read), (page) => read.library(collection, page)),
    );
  const edit = (page: Page): Promise<unknown> =>
    collection.put({ ...page, text: `${page.text}\n\nEdited.` }, { lexicalOnly: true });
  await record('library: edit a page, until it is found', measure(RUNS.slow, edit));
  await docqac.close();

  const server = await startServer(['--data', data, '--deadline-ms', '60000']);
  const get = (route: string, parameters: Record<string, string>): Promise<{ mode?: string }> =>
    server.client.json(`/v1/default/${route}?${new URLSearchParams(parameters)}`);
  // The models load meanwhile, and would compete for the cores.
  while ((await get('suggest', { q: 'a' })).mode !== 'guided');
  for (const [name, read] of Object.entries(READS))
    await record(
      `HTTP: ${name}`,
      measure(runsOf(read), (page) => get(...read.http(page))),
    );
  const browser = await launchChromium();
  const tab = await browser.newPage();
  for (const [name, read] of Object.entries(READS)) {
    const visit = async ([path, selector]: [string, string]): Promise<void> => {
      await tab.goto(server.url + path);
      await tab.locator(selector).first().waitFor();
    };
    const { page: addressOf } = read;
    if (addressOf)
      await record(
        `page: ${name}`,
        measure(RUNS.slow, (page) => visit(addressOf(page))),
      );
  }
  await Promise.all([browser.close(), server.stop()]);

  for (const [name, { command: argsOf }] of Object.entries(READS))
    if (argsOf)
      await record(
        `command: ${name}`,
        measure(RUNS.slow, (page) => command(...argsOf(page))),
      );
  await record(
    'command: delete a page, leaving no trace',
    timed(() => command('delete', pages[0].id)),
  );
  await record(
    'command: backup',
    timed(() => command('backup', scratchFolder())),
  );
  await record(
    'command: drop the collection',
    timed(() => command('collections', 'drop', 'default')),
  );
  return figures;
}

const columns = new Map<string, Map<string, number>>();
for (const pages of [all.slice(0, Number(values.sample)), all]) {
  const data = scratchFolder();
  if (pages === all && values.data) cpSync(values.data, data, { recursive: true });
  else await runCli(['ingest', fileOf(pages), '--lexical-only', '--data', data]);
  columns.set(`${pages.length.toLocaleString('en')} pages`, await timeAll(pages, data));
}
const [first] = columns.values();
printTable(
  ['ms', ...columns.keys()],
  [...first.keys()].map((name) => [name, ...[...columns.values()].map((figures) => figures.get(name) as number)]),
);
console.log(`${hardware()}.`);
