import type { Plan } from './plan.js';

/** How long rows must be missing from an index with a hidden UUID, with none returning, before they are deleted. */
export const DOUBT_MS = 15 * 60_000;

/** What a pass does about the documents whose rows are gone. A delete takes the document's logged searches with it. */
export interface Deletes {
  now: string[];
  /** Documents that are kept for now, in case their rows return. */
  missing: string[];
  /** When the missing documents may be deleted, in milliseconds since the epoch. */
  dueMs?: number;
  /** The next pass must scan even if the index stays as it is. */
  needsScan?: boolean;
}

/** `dueMs` is what the pass before decided. */
export type DeletePolicy = (plan: Plan, dueMs: number | undefined, nowMs: number) => Deletes;

export const isNewAndEmpty = (plan: Plan): boolean => plan.gone.length > 0 && plan.isIndexReplaced && plan.rows === 0;

export const deleteAll = (plan: Plan): Deletes => ({ now: plan.gone, missing: [] });

export const deleteNone = (plan: Plan): Deletes => ({ now: [], missing: [...plan.doubtful] });

/** Delays deletes while a recreated index refills. If its UUID is hidden, only waiting tells that from real deletes. */
export const deletesOfWatch: DeletePolicy = (plan, dueMs, nowMs) => {
  if (isNewAndEmpty(plan)) return deleteNone(plan);
  const isHeld = plan.isIndexReplaced && plan.isRefilling;
  const certain = plan.gone.filter((id) => !plan.doubtful.has(id));
  const waiting =
    plan.isRefilling || dueMs === undefined ? [] : [...plan.missing].filter((id) => plan.doubtful.has(id));
  const deletes = { now: isHeld ? [] : certain, needsScan: isHeld && certain.length > 0 };
  // Rows that went missing later get the next due time, so that a stream of deletes cannot delay the earlier ones.
  if (dueMs !== undefined && nowMs < dueMs && waiting.length > 0) return { ...deletes, missing: waiting, dueMs };
  const overdue = new Set(waiting);
  const missing = [...plan.doubtful].filter((id) => !overdue.has(id));
  return {
    ...deletes,
    now: deletes.now.concat(waiting),
    missing,
    dueMs: missing.length > 0 ? nowMs + DOUBT_MS : undefined,
  };
};
