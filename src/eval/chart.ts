import type { SplitReport } from './evaluate.js';
import { label, svgOf } from './svg.js';

const PLOT = { left: 56, top: 40, width: 440, height: 260 };
const PANEL = { width: 640, height: 350 };
/** Okabe and Ito's palette, which colour-blind readers can tell apart. */
const COLOURS = ['#999999', '#e69f00', '#0072b2', '#009e73', '#d55e00', '#cc79a7', '#56b4e9', '#000000'];
const MRR_TICKS = [0, 0.2, 0.4, 0.6, 0.8, 1];

const yOf = (mrr: number): number => Math.round(10 * (PLOT.top + (1 - mrr) * PLOT.height)) / 10;

function panelOf({ name, queries, systems }: SplitReport): string[] {
  const longest = Math.max(2, systems[0].mrrByPrefixLength.length);
  const xOf = (length: number): number => Math.round(PLOT.left + ((length - 1) / (longest - 1)) * PLOT.width);
  const [right, bottom] = [PLOT.left + PLOT.width, PLOT.top + PLOT.height];
  return [
    label(PLOT.left, 22, `MRR by prefix length (${name}, ${queries} queries)`, 'start'),
    ...MRR_TICKS.flatMap((mrr) => [
      `<path d="M${PLOT.left} ${yOf(mrr)}H${right}" stroke="#e4e4e4"/>`,
      label(PLOT.left - 10, yOf(mrr) + 4, mrr.toFixed(1), 'end'),
    ]),
    ...Array.from({ length: longest }, (_, n) => label(xOf(n + 1), bottom + 18, n + 1)),
    label(PLOT.left + PLOT.width / 2, bottom + 40, 'characters typed'),
    ...systems.flatMap((system, n) => {
      const pen = `fill="none" stroke="${COLOURS[n % COLOURS.length]}" stroke-width="2"`;
      const points = system.mrrByPrefixLength.map((mrr, length) => `${xOf(length + 1)},${yOf(mrr)}`);
      const legendY = PLOT.top + 20 * n;
      return [
        `<polyline points="${points.join(' ')}" ${pen}/>`,
        `<path d="M${right + 14} ${legendY}h20" ${pen}/>`,
        label(right + 40, legendY + 4, system.name, 'start'),
      ];
    }),
  ];
}

/** An SVG of MRR by prefix length, with a panel for each split and a line for each system. */
export function chartOf(splits: readonly SplitReport[]): string {
  const panels = splits.filter(({ systems }) => systems.length > 0).map(panelOf);
  const elements = panels.flatMap((panel, n) => [`<g transform="translate(0 ${PANEL.height * n})">`, ...panel, '</g>']);
  return svgOf(PANEL.width, PANEL.height * panels.length, elements);
}
