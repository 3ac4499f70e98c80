import { type Command, Option } from 'commander';
import type { Mode } from '../../core/wire.js';
import { DECODER_SETTINGS, MODEL_FILE_SETTINGS } from '../../infra/settings/model.js';
import { addCommand } from '../command.js';
import { passageLines, printResult } from '../output.js';
import { withCollection } from '../session.js';

interface Flags {
  document?: string;
  size: number;
  mode: Mode;
}

const scopeFlags = (): Option[] => [
  new Option('--document <id>', 'the open document; without it, the whole collection answers'),
  new Option('--size <n>', 'the most lines to give').argParser(Number).default(10),
];

export function addSuggestCommands(program: Command): void {
  addCommand<Flags>(program, {
    usage: 'suggest [prefix...]',
    summary: 'Complete a prefix; with none, on a terminal, complete as you type',
    examples: ['docqac suggest ind --document lease.pdf', 'docqac suggest --document lease.pdf'],
    settings: [MODEL_FILE_SETTINGS, DECODER_SETTINGS],
    flags: [
      ...scopeFlags(),
      new Option('--mode <mode>', 'instant leaves the model out').choices(['guided', 'instant']).default('guided'),
    ],
    run: (invocation) =>
      withCollection(invocation, async (collection, _engine, display) => {
        const { args, flags, json } = invocation;
        const request = { prefix: args.join(' '), document: flags.document, size: flags.size, mode: flags.mode };
        if (args.length === 0 && !json && process.stdin.isTTY && process.stdout.isTTY) {
          return (await import('../live-suggest.js')).suggestLive(collection, request, display);
        }
        const answer = await collection.suggest(request);
        display.clear();
        printResult(json, answer, ({ suggestions }) => suggestions.map(({ text }) => text));
      }),
  });

  addCommand<Flags>(program, {
    usage: 'passages <query...>',
    summary: 'Show where a query leads, best first',
    examples: ['docqac passages "security deposit" --document lease.pdf'],
    flags: scopeFlags(),
    run: (invocation) =>
      withCollection(invocation, async (collection) => {
        const { args, flags, json } = invocation;
        const answer = await collection.passages({ query: args.join(' '), document: flags.document, size: flags.size });
        printResult(json, answer, ({ passages }) => passages.flatMap(passageLines));
      }),
  });
}
