import type { Plan } from './plan.js';

/** How long rows must stay away from an index whose UUID is hidden, with none coming back, to count as deleted. */
export const DOUBT_MS = 15 * 60_000;

/** What a round does about the documents whose rows are gone. A delete takes the document's logged searches with it. */
export interface Deletes {
  now: string[];
  /** The documents whose return the next rounds look out for. */
  missing: string[];
  /** When those may be deleted, since the epoch. */
  dueMs?: number;
  /** The next round must scan even if the index stays as it is. */
  needsScan?: boolean;
}

/** `dueMs` is what the round before decided. */
export type DeletePolicy = (plan: Plan, dueMs: number | undefined, nowMs: number) => Deletes;

export const isNewAndEmpty = (plan: Plan): boolean => plan.gone.length > 0 && plan.isIndexReplaced && plan.rows === 0;

export const deleteAll = (plan: Plan): Deletes => ({ now: plan.gone, missing: [] });

export const deleteNone = (plan: Plan): Deletes => ({ now: [], missing: [...plan.doubtful] });

/** A watch waits while a recreated index is being filled. Where a UUID is hidden, only time tells that from deletes. */
export const deletesOfWatch: DeletePolicy = (plan, dueMs, nowMs) => {
  if (isNewAndEmpty(plan)) return deleteNone(plan);
  const isHeld = plan.isIndexReplaced && plan.isRefilling;
  const certain = plan.gone.filter((id) => !plan.doubtful.has(id));
  const waiting =
    plan.isRefilling || dueMs === undefined ? [] : [...plan.missing].filter((id) => plan.doubtful.has(id));
  const deletes = { now: isHeld ? [] : certain, needsScan: isHeld && certain.length > 0 };
  // Rows that went missing later wait for a turn of their own, so that steady deletes do not put off the earlier ones.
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
