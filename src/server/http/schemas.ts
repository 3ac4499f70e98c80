import { Type } from '@sinclair/typebox';
import { LIMITS } from '../../core/limits.js';
import { ErrorResponse } from '../../core/wire.js';

export const size = (maximum: number, fallback: number) =>
  Type.Optional(Type.Integer({ minimum: 1, maximum, default: fallback }));
export const flag = (description: string) => Type.Optional(Type.Boolean({ default: false, description }));

export const COLLECTION = Type.String({ pattern: '^[A-Za-z0-9][\\w.-]{0,127}$', examples: ['default'] });
export const COLLECTION_PARAMS = Type.Object({ collection: COLLECTION });
/** An empty id means that no document is named. */
export const OPTIONAL_ID = Type.String({ maxLength: LIMITS.idBytes, pattern: '^[^\\u0000-\\u001f\\u007f-\\u009f]*$' });
export const DOCUMENT_ID = Type.String({ ...OPTIONAL_ID, minLength: 1 });
export const QUERY = Type.String({ minLength: 1, maxLength: LIMITS.queryLength, pattern: '\\S' });

export const FILTER = Type.Optional(
  Type.Array(Type.String(), {
    description:
      'FIELD:VALUE or FIELD:LOW..HIGH. Values of one field are alternatives; different fields must all hold.',
  }),
);

/** A route's replies: the given ones by status, and the error shape. Handlers throw errors, so the type omits them. */
export function replies<Successes extends object>(successes: Successes): Successes {
  return { ...successes, '4xx': ErrorResponse, '5xx': ErrorResponse };
}
