import type { SetChange } from '../../infra/backend.js';
import type { Bundle } from './bundles.js';

/**
 * Each partition lists the bundles that may be stored although no record names them, in two ordered sets:
 *
 *     (a writer starts) ─→ leased ─→ named by the record ─→ unused ─→ (deleted)
 *                            └──────── given up, or revoked ───↑
 *
 * Every arrow is one commit, and a record can name a bundle only in the commit that ends its lease. So a bundle that
 * has no lease, and that its document's record does not name, will never be named. No clock is trusted for that.
 */
export const LEASED = 'leased-bundles';
export const UNUSED = 'unused-bundles';

export interface LedgerEntry extends Pick<Bundle, 'location' | 'name'> {
  sinceMs: number;
  id: string;
}

const TIME_DIGITS = 14;

/** Members sort by age. */
export function memberOf(id: string, { location, name }: Omit<Bundle, 'blobs'>): string {
  return [String(Date.now()).padStart(TIME_DIGITS, '0'), location, name, id].join(' ');
}

export function entryOf(member: string): LedgerEntry {
  const [since, location, name, ...id] = member.split(' ');
  return { sinceMs: Number(since), location, name, id: id.join(' ') };
}

/** Ends leases. One that a record has just taken up is harmless here, since the collector asks the record. */
export const revoking = (leases: readonly string[]): SetChange[] => [
  { name: LEASED, remove: leases },
  { name: UNUSED, add: leases },
];
