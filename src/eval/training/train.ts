import { join } from 'node:path';
import { checkCollectionName, type Document } from '../../core/document.js';
import type { Reporter } from '../../core/progress.js';
import { loadRanking, type Ranking } from '../../decoder/guided/ranking.js';
import type { Settings } from '../../infra/settings/settings.js';
import { openCheckpoint } from '../../model/checkpoint.js';
import { loadEmbedder } from '../../model/embedder.js';
import type { SharedQuery } from '../../query-log/shared-queries.js';
import type { CollectionReader } from '../../search/collection-reader.js';
import { ServedAdapters, trainedAdapterPath } from '../../search/inference/served-adapters.js';
import { writeSiteRanker } from '../../store/site-ranker.js';
import { normalise } from '../../text/normalise.js';
import { byDocument, type Case, comparable, labelOf } from '../dataset.js';
import { LocalDecoder } from '../local-decoder.js';
import { prefixesOf } from '../metrics.js';
import { shuffled } from '../random.js';
import { Scorecard } from '../scorecard.js';
import { installAdapter, trainAdapter } from './adapter-training.js';
import { fitRanking, type Trial } from './fit-ranking.js';
import { logExamples } from './log-examples.js';
import { caseOf, type LogParts, splitLog } from './log-parts.js';
import { findPython } from './python.js';
import { Random } from './random.js';
import { withScratch } from './scratch.js';
import { type RankerReport, trainRanker } from './train-ranker.js';
import { collectionLog, folderLog, type TrainingLog } from './training-log.js';

