import type { Omission } from '../../core/document.js';
import { LIMITS } from '../../core/limits.js';

/** Names a run of pages as one part, and keeps the list within its limits, since every manifest carries it. */
export function summarise(omissions: Omission[]): Omission[] {
  const merged: Omission[] = [];
  for (const { part, reason } of omissions) {
    const last = merged.at(-1);
    const [, prefix, first, end = first] = /^(.*)\bpages? (\d+)(?: to (\d+))?$/.exec(last?.part ?? '') ?? [];
    const next = Number(end) + 1;
    if (last?.reason === reason && part === `${prefix}page ${next}`) last.part = `${prefix}pages ${first} to ${next}`;
    else merged.push({ part, reason });
  }
  if (merged.length > LIMITS.omissions) {
    const rest = merged.splice(LIMITS.omissions - 1);
    merged.push({
      part: `${rest.length} more parts`,
      reason: [...new Set(rest.map(({ reason }) => reason))].join(' '),
    });
  }
  const cut = (text: string): string => text.replace(/\p{Cc}/gu, ' ').slice(0, LIMITS.omissionLength);
  return merged.map(({ part, reason }) => ({ part: cut(part), reason: cut(reason) }));
}
