import type { Reporter } from '../../core/progress.js';
import type { Ranking } from '../../decoder/guided/ranking.js';
import type { SharedQuery } from '../../query-log/shared-queries.js';
import { normalise } from '../../text/normalise.js';
import { byDocument, type Case, comparable, labelOf } from '../dataset.js';
import type { LocalDecoder } from '../local-decoder.js';
import { prefixesOf } from '../metrics.js';
import { shuffled } from '../random.js';
import { Scorecard } from '../scorecard.js';
import { fitRanking, type Trial } from './fit-ranking.js';
import type { LogParts } from './log-parts.js';

export interface Sampling {
  /** The most queries to learn from, the commonest first. */
  queries: number;
  /** The most queries to type for the figures, and again for the ranking. */
  sample: number;
  seed: number;
}

export interface Figures {
  mrr: number;
  earlyMrr: number;
  tes: number;
  /** Over the test queries whose text was not learned from, if there are any. */
  unseenMrr?: number;
}

/** As much of each part as a run uses. */
export function sampleParts(
  parts: LogParts,
  { queries, sample, seed }: Sampling,
): { learned: SharedQuery[]; forRanking: Case[]; test: Case[]; isUnseen(each: Case): boolean } {
  const learned = parts.adapter.toSorted((a, b) => b.count - a.count).slice(0, queries);
  const [forRanking, test] = [parts.ranking, parts.test].map((cases) =>
    shuffled(cases, seed, labelOf).slice(0, sample),
  );
  const seen = new Set([...learned, ...forRanking].map(({ query }) => comparable(query)));
  return { learned, forRanking, test, isUnseen: ({ query }) => !seen.has(query) };
}

type Answers = Awaited<ReturnType<LocalDecoder['suggest']>>[];

/** Types each query key by key. The logs are off: they hold the very queries that were held out. */
export async function* typeAll(
  task: string,
  cases: readonly Case[],
  { decoder, ranking, reporter }: { decoder: LocalDecoder; ranking?: Ranking; reporter: Reporter },
): AsyncGenerator<[Case, Answers]> {
  for (const [n, each] of [...byDocument(cases).values()].flat().entries()) {
    const answers: Answers = [];
    for (const prefix of prefixesOf(each.query))
      answers.push(await decoder.suggest(each.document, prefix, { ranking, withoutLogs: true }));
    reporter.progress({ task, unit: 'queries', done: n + 1, total: cases.length });
    yield [each, answers];
  }
}

export async function figuresOf(
  typed: ReturnType<typeof typeAll>,
  isUnseen: (each: Case) => boolean,
): Promise<Figures> {
  const [all, unseen] = [new Scorecard(), new Scorecard()];
  for await (const [each, answers] of typed) {
    const keystrokes = answers.map(({ texts }) => ({ list: texts.map(comparable), ms: 0 }));
    all.add(each, keystrokes);
    if (isUnseen(each)) unseen.add(each, keystrokes);
  }
  const { mrr = 0, earlyMrr = 0, tes = 0 } = all.scores();
  return { mrr, earlyMrr, tes, unseenMrr: unseen.scores().mrr };
}

export async function rankingFor(typed: ReturnType<typeof typeAll>, start: Ranking): Promise<Ranking> {
  const trials: Trial[] = [];
  for await (const [{ query }, answers] of typed) {
    trials.push(...answers.map(({ rankingInput }) => ({ rankingInput, wanted: normalise(query) })));
  }
  return fitRanking(trials, start);
}
