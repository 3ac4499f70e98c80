// Every comparison with a peer, one after the other, in one table.
//   npm run bench -- EVAL_FOLDER [--python PATH] [--chart FILE.svg]
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { type Comparison, reportComparisons } from './comparison.js';
import { comparisonChartOf } from './comparison-chart.js';
import { hardware } from './harness.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { python: { type: 'string', default: 'python3' }, chart: { type: 'string' } },
});
const BENCHMARKS = { guided: ['--python', values.python], opensearch: [], instant: [], 'start-up': [] };

const comparisons: Comparison[] = [];
for (const [name, flags] of Object.entries(BENCHMARKS)) {
  const benchmark = fork(new URL(`${name}.ts`, import.meta.url), [positionals[0], ...flags]);
  benchmark.on('message', (some: Comparison[]) => comparisons.push(...some));
  const [status] = await once(benchmark, 'close');
  if (status === 0) continue;
  console.error(`${name}.ts failed, so its rows are missing.`);
  process.exitCode = 1;
}
reportComparisons(comparisons);
console.log(`${hardware()}.`);
if (values.chart) writeFileSync(values.chart, comparisonChartOf(comparisons));
