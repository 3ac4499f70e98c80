import { figure, printTable } from './harness.js';

/** One figure of docqac's beside a peer's from the same run. */
export interface Comparison {
  what: string;
  peerName: string;
  own: number;
  peer: number;
  /** A time, or a rate, which ends in `/s`. */
  unit: string;
  /** How many times faster than the peer docqac should be. Below 1, it may be that much slower. */
  target: number;
}

export function speedUpOf({ own, peer, unit }: Comparison): number {
  return unit.endsWith('/s') ? own / peer : peer / own;
}

export function describeSpeedUp(times: number): string {
  const rounded = Number((times >= 1 ? times : 1 / times).toPrecision(2));
  return times >= 1 ? `${rounded}× faster` : `${rounded}× slower`;
}

/** Prints them, or hands them to targets.ts if that started this benchmark. */
export function reportComparisons(comparisons: readonly Comparison[]): void {
  if (process.send) return void process.send(comparisons);
  printTable(
    ['what', 'docqac', 'peer', "peer's", 'ratio', 'target', 'met'],
    comparisons.map((each) => [
      each.what,
      `${figure(each.own)} ${each.unit}`,
      each.peerName,
      `${figure(each.peer)} ${each.unit}`,
      describeSpeedUp(speedUpOf(each)),
      `${each.target < 1 ? 'at most ' : ''}${describeSpeedUp(each.target)}`,
      speedUpOf(each) >= each.target ? 'yes' : '**no**',
    ]),
  );
}
