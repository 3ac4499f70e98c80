// The schemas of a collection's rules. As with wire.ts, use `import type` outside the server.

import { type Static, Type } from '@sinclair/typebox';

export interface SuggestionPin {
  prefix: string;
  suggestion: string;
  /** Without one, the pin holds for collection-wide suggestions. */
  document?: string;
}

export interface DocumentPin {
  query: string;
  document: string;
}

export type Pin = SuggestionPin | DocumentPin;

const text = Type.Optional(Type.String());
const Pin = Type.Unsafe<Pin>(
  Type.Object(
    { prefix: text, suggestion: text, query: text, document: text },
    { description: 'Either {prefix, suggestion, document?} or {query, document}.' },
  ),
);

export const Rules = Type.Object({
  synonyms: Type.Array(Type.String(), {
    description: 'Lines of a Solr synonym file: "a, b" holds both ways, and "a => b" one way.',
  }),
  pins: Type.Array(Pin),
});
export type Rules = Static<typeof Rules>;

export const SomeRules = Type.Partial(Rules);
export type SomeRules = Static<typeof SomeRules>;

/** One atomic step, which leaves every other rule as it stands. Removals come first. */
export const RulesChange = Type.Object({ add: Type.Optional(SomeRules), remove: Type.Optional(SomeRules) });
export type RulesChange = Static<typeof RulesChange>;
