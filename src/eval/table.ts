import type { EvalReport, SplitReport } from './evaluate.js';
import type { QuestionReport } from './questions.js';
import { METRICS, type Metric } from './scorecard.js';

const grouped = (count: number): string => count.toLocaleString('en');

/** Markdown, padded so that it also reads well on a terminal. */
function tableOf(rows: string[][]): string[] {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const [header, ...body] = rows.map((row) =>
    row.map((cell, n) => (n === 0 ? cell.padEnd(widths[n]) : cell.padStart(widths[n]))),
  );
  const rule = widths.map((width, n) => '-'.repeat(width - 1) + (n === 0 ? '-' : ':'));
  return [header, rule, ...body].map((cells) => `| ${cells.join(' | ')} |`);
}

function splitLines({ name, queries, prefixes, systems }: SplitReport): string[] {
  const heading = `${name}: ${grouped(queries)} queries, ${grouped(prefixes)} prefixes`;
  if (systems.length === 0) return ['', heading];
  const metrics = (Object.keys(METRICS) as Metric[]).filter((metric) =>
    systems.some((scores) => scores[metric] !== undefined),
  );
  const rows = systems.map((scores) => [
    scores.name,
    ...metrics.map((metric) => scores[metric]?.toFixed(metric === 'mrl' ? 2 : 3) ?? ''),
    scores.latencyMs.median.toFixed(3),
    scores.latencyMs.p95.toFixed(3),
  ]);
  return [
    '',
    heading,
    '',
    ...tableOf([['system', ...metrics.map((metric) => METRICS[metric]), 'p50 ms', 'p95 ms'], ...rows]),
  ];
}

export function describeReport({ documents, log, splits }: EvalReport): string[] {
  const logNote = log ? `a ${log.kind} log of ${grouped(log.searches)} searches` : 'no log';
  return [`${grouped(documents)} documents, ${logNote}`, ...splits.flatMap(splitLines)];
}

export function describeQuestions({ questions, systems }: QuestionReport): string[] {
  const rows = systems.map(({ name, mrr, first, recall, empty, meanLength, latencyMs }) => [
    name,
    ...[mrr, first, recall, empty].map((share) => share.toFixed(3)),
    meanLength.toFixed(0),
    ...[latencyMs.median, latencyMs.p95].map((ms) => ms.toFixed(3)),
  ]);
  const header = ['system', 'MRR@10', 'first', 'recall@10', 'empty', 'characters', 'p50 ms', 'p95 ms'];
  return [`passages: ${grouped(questions)} questions`, '', ...tableOf([header, ...rows])];
}
