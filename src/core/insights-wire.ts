// The schemas of a collection's insights. As with wire.ts, use `import type` outside the server.

import { type Static, Type } from '@sinclair/typebox';

export interface InsightsRequest {
  /** An ISO date, in UTC. By default the period has 30 days. */
  from?: string;
  /** The period's last day; by default, today. */
  to?: string;
  /** The length of each list of queries. */
  size?: number;
}

const count = (description: string) => Type.Integer({ description });

const SearchCounts = Type.Object({
  searches: Type.Integer(),
  users: count('Different users.'),
  noResults: count('Searches that found nothing.'),
  taken: count('Searches for a suggestion.'),
});
export type SearchCounts = Static<typeof SearchCounts>;

const QueryCounts = Type.Object({
  query: Type.String(),
  ...SearchCounts.properties,
  document: Type.Optional(Type.String({ description: 'Where it was made most, if three users made it there.' })),
});
export type QueryCounts = Static<typeof QueryCounts>;

export const Insights = Type.Object({
  from: Type.String(),
  to: Type.String(),
  ...SearchCounts.properties,
  reported: count('Searches whose client said whether a suggestion was taken.'),
  takenRate: Type.Optional(Type.Number({ description: '`taken` as a share of `reported`; absent where that is 0.' })),
  ranks: Type.Array(Type.Object({ rank: count('1 is the first row.'), taken: Type.Integer() })),
  keystrokesSaved: count('Characters that suggestions spared their readers.'),
  days: Type.Array(Type.Object({ day: Type.String(), ...SearchCounts.properties })),
  topQueries: Type.Array(QueryCounts),
  noResultQueries: Type.Array(QueryCounts),
  heldBack: count('Queries that fewer than three users made in the period. They are counted, and not listed.'),
});
export type Insights = Static<typeof Insights>;
