import { Type } from '@sinclair/typebox';
import type { Credential } from '../../access/credentials.js';
import { findMirror } from '../../access/mirrors.js';
import type { Engine } from '../../api/engine.js';
import { DocqacError } from '../../core/errors.js';
import { LIMITS } from '../../core/limits.js';
import type { RowName, RowRequest, TokenClaims } from '../../core/token.js';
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
          rows: Type.Optional(
            Type.Array(
              Type.Object({
                index: Type.String(),
                id: Type.String(),
                routing: Type.Optional(Type.String()),
                source: Type.Unsafe({ type: 'object' }),
              }),
              { description: 'The rows that the "check" of an earlier reply named, as the user may read them.' },
            ),
          ),
        }),
        response: replies({
          200: Type.Object({
            synced: Type.Boolean(),
            collection: Type.Optional(Type.String()),
            document: Type.Optional(Type.String()),
            digest: Type.Optional(
              Type.String({ description: 'Of a joined document, for the claim of the same name.' }),
            ),
            check: Type.Optional(
              Type.Object(
                { ids: Type.Array(Type.String()), fields: Type.Array(Type.String()) },
                {
                  description:
                    'Other rows of the index that were joined with this one. Read them as the user, and ask again.',
                },
              ),
            ),
          }),
        }),
      },
    },
    ({ credential, body }) => {
      const { row, collection } = claimsOf(credential);
      return findMirror(store, row, body as RowRequest, collection);
    },
  );
}
