import type { SharedQuery } from '../../query-log/shared-queries.js';
import { type Case, comparable } from '../dataset.js';
import { shuffled } from '../random.js';
import { weightOfCount } from './log-examples.js';

/** With fewer documents than this, queries are held out instead. */
const FEWEST_DOCUMENTS = 8;
const SHARES = { test: 0.2, ranking: 0.15 };

/** Three parts that share no document, or else no query. The ranking must be fitted on what the adapter has not seen. */
export interface LogParts {
  heldOut: 'documents' | 'queries';
  adapter: SharedQuery[];
  ranking: Case[];
  test: Case[];
}

/** Fills each held-out part with whole groups, skipping any group that would take it to twice its share. */
function holdOut(groups: SharedQuery[][], total: number): Record<keyof typeof SHARES, SharedQuery[]> {
  const parts = { test: [] as SharedQuery[], ranking: [] as SharedQuery[] };
  for (const group of groups) {
    const name = (['test', 'ranking'] as const).find((part) => {
      const wanted = SHARES[part] * total;
      return parts[part].length < wanted && parts[part].length + group.length <= 2 * wanted;
    });
    if (name) parts[name].push(...group);
  }
  return parts;
}

function groupsOf(log: readonly SharedQuery[], labelOf: (each: SharedQuery) => string, seed: number): SharedQuery[][] {
  const groups = new Map<string, SharedQuery[]>();
  for (const each of log) {
    if (!groups.has(labelOf(each))) groups.set(labelOf(each), []);
    groups.get(labelOf(each))?.push(each);
  }
  return shuffled([...groups], seed, ([label]) => label).map(([, group]) => group);
}

export const caseOf = ({ document = '', query, count }: SharedQuery): Case => ({
  document,
  query: comparable(query),
  weight: weightOfCount(count),
});

export function splitLog(log: readonly SharedQuery[], seed: number): LogParts {
  const named = log.filter(({ document }) => document !== undefined);
  const byDocument = groupsOf(named, ({ document = '' }) => document, seed);
  const ofDocuments = holdOut(byDocument, named.length);
  const isFair =
    byDocument.length >= FEWEST_DOCUMENTS &&
    Object.values(ofDocuments).every((part) => part.length >= named.length / 10);
  const { test, ranking } = isFair
    ? ofDocuments
    : holdOut(
        groupsOf(named, ({ query }) => comparable(query), seed),
        named.length,
      );

  const held = new Set([...test, ...ranking]);
  // A search may be logged both with its document and without.
  const heldTexts = new Set([...held].map(({ query }) => comparable(query)));
  return {
    heldOut: isFair ? 'documents' : 'queries',
    adapter: log.filter((each) =>
      each.document === undefined ? !heldTexts.has(comparable(each.query)) : !held.has(each),
    ),
    ranking: ranking.map(caseOf),
    test: test.map(caseOf),
  };
}
