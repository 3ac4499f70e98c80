#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command } from 'commander';
import { DocqacError } from '../core/errors.js';
import { EXIT } from './command.js';
import { addBlocklistCommands } from './commands/blocklist.js';
import { addCollectionCommands } from './commands/collections.js';
import { addEvalCommands } from './commands/eval.js';
import { addIngestionCommands } from './commands/ingestion.js';
import { addInsightsCommand } from './commands/insights.js';
import { addKibanaCommands } from './commands/kibana.js';
import { addModelCommands } from './commands/models.js';
import { addQueryCommands } from './commands/queries.js';
import { addRuleCommands } from './commands/rules.js';
import { addServeCommands } from './commands/serve.js';
import { addStorageCommands } from './commands/storage.js';
import { addSuggestCommands } from './commands/suggest.js';
import { addSyncCommands } from './commands/sync.js';
import { addTrainCommands } from './commands/train.js';
import { printError } from './output.js';

const { version, description } = createRequire(import.meta.url)('docqac/package.json');

const program = new Command('docqac')
  .description(description)
  .version(version)
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT.runFailed));

for (const addCommands of [
  addServeCommands,
  addSuggestCommands,
  addIngestionCommands,
  addQueryCommands,
  addInsightsCommand,
  addRuleCommands,
  addBlocklistCommands,
  addCollectionCommands,
  addSyncCommands,
  addStorageCommands,
  addKibanaCommands,
  addEvalCommands,
  addTrainCommands,
  addModelCommands,
]) {
  addCommands(program);
}

// `docqac export | head` closes the pipe early, which is no fault.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit();
});

try {
  await program.parseAsync();
} catch (error) {
  printError(error instanceof DocqacError ? error.message : String((error as Error).stack ?? error));
  process.exit(EXIT.runFailed);
}
