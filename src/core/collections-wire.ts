// The schemas of the list of collections. As with wire.ts, use `import type` outside the server.

import { type Static, Type } from '@sinclair/typebox';

const count = Type.Integer();

export const CollectionSummary = Type.Object({
  name: Type.String(),
  documents: Type.Object({ queued: count, suggestible: count, ready: count, failed: count }),
  index: Type.Optional(Type.String({ description: 'The index that it mirrors.' })),
  isProtected: Type.Boolean(),
});
export type CollectionSummary = Static<typeof CollectionSummary>;

export const DropResponse = Type.Object({ name: Type.String(), dropped: Type.Boolean(), documents: count });
export type DropResponse = Static<typeof DropResponse>;
