import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import { getJson, setJson } from '../../core/json-values.js';
import type { CollectionStore } from '../../core/store.js';
import type { InputFailure } from '../ingest-run.js';

export const REFUSED_INPUTS = 'refused-inputs';
const MOST_KEPT = 1000;

export async function refusedInputs({ values }: CollectionStore): Promise<InputFailure[]> {
  return (await getJson<InputFailure[]>(values, REFUSED_INPUTS)) ?? [];
}

/**
 * A bad line or a conflict never becomes a document, so it has no entry to hold its failure. It is kept here for
 * `status`, until its path is ingested again.
 */
export async function keepRefusedInputs(
  collection: CollectionStore,
  roots: readonly string[],
  failures: readonly InputFailure[],
): Promise<void> {
  const earlier = await refusedInputs(collection);
  const isOfThisRun = (path: string): boolean => roots.some((root) => join(path, sep).startsWith(join(root, sep)));
  const kept = [
    ...failures.filter(({ path }) => path && existsSync(path)),
    ...earlier.filter(({ path = '' }) => !isOfThisRun(path)),
  ];
  if (kept.length + earlier.length > 0) await setJson(collection.values, REFUSED_INPUTS, kept.slice(0, MOST_KEPT));
}
