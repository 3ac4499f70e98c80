import { Type } from '@sinclair/typebox';
import type { Credential } from '../../access/credentials.js';
import { findMirror } from '../../access/mirrors.js';
import type { Engine } from '../../api/engine.js';
import { DocqacError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { RowName, TokenClaims } from '../../core/token.js';
import type { App } from './app.js';
import { replies } from './schemas.js';

function claimsOf(credential: Credential): { row: RowName; collection?: string } {
  const { row, collection } = credential.kind === 'token' ? credential.token : ({} as Partial<TokenClaims>);
  if (row) return { row, collection };
  throw new DocqacError('forbidden', 'This route needs a token with a "row" claim. Sign one.');
}

/** For a host, such as Kibana, that knows a row of an index but not which collection mirrors it. */
export function addRowRoute(app: App, { store }: Engine): void {
  app.post(
    '/v1/_row',
    {
      config: { access: 'read' },
      bodyLimit: LIMITS.recordBytes,
      // Check the token before reading a body that may be large.
      onRequest: async ({ credential }) => void claimsOf(credential),
      schema: {
        summary: "The collection and the document that mirror the token's row",
        body: Type.Object({
          source: Type.Unsafe({ type: 'object', description: "The row's _source, as the token's user may read it." }),
        }),
        response: replies({
          200: Type.Object({
            synced: Type.Boolean(),
            collection: Type.Optional(Type.String()),
            document: Type.Optional(Type.String()),
          }),
        }),
      },
    },
    ({ credential, body }) => {
      const { row, collection } = claimsOf(credential);
      return findMirror(store, row, body.source, collection);
    },
  );
}
