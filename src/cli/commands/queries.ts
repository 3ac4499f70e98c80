import type { Command } from 'commander';
import { addCommand, EXIT } from '../command.js';
import { encodingFlag } from '../encoding-flag.js';
import { printError, printResult } from '../output.js';
import { withCollection } from '../session.js';

export function addQueryCommands(program: Command): void {
  const queries = program.command('queries').description('Import or erase logged searches');

  addCommand<{ encoding?: string }>(queries, {
    usage: 'import <file>',
    summary: 'Import a query log: JSONL or CSV of {query, document?, count?}',
    examples: ['docqac queries import searches.csv'],
    flags: [encodingFlag()],
    run: (invocation) =>
      withCollection(invocation, async (collection, _engine, display) => {
        const [file] = invocation.args;
        const report = await collection.importQueries(file, { encoding: invocation.flags.encoding });
        display.clear();
        for (const { line, error } of report.failures) printError(`${file}, line ${line}: ${error.message}`);
        if (report.failures.length > 0) process.exitCode = EXIT.someInputsFailed;
        printResult(invocation.json, report, ({ imported, withheld, failures }) => [
          `Imported ${imported} queries${failures.length > 0 ? `; ${failures.length} failed` : ''}.`,
          ...(withheld > 0 ? [`Left out ${withheld} that look like e-mail addresses, card numbers or secrets.`] : []),
        ]);
      }),
  });

  addCommand(queries, {
    usage: 'erase <user>',
    summary: 'Erase every search that a user has made',
    examples: ['docqac queries erase user-4711'],
    run: (invocation) =>
      withCollection(invocation, async (collection) => {
        const erased = await collection.eraseUser(invocation.args[0]);
        printResult(invocation.json, { erased }, () => [`Erased ${erased} searches.`]);
      }),
  });
}
