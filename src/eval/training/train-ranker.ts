import { createHash } from 'node:crypto';
import type { Document } from '../../core/document.js';
import type { Reporter } from '../../core/progress.js';
import { instantCandidates } from '../../decoder/instant/candidates.js';
import { candidatesFor } from '../../decoder/list.js';
import { scorePhrases } from '../../ingest/phrases/rank-phrases.js';
import { shippedTopicTrees } from '../../ingest/phrases/ranker.js';
import { namingOf } from '../../ingest/stages/lexical-stage.js';
import type { SiteRanker } from '../../store/site-ranker.js';
import { tokenise } from '../../text/tokens.js';
import { byDocument, type Case, comparable } from '../dataset.js';
import { LIST_SIZE, prefixesOf } from '../metrics.js';
import { Scorecard } from '../scorecard.js';
import { textsOf, triesOf } from '../tries.js';
import { LeafRefit } from './refit-leaves.js';
import { topicExample } from './topic-examples.js';

export interface RankerFigures {
  mrr: number;
  earlyMrr: number;
}

export interface RankerReport {
  queries: Record<'learned' | 'test', number>;
  /** With the shipped ranker. One that was trained earlier may have seen the test's documents. */
  before: RankerFigures;
  after: RankerFigures;
  isKept: boolean;
}

interface RankerLog {
  /** The two share no document. */
  learned: readonly Case[];
  test: readonly Case[];
  read(id: string): Promise<Document>;
}

/** This bounds the memory of a fit. The documents with the most queries come first. */
const MOST_DOCUMENTS = 2000;

async function fit({ learned, read }: RankerLog, reporter: Reporter): Promise<SiteRanker> {
  const refit = new LeafRefit(shippedTopicTrees());
  const documents = [...byDocument(learned)].sort((a, b) => b[1].length - a[1].length).slice(0, MOST_DOCUMENTS);
  for (const [n, [id, cases]] of documents.entries()) {
    const document = await read(id);
    const tokens = tokenise(document.text);
    refit.add(topicExample(scorePhrases(tokens, namingOf(document, tokens)), cases));
    reporter.progress({ task: 'Fitting the ranker', unit: 'documents', done: n + 1, total: documents.length });
  }
  const trees = refit.fit();
  return { name: createHash('sha256').update(JSON.stringify(trees)).digest('hex').slice(0, 12), trees };
}

/** Types the test queries into instant mode as the lexical stage leaves it, with no log. */
async function measure({ test, read }: RankerLog, ranker?: SiteRanker): Promise<RankerFigures> {
  const scorecard = new Scorecard();
  const options = { limit: candidatesFor(LIST_SIZE), typos: true };
  for (const [id, cases] of byDocument(test)) {
    const tries = triesOf(await read(id), ranker);
    const listFor = (prefix: string): string[] =>
      textsOf(instantCandidates(prefix, tries, options), tries).map(comparable);
    for (const each of cases) {
      scorecard.add(
        each,
        prefixesOf(each.query).map((prefix) => ({ list: listFor(prefix), ms: 0 })),
      );
    }
  }
  const { mrr = 0, earlyMrr = 0 } = scorecard.scores();
  return { mrr, earlyMrr };
}

/** Fits the topic trees to a log. There is a ranker only if it beats the shipped one on documents that it has not seen. */
export async function trainRanker(
  log: RankerLog,
  reporter: Reporter,
): Promise<{ report: RankerReport; ranker?: SiteRanker }> {
  const ranker = await fit(log, reporter);
  const [before, after] = [await measure(log), await measure(log, ranker)];
  const isKept = after.mrr > before.mrr && after.earlyMrr >= before.earlyMrr;
  const queries = { learned: log.learned.length, test: log.test.length };
  return { report: { queries, before, after, isKept }, ...(isKept && { ranker }) };
}
