import { LIMITS } from '../../core/limits.js';

/** JSON Schema for the shapes in core/wire.ts. They validate requests, serialise replies and make /openapi.json. */
type Schema = Record<string, unknown>;

export const string = (more: Schema = {}): Schema => ({ type: 'string', ...more });
export const integer = (more: Schema = {}): Schema => ({ type: 'integer', ...more });
export const array = (items: Schema, more: Schema = {}): Schema => ({ type: 'array', items, ...more });
export const size = (maximum: number, fallback: number): Schema => integer({ minimum: 1, maximum, default: fallback });

export function object(required: Record<string, Schema>, optional: Record<string, Schema> = {}): Schema {
  return { type: 'object', required: Object.keys(required), properties: { ...required, ...optional } };
}

export const COLLECTION = string({ pattern: '^[A-Za-z0-9][\\w.-]{0,127}$', examples: ['default'] });
export const COLLECTION_PARAMS = object({ collection: COLLECTION });
/** An empty one stands for none. */
export const OPTIONAL_ID = string({ maxLength: LIMITS.idBytes, pattern: '^[^\\u0000-\\u001f\\u007f-\\u009f]*$' });
export const DOCUMENT_ID = { ...OPTIONAL_ID, minLength: 1 };
export const QUERY = string({ minLength: 1, maxLength: LIMITS.queryLength, pattern: '\\S' });
export const MODE = string({ enum: ['guided', 'instant'] });
export const SPANS = array(array(integer(), { minItems: 2, maxItems: 2 }));
export const FAILURE = object({ code: string(), message: string() });

const ERROR = { ...object({ error: FAILURE }), description: 'The message names the cause and the remedy.' };

/** A route's replies: the given ones by status, and the error shape. */
export function replies(successes: Record<number, Schema>): Schema {
  return { ...successes, '4xx': ERROR, '5xx': ERROR };
}
