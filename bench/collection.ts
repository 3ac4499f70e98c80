// Search and suggestions over a large real collection, beside OpenSearch, both over HTTP.
//   npx tsx bench/collection.ts DOCUMENTS.jsonl QUESTIONS.jsonl [--data FOLDER]
// Documents are {id, title, text, metadata: {guide}}, and questions {document, question}. --data keeps or reuses an ingest.

import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import type { SearchResponse, SuggestResponse } from '../src/core/wire.js';
import { shuffled } from '../src/eval/random.js';
import { BenchmarkCluster } from './cluster-client.js';
import { type Comparison, reportComparisons } from './comparison.js';
import { fileOf } from './corpus.js';
import {
  HttpClient,
  peakMegabytes,
  printTable,
  quantile,
  type RunningServer,
  runCli,
  scratchFolder,
  startServer,
  timed,
} from './harness.js';

type Page = { id: string; title: string; text: string; metadata: { guide: string } };
type Search = (query: string) => Promise<string[]>;

const SAMPLE = 300;
const SMALL = 1000;
/** Both servers compile their code while they answer. */
const WARM_UP_ROUNDS = 3;

const { values, positionals } = parseArgs({ allowPositionals: true, options: { data: { type: 'string' } } });
const [pages, questions] = positionals.map((path) =>
  readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line)),
) as [Page[], { document: string; question: string }[]];
const drawn = shuffled(pages, 1, ({ id }) => id);

async function serve(path: string, data = scratchFolder()): Promise<RunningServer> {
  const ms = await timed(() => runCli(['ingest', path, '--lexical-only', '--data', data]));
  console.error(`Ingested ${path} in ${Math.round(ms / 1000)} s.`);
  return startServer(['--data', data, '--rate-limit', '1000000']);
}

const searchWith =
  ({ client }: RunningServer, rerank: boolean): Search =>
  async (q) =>
    (
      await client.json<SearchResponse>(`/v1/default/search?${new URLSearchParams({ q, rerank: `${rerank}` })}`)
    ).hits.map(({ document }) => document);

async function suggest({ client }: RunningServer, q: string, filter?: string): Promise<string[]> {
  const query = new URLSearchParams({ q, mode: 'instant', ...(filter && { filter }) });
  return (await client.json<SuggestResponse>(`/v1/default/suggest?${query}`)).suggestions.map(({ text }) =>
    text.toLowerCase(),
  );
}

async function meanOf<Item>(items: readonly Item[], score: (item: Item) => Promise<number | boolean>): Promise<number> {
  let sum = 0;
  for (const item of items) sum += Number(await score(item));
  return sum / items.length;
}

const mrrOf = (search: Search): Promise<number> =>
  meanOf(questions, async ({ document, question }) => 1 / ((await search(question)).indexOf(document) + 1 || Infinity));

async function timesOf<Item>(items: readonly Item[], run: (item: Item) => Promise<unknown>): Promise<number[]> {
  const times: number[] = [];
  for (const item of items) times.push(await timed(() => run(item)));
  return times;
}

const compare = (what: string, peerName: string, own: number[], peer: number[], target: number): Comparison[] =>
  Object.entries({ median: 0.5, '95th percentile': 0.95 }).map(([name, share]) => {
    return {
      what: `${what}, ${name}`,
      peerName,
      own: quantile(own, share),
      peer: quantile(peer, share),
      unit: 'ms',
      target,
    };
  });

/** Plain words that one page has, with that page. */
function rareWords(): [word: string, id: string][] {
  const holders = new Map<string, string>();
  for (const { id, title, text } of pages) {
    for (const word of new Set(`${title} ${text}`.toLowerCase().match(/[a-z0-9]+/g)))
      holders.set(word, holders.has(word) ? '' : id);
  }
  const found = drawn.flatMap(({ id, text }): [string, string][] => {
    const word = text.match(/(?<= )[a-z]{6,}(?=[ ,])/g)?.find((each) => holders.get(each) === id);
    return word ? [[word, id]] : [];
  });
  return found.slice(0, SAMPLE);
}

