// What the chunk encoder and the mention codes cost in quality, against release 0.1.0's embedder with all'published graph'
//   npx tsx bench/semantic-quality.ts DIR RELEASE [EVERY] [FIRST]
// DIR has questions.jsonl or queries.jsonl. Every EVERY-th document is taken, from FIRST on.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Document } from '../src/core/document.js';
import { SILENT } from '../src/core/progress.js';
import { instantCandidates } from '../src/decoder/instant/candidates.js';
import { candidatesFor } from '../src/decoder/list.js';
import { byDocument, comparable, readDataset, readQuestions } from '../src/eval/dataset.js';
import { LIST_SIZE, prefixesOf, reciprocalRank } from '../src/eval/metrics.js';
import { sum } from '../src/eval/statistics.js';
import { textsOf, triesOf } from '../src/eval/tries.js';
import { Bm25 } from '../src/index/bm25.js';
import { decodeOutline } from '../src/index/chunks.js';
import { buildDocumentTrie, buildTrie, Trie } from '../src/index/trie.js';
import { buildVectors, Vectors } from '../src/index/vectors.js';
import { resolveSettings } from '../src/infra/settings/settings.js';
import { mentionCoder } from '../src/ingest/phrases/mention-codes.js';
import { rescore } from '../src/ingest/phrases/network.js';
import { rankPhrases, scorePhrases } from '../src/ingest/phrases/rank-phrases.js';
import { Shortlist } from '../src/ingest/phrases/shortlist.js';
import { embedChunks } from '../src/ingest/stages/chunk-embedding.js';
import { namingOf } from '../src/ingest/stages/lexical-stage.js';
import { compileRetrieval } from '../src/ingest/stages/retrieval-blobs.js';
import { EMBEDDING_SIZE, type Embedder, loadEmbedder } from '../src/model/embedder.js';
import { STATE_STEPS } from '../src/model/embedding.js';
import { Retriever } from '../src/rag/retriever.js';
import { termsOf } from '../src/text/search-terms.js';
import { tokenise } from '../src/text/tokens.js';
import { printTable } from './harness.js';

const [folder, release, every = '1', first = '0'] = process.argv.slice(2);
const settings = resolveSettings();
const released = await import(pathToFileURL(resolve(release, 'src/model/embedder.ts')).href);
const old: Embedder = await released.loadEmbedder(settings, SILENT, { tokenStates: true });
/** That release gives its states as floats. */
const toByte = (state: number): number => Math.max(-127, Math.min(127, Math.round(STATE_STEPS * state)));
const whole: Embedder = {
  ...old,
  embed: (texts, onStates) =>
    old.embed(texts, (n, { starts, rows }) => onStates?.(n, { starts, rows: new Int8Array(rows.map(toByte)) })),
};
const encoder = await loadEmbedder(settings, SILENT, { forChunks: true });
const sampleOf = (documents: Document[]) => documents.filter((_, n) => n % Number(every) === Number(first));

/** By system, the reciprocal ranks of each question or query. The first system is the baseline. */
const ranks = new Map<string, number[][]>();
const add = (system: string, values: number[]) => ranks.get(system)?.push(values) ?? ranks.set(system, [values]);

/** The retriever's own order of chunks, which is what the reranker is given. Questions always get the published graph. */
async function passages(): Promise<void> {
  const { documents, questions } = await readQuestions(folder);
  for (const { id, text } of sampleOf(documents)) {
    const tokens = tokenise(text);
    const blobs = compileRetrieval(tokens);
    const outline = decodeOutline(blobs.chunks);
    const retriever = new Retriever(outline, new Bm25(blobs.bm25));
    const job = { id, texts: outline.chunks.textsIn(text), reporter: SILENT };
    const vectorsBy = async (embedder: Embedder) =>
      new Vectors(buildVectors(await embedChunks({ ...job, embedder }), EMBEDDING_SIZE));
    const systems = {
      'published graph': await vectorsBy(whole),
      'chunk encoder': await vectorsBy(encoder),
      'no vectors': undefined,
    };
    for (const { question, answers } of questions.filter(({ document }) => document === id)) {
      const embedding = await whole.embed([question]);
      const words = termsOf(question, tokens.language).map((term) => [term]);
      for (const [system, vectors] of Object.entries(systems)) {
        const found = retriever.rank(
          { words, meaning: vectors && { embedding, vectors, neighbours: vectors } },
          LIST_SIZE,
        );
        const spans = found.map(({ chunk }) => outline.chunks.at(chunk));
        const rank = 1 + spans.findIndex(([start, end]) => answers.some(([from, to]) => from < end && start < to));
        add(system, [rank && 1 / rank]);
      }
    }
  }
}

async function instant(): Promise<void> {
  const { documents, cases } = await readDataset(folder);
  const wanted = byDocument(cases);
  const coder = await mentionCoder();
  for (const document of sampleOf(documents)) {
    const [tokens, tries] = [tokenise(document.text), triesOf(document)];
    const { chunks } = decodeOutline(compileRetrieval(tokens).chunks);
    const trieFrom = async (fill: (shortlist: Shortlist) => Promise<unknown>, build = buildDocumentTrie) => {
      const scoring = scorePhrases(tokens, namingOf(document, tokens));
      const shortlist = new Shortlist(scoring, chunks);
      await fill(shortlist);
      await rescore(shortlist);
      return { trie: new Trie(build(rankPhrases(scoring))), states: shortlist.states };
    };
    const job = { id: document.id, texts: chunks.textsIn(document.text), reporter: SILENT };
    const before = await trieFrom((shortlist) => embedChunks({ ...job, embedder: whole, shortlist }), buildTrie);
    const now = await trieFrom((shortlist) => embedChunks({ ...job, embedder: encoder, shortlist }));
    const coded = await trieFrom(async ({ states }) => coder.decode(await coder.encode(now.states), states));
    const systems = {
      'published graph, exact weights': before.trie,
      'chunk encoder': now.trie,
      'with mention codes': coded.trie,
      'lexical stage': tries.content,
    };
    for (const [system, content] of Object.entries(systems)) {
      const own = { ...tries, content };
      for (const { query } of wanted.get(document.id) ?? []) {
        const lists = prefixesOf(query).map((prefix) =>
          textsOf(instantCandidates(prefix, own, { limit: candidatesFor(LIST_SIZE), typos: true }), own),
        );
        add(
          system,
          lists.map((list) => reciprocalRank(list, (text) => comparable(text) === query)),
        );
      }
    }
  }
}

await (existsSync(join(folder, 'questions.jsonl')) ? passages() : instant());
const [baseline] = ranks.values();
const total = sum(baseline.map(sum));
const rows = [...ranks].map(([system, lists]) => {
  const changes = lists.map((list, n) => sum(list) - sum(baseline[n]));
  const mean = sum(changes) / changes.length;
  const error = Math.sqrt(sum(changes.map((change) => (change - mean) ** 2)));
  return [
    system,
    (sum(lists.map(sum)) / lists.flat().length).toFixed(4),
    (100 * sum(changes)) / total,
    (100 * error) / total,
  ];
});
printTable([`${baseline.length} questions or queries`, 'MRR', 'change, %', 'its standard error'], rows);
