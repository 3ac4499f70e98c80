import { label, svgOf } from '../src/eval/svg.js';
import { type Comparison, describeSpeedUp, speedUpOf } from './comparison.js';

const WIDTH = 860;
const ROW = 28;
const TOP = 44;
/** Where docqac is as fast as its peer, and how far a doubling moves a bar. */
const PARITY_X = 540;
const PIXELS_PER_DOUBLING = 38;
const COLOURS = { met: '#0072b2', missed: '#e69f00' };

const xOf = (times: number): number => Math.round(PARITY_X + PIXELS_PER_DOUBLING * Math.log2(times));

/** A bar for each comparison on a logarithmic scale, with a mark at its target. */
export function comparisonChartOf(comparisons: readonly Comparison[]): string {
  const bottom = TOP + ROW * comparisons.length;
  const rows = comparisons.flatMap((each, n) => {
    const [y, times] = [TOP + ROW * n, speedUpOf(each)];
    const colour = times >= each.target ? COLOURS.met : COLOURS.missed;
    return [
      label(12, y + 15, each.what, 'start'),
      `<path d="M${PARITY_X} ${y + 10}H${xOf(times)}" stroke="${colour}" stroke-width="16"/>`,
      `<path d="M${xOf(each.target)} ${y - 1}v22" stroke="#222" stroke-width="2"/>`,
      label(WIDTH - 12, y + 15, describeSpeedUp(times), 'end'),
    ];
  });
  return svgOf(WIDTH, bottom + 8, [
    label(12, 22, 'docqac against each peer, on a logarithmic scale. A black mark is the target.', 'start'),
    ...rows,
    `<path d="M${PARITY_X} ${TOP - 6}V${bottom}" stroke="#999"/>`,
  ]);
}
