import type { GuidedAnswer, GuidedRequest } from '../../decoder/guided/guided-decoder.js';
import { createRanking } from '../../decoder/guided/ranking.js';
import type { SharedQuery } from '../../query-log/shared-queries.js';
import type { CollectionReader } from '../../search/collection-reader.js';
import { QueryModel } from '../../search/query-model.js';
import type { StoredQueryModel } from '../../store/query-models.js';
import { normalise } from '../../text/normalise.js';
import { LocalDecoder } from '../local-decoder.js';
import { type Figures, figuresOf, rankingFor, type Sampling, sampleParts, typeAll } from './held-out.js';
import { weightOfCount } from './log-examples.js';
import { type LogParts, splitLog } from './log-parts.js';
import { type LstmRecipe, type LstmTools, trainLstm } from './lstm-training.js';
import { Random } from './random.js';
import type { TrainingLog } from './training-log.js';

export interface QueryModelReport {
  language: string;
  heldOut: LogParts['heldOut'];
  queries: Record<'learned' | 'ranking' | 'test' | 'unseen', number>;
  /** With no model. */
  before: Figures;
  after: Figures;
  isKept: boolean;
}

const RECIPE: LstmRecipe = { vocabulary: 'bpe', subwords: 512, hidden: 128, dropout: 0.2, batch: 32 };
const EPOCHS = 10;
/** An epoch draws some phrases from the best of the most searched documents. */
const PHRASES = { drawn: 2000, mostInAll: 50_000, mostOfOne: 6000, documents: 200 };
/** A keystroke with the model takes longer, so it must multiply the mean reciprocal rank by more than this. */
const LEAST_GAIN = 1.02;

const NO_MODEL = {
  complete: async ({ candidates }: GuidedRequest): Promise<GuidedAnswer> => ({
    candidates: [...candidates],
    steps: 0,
    rankingInput: [],
  }),
};

type Weighted = { key: string; weight: number };

/** The weights are flattened, so that rare words are learned. */
async function phrasesFor(log: readonly SharedQuery[], reader: CollectionReader): Promise<Weighted[]> {
  const commonestFirst = log.toSorted((a, b) => b.count - a.count);
  const ids = [...new Set(commonestFirst.flatMap(({ document }) => document ?? []))].slice(0, PHRASES.documents);
  const each = Math.min(PHRASES.mostOfOne, Math.ceil(PHRASES.mostInAll / ids.length));
  const phrases: Weighted[] = [];
  for (const document of await reader.openAll(ids)) {
    const { content } = await document.phrases();
    for (const { key, weight } of content.top('', each))
      phrases.push({ key, weight: Math.sqrt(weight / content.totalWeight) });
  }
  return phrases;
}

/** Draws by weight, without replacement (Efraimidis and Spirakis, 2006). */
function draw(items: readonly Weighted[], count: number, random: Random): string[] {
  return items
    .map(({ key, weight }) => ({ key, order: -Math.log(1 - random.next()) / weight }))
    .sort((a, b) => a.order - b.order)
    .slice(0, count)
    .map(({ key }) => key);
}

/** Each epoch has every query, a common one several times, and its own draw of the phrases. */
function epochsOf(learned: readonly SharedQuery[], phrases: readonly Weighted[], random: Random): string[][] {
  const queries = learned.flatMap(({ query, count }) =>
    new Array<string>(Math.max(1, Math.floor(weightOfCount(count) / 2))).fill(normalise(query)),
  );
  return Array.from({ length: EPOCHS }, () => [...queries, ...draw(phrases, PHRASES.drawn, random)]);
}

async function trainQueryModel(
  log: readonly SharedQuery[],
  reader: CollectionReader,
  sampling: Sampling,
  tools: LstmTools,
): Promise<{ model: StoredQueryModel; report: Omit<QueryModelReport, 'language'> }> {
  const { reporter, random } = tools;
  const parts = splitLog(log, sampling.seed);
  const { learned, forRanking, test, isUnseen } = sampleParts(parts, sampling);
  // Held-out documents lend their phrases too: a document's text is at hand before anyone searches it.
  const lstm = await trainLstm(epochsOf(learned, await phrasesFor(log, reader), random), RECIPE, tools);

  const instant = new LocalDecoder(reader, NO_MODEL);
  const before = await figuresOf(typeAll('Measuring before', test, { decoder: instant, reporter }), isUnseen);
  // The shipped ranking is the transformer's, so the fit starts from the tries' own order.
  const start = createRanking(() => 0);
  const decoder = new LocalDecoder(reader, await QueryModel.open({ lstm, ranking: JSON.stringify(start) }));
  const ranking = await rankingFor(typeAll('Fitting the ranking', forRanking, { decoder, reporter }), start);
  const after = await figuresOf(typeAll('Measuring after', test, { decoder, ranking, reporter }), isUnseen);

  const unseen = test.filter(isUnseen).length;
  const queries = { learned: learned.length, ranking: forRanking.length, test: test.length, unseen };
  return {
    model: { lstm, ranking: JSON.stringify(ranking) },
    report: { heldOut: parts.heldOut, queries, before, after, isKept: after.mrr > LEAST_GAIN * before.mrr },
  };
}

/** Trains a model from nothing for each language but English, and returns those that win on held-out searches. */
export async function trainQueryModels(
  { engine: { reporter }, reader, otherLanguages }: TrainingLog,
  options: Sampling & { python: string },
): Promise<{ models: Map<string, StoredQueryModel>; reports: QueryModelReport[] }> {
  const models = new Map<string, StoredQueryModel>();
  const reports: QueryModelReport[] = [];
  for (const [language, log] of otherLanguages) {
    const tools = { python: options.python, random: new Random(String(options.seed)), reporter };
    const { model, report } = await trainQueryModel(log, reader, options, tools);
    if (report.isKept) models.set(language, model);
    reports.push({ language, ...report });
  }
  return { models, reports };
}