const large = await serve(positionals[0], values.data);
const small = await serve(fileOf(drawn.slice(0, SMALL)));
const cluster = await BenchmarkCluster.start();
const english = { type: 'text', analyzer: 'english' };
const index = await cluster.createIndex({ properties: { title: english, text: english } });
await cluster.load(
  index,
  pages.map(({ id, title, text }) => ({ id, source: { title, text } })),
);
const peerClient = new HttpClient(cluster.url);
const peer: Search = async (query) => {
  const highlight = { fields: { text: { number_of_fragments: 3, fragment_size: 200 } } };
  const body = { query: { multi_match: { query, fields: ['title', 'text'] } }, _source: ['title'], highlight };
  const { hits } = await peerClient.json<{ hits: { hits: { _id: string }[] } }>(`/${index}/_search`, {
    method: 'POST',
    body,
  });
  return hits.hits.map(({ _id }) => _id);
};
const own = searchWith(large, false);

// Titles warm the code, and other titles and the questions are then timed the first time that each is asked.
const titles = drawn.map(({ title }) => title).filter((title) => /^[\w -]+$/.test(title) && title.includes(' '));
const asked = [...questions.map(({ question }) => question), ...titles.slice(0, SAMPLE)];
for (const search of [peer, own]) await timesOf(titles.slice(SAMPLE, (1 + WARM_UP_ROUNDS) * SAMPLE), search);
const [ownTimes, peerTimes] = [await timesOf(asked, own), await timesOf(asked, peer)];
const comparisons = [
  ...compare(
    'search for a question',
    'OpenSearch',
    ownTimes.slice(0, questions.length),
    peerTimes.slice(0, questions.length),
    2,
  ),
  ...compare(
    'search for a title',
    'OpenSearch',
    ownTimes.slice(questions.length),
    peerTimes.slice(questions.length),
    2,
  ),
];

/** Both collections have these pages. */
const keystrokes = (first: number): [prefix: string, filter: string][] =>
  drawn
    .slice(first, first + SAMPLE / 2)
    .flatMap(({ title, metadata }) =>
      Array.from({ length: Math.min(16, title.length) }, (_, n): [string, string] => [
        title.slice(0, n + 1),
        `guide:${metadata.guide}`,
      ]),
    );
for (const isFiltered of [false, true]) {
  const times: number[][] = [];
  for (const server of [large, small]) {
    const type = ([prefix, filter]: [string, string]): Promise<unknown> =>
      suggest(server, prefix, isFiltered ? filter : undefined);
    await timesOf(keystrokes(SAMPLE), type);
    times.push(await timesOf(keystrokes(0), type));
  }
  comparisons.push(
    ...compare(isFiltered ? 'instant with a filter' : 'instant', `docqac at ${SMALL} pages`, times[0], times[1], 1 / 2),
  );
}
reportComparisons(comparisons);

// Reading Markdown drops links' addresses, so a word or a phrase counts only if the stored text has it.
async function stored(samples: [text: string, id: string][]): Promise<[string, string][]> {
  const kept: [string, string][] = [];
  for (const [text, id] of samples) {
    const page = await large.client.json<Page>(`/v1/default/documents/${encodeURIComponent(id)}`);
    if (page.text.includes(text)) kept.push([text, id]);
  }
  return kept;
}

const rare = await stored(rareWords());
const phrases = await stored(
  drawn.slice(0, SAMPLE).flatMap(({ id, text }): [string, string][] => {
    const phrase = text.slice(text.length / 2).match(/(?<= )(?:[A-Za-z]+ ){4}[A-Za-z]+(?= )/)?.[0];
    return phrase ? [[phrase, id]] : [];
  }),
);
printTable(
  ['measure', 'result'],
  [
    ['MRR@10, OpenSearch', await mrrOf(peer)],
    ['MRR@10, docqac without the reranker', await mrrOf(own)],
    ['MRR@10, docqac', await mrrOf(searchWith(large, true))],
    [
      `${rare.length} words of one page: found`,
      await meanOf(rare, async ([word, id]) => (await own(word)).includes(id)),
    ],
    [
      'the same, offered before their last letter',
      await meanOf(rare, async ([word]) => (await suggest(large, word.slice(0, -1))).includes(word)),
    ],
    [
      `${phrases.length} quoted phrases of five words: found`,
      await meanOf(phrases, async ([phrase]) => (await own(`"${phrase}"`)).length > 0),
    ],
    ["the server's peak memory, MB", peakMegabytes(large.process)],
  ],
);
await Promise.all([large.stop(), small.stop(), peerClient.close(), cluster.close()]);
