import type { Collection } from '../api/collection.js';
import type { Document, Span } from '../core/document.js';
import { DocqacError } from '../core/errors.js';
import type { Reporter } from '../core/progress.js';
import { Bm25 } from '../index/bm25.js';
import { decodeOutline } from '../index/chunks.js';
import type { Settings } from '../infra/settings/settings.js';
import { compileRetrieval } from '../ingest/stages/retrieval-blobs.js';
import { termsOf } from '../text/search-terms.js';
import { tokenise } from '../text/tokens.js';
import { Bench } from './bench.js';
import { type Question, readQuestions } from './dataset.js';
import type { EvalOptions } from './evaluate.js';
import { LIST_SIZE } from './metrics.js';
import { shuffled } from './random.js';
import { quantile, sum } from './statistics.js';

export interface PassageScores {
  name: string;
  /** MRR@10. A passage is right if it overlaps an answer. */
  mrr: number;
  /** The shares of questions whose first passage is right, that have a right one, and that get none at all. */
  first: number;
  recall: number;
  empty: number;
  /** In characters. Longer passages overlap more answers, so it belongs beside the other figures. */
  meanLength: number;
  latencyMs: { median: number; p95: number };
}

export interface QuestionReport {
  questions: number;
  systems: PassageScores[];
}

type Search = (question: Question) => Promise<Span[]>;

/** The chunks by BM25 alone, with stems and without stop words. */
function plainBm25(documents: readonly Document[]): Search {
  const searches = new Map(
    documents.map(({ id, text }) => {
      const tokens = tokenise(text);
      const { language } = tokens;
      const blobs = compileRetrieval(tokens);
      const [bm25, { chunks }] = [new Bm25(blobs.bm25), decodeOutline(blobs.chunks)];
      return [id, (query: string) => bm25.search(termsOf(query, language), LIST_SIZE).map((chunk) => chunks.at(chunk))];
    }),
  );
  return async ({ document, question }) => searches.get(document)?.(question) ?? [];
}

function served(collection: Collection, rerank: boolean): Search {
  return async ({ document, question }) => {
    const { passages, fallback } = await collection.passages({ query: question, document, size: LIST_SIZE, rerank });
    if (!fallback) return passages.map(({ start, end }) => [start, end]);
    const message = `A question got the lexical answer (${fallback}), so the figures would mislead. Run "docqac models pull".`;
    throw new DocqacError('model_unavailable', message);
  };
}

async function scoresOf(
  name: string,
  search: Search,
  questions: Question[],
  reporter: Reporter,
): Promise<PassageScores> {
  const results: { spans: Span[]; rank: number; ms: number }[] = [];
  for (const question of questions) {
    const startMs = performance.now();
    const spans = await search(question);
    const rank = 1 + spans.findIndex(([start, end]) => question.answers.some(([from, to]) => from < end && start < to));
    const done = results.push({ spans, rank, ms: performance.now() - startMs });
    reporter.progress({ task: `Asking ${name}`, unit: 'questions', done, total: questions.length });
  }
  const mean = (values: number[]): number => sum(values) / (values.length || 1);
  const times = results.map(({ ms }) => ms);
  return {
    name,
    mrr: mean(results.map(({ rank }) => rank && 1 / rank)),
    first: mean(results.map(({ rank }) => Number(rank === 1))),
    recall: mean(results.map(({ rank }) => Number(rank > 0))),
    empty: mean(results.map(({ spans }) => Number(spans.length === 0))),
    meanLength: mean(results.flatMap(({ spans }) => spans.map(([start, end]) => end - start))),
    latencyMs: { median: quantile(times, 0.5), p95: quantile(times, 0.95) },
  };
}

/** Asks every question of a folder of its document, and scores the passages beside those of plain BM25. */
export async function evaluateQuestions(
  folder: string,
  { sample, seed, keep }: Pick<EvalOptions, 'sample' | 'seed' | 'keep'>,
  settings: Settings,
  reporter: Reporter,
): Promise<QuestionReport> {
  const dataset = await readQuestions(folder);
  const questions = shuffled(dataset.questions, seed, ({ document, question }) => `${document}\0${question}`).slice(
    0,
    sample,
  );
  const bench = new Bench({ documents: dataset.documents, log: [], settings, keep, reporter });
  try {
    const { collection, close } = await bench.serve('semantic', false);
    try {
      const searches = {
        bm25: plainBm25(dataset.documents),
        lexical: served(collection, false),
        semantic: served(collection, true),
      };
      const systems: PassageScores[] = [];
      for (const [name, search] of Object.entries(searches))
        systems.push(await scoresOf(name, search, questions, reporter));
      return { questions: questions.length, systems };
    } finally {
      await close();
    }
  } finally {
    await bench.close();
  }
}
