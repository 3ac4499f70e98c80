import { type Command, Option } from 'commander';
import type { Insights, QueryCounts } from '../../core/insights-wire.js';
import { addCommand } from '../command.js';
import { printResult } from '../output.js';
import { withCollection } from '../session.js';

const percent = (share: number): string => `${Math.round(100 * share)}%`;

function listLines(title: string, rows: QueryCounts[], measure: 'searches' | 'noResults'): string[] {
  if (rows.length === 0) return [];
  const width = String(rows[0][measure]).length + 2;
  return ['', title, ...rows.map((row) => `${String(row[measure]).padStart(width)}  ${row.query}`)];
}

function insightLines(insights: Insights): string[] {
  const { from, to, searches, users, noResults, taken, takenRate, ranks, keystrokesSaved, heldBack } = insights;
  if (searches === 0) return [`No searches from ${from} to ${to}.`];
  const byRank = ranks.filter((each) => each.taken > 0).map((each) => `#${each.rank}: ${each.taken}`);
  return [
    `From ${from} to ${to}`,
    `Searches           ${searches}`,
    `Users              ${users}`,
    `Found nothing      ${noResults} (${percent(noResults / searches)})`,
    ...(takenRate === undefined
      ? []
      : [
          `Took a suggestion  ${[`${taken} (${percent(takenRate)})`, ...byRank].join(', ')}`,
          `Keystrokes saved   ${keystrokesSaved}`,
        ]),
    ...listLines('Top searches', insights.topQueries, 'searches'),
    ...listLines('Searches that found nothing', insights.noResultQueries, 'noResults'),
    ...(heldBack > 0 ? ['', `Queries not listed, since fewer than three users made them: ${heldBack}.`] : []),
  ];
}

export function addInsightsCommand(program: Command): void {
  addCommand<{ from?: string; to?: string; size?: number; csv?: boolean }>(program, {
    usage: 'insights',
    summary: 'Show what was searched for, what found nothing, and how suggestions helped',
    examples: ['docqac insights', 'docqac insights --from 2026-01-01 --to 2026-03-31 --csv > searches.csv'],
    flags: [
      new Option('--from <date>', 'the first day, in UTC (default: 29 days before the last)'),
      new Option('--to <date>', 'the last day (default: today)'),
      new Option('--size <n>', 'how many queries each list has (default: 20; with --csv, 10000)').argParser(Number),
      new Option('--csv', 'print the queries as CSV, for a spreadsheet').conflicts('json'),
    ],
    run: (invocation) =>
      withCollection(invocation, async (collection) => {
        const { from, to, size, csv } = invocation.flags;
        if (csv) process.stdout.write(await collection.insightsCsv({ from, to, size }));
        else printResult(invocation.json, await collection.insights({ from, to, size }), insightLines);
      }),
  });
}
