import type { Document } from '../core/document.js';
import type { Reporter } from '../core/progress.js';
import type { Settings } from '../infra/settings/settings.js';
import { loadEmbedder } from '../model/embedder.js';
import { Bench } from './bench.js';
import { byDocument, type Case, comparable, flattened, labelOf, merged, readDataset, readLog } from './dataset.js';
import { InventionJudge } from './invented.js';
import { LIST_SIZE, prefixesOf } from './metrics.js';
import { shuffled } from './random.js';
import { type Keystroke, Scorecard, type Scores } from './scorecard.js';
import { SimilarityJudge } from './similarity.js';
import { type History, historyByDay, simulateHistory, splitsOf } from './splits.js';
import { sum } from './statistics.js';
import type { Suggest, System } from './system.js';
import { chooseSystems } from './systems.js';

export interface EvalOptions {
  systems?: string[];
  /** The most queries to type, in each split. */
  sample?: number;
  seed: number;
  /** A file of past searches, `simulated` or `by-day`. */
  log?: string;
  flatten?: boolean;
  skipSbmrr?: boolean;
  /** Whether the ingested documents stay in the store that the settings name. */
  keep: boolean;
}

export interface SplitReport {
  /** `all`, or with a log `SS`, `SU`, `US` or `UU`. */
  name: string;
  queries: number;
  prefixes: number;
  systems: ({ name: string } & Scores)[];
}

export interface EvalReport {
  documents: number;
  log?: { kind: 'simulated' | 'real'; searches: number };
  splits: SplitReport[];
}

/** Types every query of a folder key by key into each system, and scores the lists. */
export async function evaluate(
  folder: string,
  options: EvalOptions,
  settings: Settings,
  reporter: Reporter,
): Promise<EvalReport> {
  const systems = chooseSystems(options.systems, options.log !== undefined);
  const dataset = await readDataset(folder);
  const history = await historyOf(dataset.cases, options);
  const splits = [...(history ? splitsOf(history) : [['all', merged(dataset.cases)] as const])].map(([name, all]) => {
    const cases = shuffled(all, options.seed, labelOf).slice(0, options.sample);
    const report: SplitReport = { name, queries: cases.length, prefixes: prefixCount(cases), systems: [] };
    return { cases, report };
  });
  const judge = options.skipSbmrr ? undefined : new SimilarityJudge(await loadEmbedder(settings, reporter));
  const documents = options.flatten ? dataset.documents.map(flattened) : dataset.documents;
  const bench = new Bench({ documents, log: history?.log ?? [], settings, keep: options.keep, reporter });
  try {
    for (const system of systems) await runSystem(system, bench, splits, judge);
  } finally {
    await bench.close();
  }
  const log: EvalReport['log'] = history && {
    kind: options.log === 'simulated' ? 'simulated' : 'real',
    searches: sum(history.log.map(({ count = 1 }) => count)),
  };
  return { documents: documents.length, log, splits: splits.map(({ report }) => report) };
}

const prefixCount = (cases: readonly Case[]): number => sum(cases.map(({ query }) => [...query].length - 1));

async function historyOf(cases: Case[], { log, seed }: EvalOptions): Promise<History | undefined> {
  if (log === undefined) return undefined;
  if (log === 'simulated') return simulateHistory(cases, seed);
  return log === 'by-day' ? historyByDay(cases) : { log: await readLog(log), cases };
}

async function runSystem(
  system: System,
  bench: Bench,
  splits: readonly { cases: Case[]; report: SplitReport }[],
  judge?: SimilarityJudge,
): Promise<void> {
  const total = sum(splits.map(({ report }) => report.prefixes));
  const documents = new Map(bench.documents.map((document) => [document.id, document]));
  const suggester = await system.start(bench);
  try {
    let done = 0;
    for (const { cases, report } of splits.filter((split) => split.report.prefixes > 0)) {
      const scorecard = new Scorecard();
      for (const [document, own] of byDocument(cases)) {
        const suggest = await suggester.openDocument(document);
        const inventions = new InventionJudge(documents.get(document) as Document);
        for (const each of own) {
          const keystrokes = await typeOut(each.query, suggest, inventions, judge);
          scorecard.add(each, keystrokes);
          done += keystrokes.length;
          bench.reporter.progress({ task: `Typing into ${system.name}`, unit: 'prefixes', done, total });
        }
      }
      report.systems.push({ name: system.name, ...scorecard.scores() });
    }
  } finally {
    await suggester.close?.();
  }
}

async function typeOut(
  query: string,
  suggest: Suggest,
  inventions: InventionJudge,
  judge?: SimilarityJudge,
): Promise<Keystroke[]> {
  const keystrokes: Keystroke[] = [];
  for (const prefix of prefixesOf(query)) {
    const startMs = performance.now();
    const texts = await suggest(prefix);
    const ms = performance.now() - startMs;
    keystrokes.push({ ms, list: texts.slice(0, LIST_SIZE).map(comparable), invented: inventions.judge(prefix, texts) });
  }
  // Similarity is judged afterwards, so that embedding does not evict CPU caches between timed keystrokes.
  for (const keystroke of keystrokes) keystroke.similarRank = await judge?.reciprocalRank(query, keystroke.list);
  return keystrokes;
}
