import { type Command, Option } from 'commander';
import type { BackupReport, RestoreOptions } from '../../api/backup.js';
import { MODEL_FILE_SETTINGS } from '../../infra/settings/model.js';
import { WORKER_SETTINGS } from '../../infra/settings/storage.js';
import { addCommand } from '../command.js';
import { counted, describeCounts, printFailure } from '../ingestion-reports.js';
import { printResult } from '../output.js';
import { withCollection } from '../session.js';

function printReport(json: boolean, verb: string, report: BackupReport): void {
  for (const { collection, ...failure } of report.failures)
    printFailure({ ...failure, id: [collection, failure.id ?? []].flat().join('/') });
  printResult(json, report, ({ collections, failures }) => [
    `${verb} ${counted(collections.length, 'collection')}${failures.length > 0 ? `, with ${counted(failures.length, 'failure')}` : ''}.`,
  ]);
}

export function addCollectionCommands(program: Command): void {
  const collections = program.command('collections').description('List or drop collections');
  addCommand(collections, {
    usage: 'list',
    summary: 'Print each collection with its counts',
    examples: ['docqac collections list'],
    run: (invocation) =>
      withCollection(invocation, async (_collection, { store }) => {
        const { listCollections } = await import('../../api/collections.js');
        printResult(invocation.json, { collections: await listCollections(store) }, (result) =>
          result.collections.map(
            ({ name, documents, index, isProtected }) =>
              `${name}: ${describeCounts(documents)}${index ? `; mirrors ${index}` : ''}${isProtected ? '; protected' : ''}`,
          ),
        );
      }),
  });
  addCommand(collections, {
    usage: 'drop <name>',
    summary: 'Delete a collection for good, with its documents, searches, rules and adapter',
    examples: ['docqac collections drop trial'],
    run: ({ settings, json, args: [name] }) =>
      withCollection({ settings, collection: name }, async (collection) => {
        printResult(json, await collection.drop(), ({ documents }) => [
          `Dropped ${name}, with ${counted(documents, 'document')}.`,
        ]);
      }),
  });
  addCommand(program, {
    usage: 'backup <folder>',
    summary: 'Export every collection into a folder',
    examples: ['docqac backup /backups/monday'],
    run: (invocation) =>
      withCollection(invocation, async (_collection, engine, display) => {
        const report = await (await import('../../api/backup.js')).backUp(engine, invocation.args[0]);
        display.clear();
        printReport(invocation.json, 'Backed up', report);
      }),
  });
  addCommand<RestoreOptions>(program, {
    usage: 'restore <folder>',
    summary: 'Restore every collection of a backup, with its rules and searches',
    examples: ['docqac restore /backups/monday --redis redis://localhost:6379'],
    settings: [WORKER_SETTINGS, MODEL_FILE_SETTINGS],
    flags: [new Option('--lexical-only', 'skip embedding')],
    run: (invocation) =>
      withCollection(invocation, async (_collection, engine, display) => {
        const { args, flags, json } = invocation;
        const { restore } = await import('../../api/backup.js');
        const report = await restore(engine, args[0], { lexicalOnly: flags.lexicalOnly });
        display.clear();
        printReport(json, 'Restored', report);
      }),
  });
}