export interface TrainOptions {
  /** An eval folder, in place of the collection. */
  folder?: string;
  /** The collection that the adapter will serve. */
  collection: string;
  python?: string;
  out?: string;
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

export interface TrainReport {
  heldOut: LogParts['heldOut'];
  queries: Record<'adapter' | 'borrowed' | 'ranking' | 'test' | 'unseen', number>;
  before: Figures;
  after: Figures;
  /** Where the adapter was written; absent if it was no better. */
  adapter?: string;
  /** Absent unless a collection learns from its own log, and has enough documents to hold some out. */
  ranker?: RankerReport;
}

/** A small log is trained on repeatedly, up to this many queries in all and this many passes. */
const REPEAT = { upToQueries: 4000, mostPasses: 3 };

const RANKER_TEST_QUERIES = 3000;

type Answers = Awaited<ReturnType<LocalDecoder['suggest']>>[];

/** Types each query key by key. The logs are off: they hold the very queries that were held out. */
async function* typeAll(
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

async function figuresOf(typed: ReturnType<typeof typeAll>, isUnseen: (each: Case) => boolean): Promise<Figures> {
  const [all, unseen] = [new Scorecard(), new Scorecard()];
  for await (const [each, answers] of typed) {
    const keystrokes = answers.map(({ texts }) => ({ list: texts.map(comparable), ms: 0 }));
    all.add(each, keystrokes);
    if (isUnseen(each)) unseen.add(each, keystrokes);
  }
  const { mrr = 0, earlyMrr = 0, tes = 0 } = all.scores();
  return { mrr, earlyMrr, tes, unseenMrr: unseen.scores().mrr };
}

async function rankingFor(typed: ReturnType<typeof typeAll>): Promise<Ranking> {
  const trials: Trial[] = [];
  for await (const [{ query }, answers] of typed) {
    trials.push(...answers.map(({ rankingInput }) => ({ rankingInput, wanted: normalise(query) })));
  }
  return fitRanking(trials, loadRanking());
}

/** Always starts from the shipped adapter, so that an erased search is forgotten at the next run. */
async function fitAdapter(
  { engine, reader, log }: TrainingLog,
  python: string,
  seed: number,
  path: string,
): Promise<number> {
  const { settings, reporter } = engine;
  const base = await openCheckpoint({ ...settings, adapter: undefined }, reporter);
  const embedder = await loadEmbedder(settings, reporter);
  const { examples, borrowed } = await logExamples(log, reader, embedder);
  const passes = Math.max(1, Math.min(REPEAT.mostPasses, Math.floor(REPEAT.upToQueries / (log.length + borrowed))));
  const start = base.adapter?.path;
  const training = { base, embedder, python, reporter, start, random: new Random(String(seed)) };
  await trainAdapter(Array.from({ length: passes }, () => examples).flat(), training, path);
  return borrowed;
}

/** The ranker is cheap to test, so it is tested on both held-out parts. */
function rankerFor(
  reader: CollectionReader,
  learned: readonly SharedQuery[],
  { ranking, test }: LogParts,
  reporter: Reporter,
): ReturnType<typeof trainRanker> {
  const cases = learned.filter(({ document }) => document !== undefined).map(caseOf);
  const read = async (id: string): Promise<Document> => (await reader.open(id)).content();
  return trainRanker({ learned: cases, test: [...test, ...ranking].slice(0, RANKER_TEST_QUERIES), read }, reporter);
}

async function trainOn(
  { engine, reader, log }: TrainingLog,
  options: TrainOptions & { python: string; out: string; served?: string; scratch: string; ranks: boolean },
): Promise<TrainReport> {
  const { reporter } = engine;
  const parts = splitLog(log, options.seed);
  const learned = parts.adapter.toSorted((a, b) => b.count - a.count).slice(0, options.queries);
  const [forRanking, test] = [parts.ranking, parts.test].map((cases) =>
    shuffled(cases, options.seed, labelOf).slice(0, options.sample),
  );
  const seen = new Set([...learned, ...forRanking].map(({ query }) => comparable(query)));
  const isUnseen = ({ query }: Case): boolean => !seen.has(query);

  const served = await LocalDecoder.load(engine, reader.collection.name, { adapter: options.served });
  const before = await figuresOf(typeAll('Measuring before', test, { decoder: served, reporter }), isUnseen);
  const candidate = join(options.scratch, 'candidate.safetensors');
  const borrowed = await fitAdapter({ engine, reader, log: learned }, options.python, options.seed, candidate);
  const decoder = await LocalDecoder.load(engine, reader.collection.name, { adapter: candidate });
  const ranking = await rankingFor(typeAll('Fitting the ranking', forRanking, { decoder, reporter }));
  const after = await figuresOf(typeAll('Measuring after', test, { decoder, ranking, reporter }), isUnseen);

  const fitted = options.ranks && parts.heldOut === 'documents' && (await rankerFor(reader, learned, parts, reporter));

  // Nothing is written before this, so a run that fails changes nothing.
  if (fitted) await writeSiteRanker(reader.collection, fitted.ranker);
  const isBetter = after.mrr > before.mrr;
  if (isBetter)
    await installAdapter(candidate, options.out, { ranking: JSON.stringify(ranking), collection: options.collection });
  const queries = {
    adapter: learned.length,
    borrowed,
    ranking: forRanking.length,
    test: test.length,
    unseen: test.filter(isUnseen).length,
  };
  return {
    heldOut: parts.heldOut,
    queries,
    before,
    after,
    ...(isBetter && { adapter: options.out }),
    ...(fitted && { ranker: fitted.report }),
  };
}

/** Fits an adapter with its ranking, and the phrase ranker, to a log. Each is put in place only if it is better. */
export function train(options: TrainOptions, settings: Settings, reporter: Reporter): Promise<TrainReport> {
  return withScratch(async (scratch) => {
    const { folder, collection, out = trainedAdapterPath(settings, checkCollectionName(collection)) } = options;
    const inScratch = { ...settings, data: join(scratch, 'data'), redis: undefined, blobs: undefined };
    // All that can be refused quickly is refused before anything slow: the log, then the adapter, then Python.
    const openLog = await (folder === undefined
      ? collectionLog(collection, settings, reporter)
      : folderLog(folder, inScratch, reporter));
    const served = await new ServedAdapters(settings, reporter).pathFor(collection, async () => [collection]);
    await openCheckpoint({ ...settings, adapter: served }, reporter);
    const python = await findPython({ ...settings, python: options.python }, reporter);
    const source = await openLog();
    // A ranker is kept in the collection, so there is none where the log or the result belongs elsewhere.
    const ranks = folder === undefined && options.out === undefined;
    return trainOn(source, { ...options, python, out, served, scratch, ranks }).finally(() => source.engine.close());
  });
}
