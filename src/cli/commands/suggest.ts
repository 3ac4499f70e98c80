import { type Command, Option } from 'commander';
import type { Mode } from '../../core/wire.js';
import { DECODER_SETTINGS, MODEL_FILE_SETTINGS, RERANKER_SETTINGS } from '../../infra/settings/model.js';
import { addCommand } from '../command.js';
import { correctionLines, fallbackLines, passageLines, printResult, searchLines } from '../output.js';
import { withCollection } from '../session.js';

interface Flags {
  document?: string;
  filter?: string[];
  facets?: string[];
  from?: number;
  size: number;
  mode: Mode;
  rerank: boolean;
}

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const filterFlag = (): Option =>
  new Option(
    '--filter <field:value>',
    'only documents with this metadata, or FIELD:LOW..HIGH; repeat it for more',
  ).argParser(repeated);

const rerankFlag = (): Option => new Option('--no-rerank', 'go by the words alone, and leave the models out');

const scopeFlags = (): Option[] => [
  new Option('--document <id>', 'the open document; without it, the whole collection answers'),
  filterFlag(),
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
        const { document, filter, size, mode } = flags;
        const request = { prefix: args.join(' '), document, filter, size, mode };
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
    settings: [MODEL_FILE_SETTINGS, RERANKER_SETTINGS],
    flags: [...scopeFlags(), rerankFlag()],
    run: (invocation) =>
      withCollection(invocation, async (collection, _engine, display) => {
        const { args, flags, json } = invocation;
        const { document, filter, size, rerank } = flags;
        const answer = await collection.passages({ query: args.join(' '), document, filter, size, rerank });
        display.clear();
        printResult(json, answer, ({ passages, corrected, fallback }) => [
          ...correctionLines(corrected),
          ...fallbackLines(fallback),
          ...passages.flatMap(passageLines),
        ]);
      }),
  });

  addCommand<Flags>(program, {
    usage: 'search <query...>',
    summary: 'Find the documents that match a query, with their best passages',
    examples: ['docqac search security deposit', `docqac search '"late fee"' --filter type:pdf --facets folder`],
    settings: [MODEL_FILE_SETTINGS, RERANKER_SETTINGS],
    flags: [
      filterFlag(),
      rerankFlag(),
      new Option('--facets <fields>', 'count the values of these metadata fields, separated by commas').argParser(
        (list, earlier: string[] = []) => [...earlier, ...list.split(',')],
      ),
      new Option('--from <n>', 'how many hits to skip').argParser(Number).default(0),
      new Option('--size <n>', 'the most hits to give').argParser(Number).default(10),
    ],
    run: (invocation) =>
      withCollection(invocation, async (collection, _engine, display) => {
        const { filter, facets, from, size, rerank } = invocation.flags;
        const answer = await collection.search({
          query: invocation.args.join(' '),
          filter,
          facets,
          from,
          size,
          rerank,
        });
        display.clear();
        printResult(invocation.json, answer, searchLines);
      }),
  });
}
