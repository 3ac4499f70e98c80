import { join } from 'node:path';
import { checkCollectionName, type Document } from '../../core/document.js';
import type { Reporter } from '../../core/progress.js';
import { loadRanking } from '../../decoder/guided/ranking.js';
import type { Settings } from '../../infra/settings/settings.js';
import { openCheckpoint } from '../../model/checkpoint.js';
import { loadEmbedder } from '../../model/embedder.js';
import type { SharedQuery } from '../../query-log/shared-queries.js';
import type { CollectionReader } from '../../search/collection-reader.js';
import { ServedAdapters, trainedAdapterPath } from '../../search/inference/served-adapters.js';
import { replaceQueryModels } from '../../store/query-models.js';
import { writeSiteRanker } from '../../store/site-ranker.js';
import { LocalDecoder } from '../local-decoder.js';
import { installAdapter, trainAdapter } from './adapter-training.js';
import { type Figures, figuresOf, rankingFor, type Sampling, sampleParts, typeAll } from './held-out.js';
import { logExamples } from './log-examples.js';
import { caseOf, type LogParts, splitLog } from './log-parts.js';
import { findPython } from './python.js';
import { Random } from './random.js';
import { withScratch } from './scratch.js';
import { type QueryModelReport, trainQueryModels } from './train-query-models.js';
import { type RankerReport, trainRanker } from './train-ranker.js';
import { collectionLog, folderLog, type TrainingLog } from './training-log.js';

export interface TrainOptions extends Sampling {
  /** An eval folder, in place of the collection. */
  folder?: string;
  /** The collection that the adapter will serve. */
  collection: string;
  python?: string;
  out?: string;
}

/** What was learned from the English searches. */
export interface EnglishReport {
  heldOut: LogParts['heldOut'];
  queries: Record<'adapter' | 'borrowed' | 'ranking' | 'test' | 'unseen', number>;
  before: Figures;
  after: Figures;
  /** Where the adapter was written; absent if it was no better. */
  adapter?: string;
  /** Absent unless a collection learns from its own log, and has enough documents to hold some out. */
  ranker?: RankerReport;
}

/** It has no English figures where there are too few such searches. */
export type TrainReport = (EnglishReport | { heldOut?: undefined }) & { queryModels: QueryModelReport[] };

/** A small log is trained on repeatedly, up to this many queries in all and this many passes. */
const REPEAT = { upToQueries: 4000, mostPasses: 3 };

const RANKER_TEST_QUERIES = 3000;

/** Always starts from the shipped adapter, so that an erased search is forgotten at the next run. */
async function fitAdapter(
  { engine, reader, log }: Omit<TrainingLog, 'otherLanguages'>,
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

async function trainEnglish(
  { engine, reader, log }: TrainingLog,
  options: TrainOptions & { python: string; out: string; served?: string; scratch: string; isInPlace: boolean },
): Promise<EnglishReport> {
  const { reporter } = engine;
  const parts = splitLog(log, options.seed);
  const { learned, forRanking, test, isUnseen } = sampleParts(parts, options);

  const served = await LocalDecoder.load(engine, reader.collection.name, { adapter: options.served });
  const before = await figuresOf(typeAll('Measuring before', test, { decoder: served, reporter }), isUnseen);
  const candidate = join(options.scratch, 'candidate.safetensors');
  const borrowed = await fitAdapter({ engine, reader, log: learned }, options.python, options.seed, candidate);
  const decoder = await LocalDecoder.load(engine, reader.collection.name, { adapter: candidate });
  const ranking = await rankingFor(typeAll('Fitting the ranking', forRanking, { decoder, reporter }), loadRanking());
  const after = await figuresOf(typeAll('Measuring after', test, { decoder, ranking, reporter }), isUnseen);

  const fitted =
    options.isInPlace && parts.heldOut === 'documents' && (await rankerFor(reader, learned, parts, reporter));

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

/**
 * Fits an adapter and the phrase ranker to a log's English searches, and a query model to those in each other language.
 * Each is put in place only if it is better.
 */
export function train(options: TrainOptions, settings: Settings, reporter: Reporter): Promise<TrainReport> {
  return withScratch(async (scratch) => {
    const { folder, collection, out = trainedAdapterPath(settings, checkCollectionName(collection)) } = options;
    const inScratch = { ...settings, data: join(scratch, 'data'), redis: undefined, blobs: undefined };
    // The ranker and the query models are kept in the collection, so there are none where the log or the result belongs
    // elsewhere.
    const isInPlace = folder === undefined && options.out === undefined;
    // All that can be refused quickly is refused before anything slow: the log, then the adapter, then Python.
    const { openLog, hasEnglish } = await (folder === undefined
      ? collectionLog(collection, settings, reporter, isInPlace)
      : folderLog(folder, inScratch, reporter));
    const served = await new ServedAdapters(settings, reporter).pathFor(collection, async () => [collection]);
    if (hasEnglish) await openCheckpoint({ ...settings, adapter: served }, reporter);
    const python = await findPython({ ...settings, python: options.python }, reporter);
    const source = await openLog();
    try {
      const { models, reports } = await trainQueryModels(source, { ...options, python });
      const english =
        source.log.length > 0 && (await trainEnglish(source, { ...options, python, out, served, scratch, isInPlace }));
      if (isInPlace) await replaceQueryModels(source.reader.collection, models);
      return english ? { ...english, queryModels: reports } : { queryModels: reports };
    } finally {
      await source.engine.close();
    }
  });
}
