import type { Values } from './store.js';

const encoder = new TextEncoder();
const decoder = new TextDecoder();

function parse<Value>(bytes: Uint8Array | undefined): Value | undefined {
  return bytes && JSON.parse(decoder.decode(bytes));
}

export async function getJson<Value>(values: Values, key: string): Promise<Value | undefined> {
  return parse(await values.get(key));
}

export function setJson(values: Values, key: string, value: unknown): Promise<void> {
  return values.set(key, encoder.encode(JSON.stringify(value)));
}

/** Applies `change` to the stored value, again if another process wrote meanwhile, and returns what now stands. */
export async function updateJson<Value>(
  values: Values,
  key: string,
  change: (current: Value | undefined) => Value,
): Promise<Value> {
  for (;;) {
    const current = await values.get(key);
    const next = change(parse(current));
    if (await values.replace(key, current, encoder.encode(JSON.stringify(next)))) return next;
  }
}
