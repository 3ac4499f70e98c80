import { readFile } from 'node:fs/promises';
import { type Command, Option } from 'commander';
import type { Collection } from '../../api/collection.js';
import { DocqacError, messageOf } from '../../core/errors.js';
import type { Pin, Rules } from '../../core/rules-wire.js';
import { addCommand, type Invocation } from '../command.js';
import { counted } from '../ingestion-reports.js';
import { printResult } from '../output.js';
import { withCollection } from '../session.js';

const CHANGES = { add: 'Add', remove: 'Remove' } as const;
const changes = Object.keys(CHANGES) as (keyof typeof CHANGES)[];

const countRules = ({ synonyms, pins }: Rules): string[] => [
  `The collection has ${counted(synonyms.length, 'synonym rule')} and ${counted(pins.length, 'pin')}.`,
];

function show(
  invocation: Invocation<unknown>,
  work: (collection: Collection) => Promise<Rules>,
  describe = countRules,
): Promise<void> {
  return withCollection(invocation, async (collection) =>
    printResult(invocation.json, await work(collection), describe),
  );
}

async function linesOf(path: string): Promise<string[]> {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path)).split(/\r\n?|\n/);
  } catch (cause) {
    throw new DocqacError('unreadable_file', `Cannot read ${path} as UTF-8: ${messageOf(cause)}`, { cause });
  }
}

function addSynonymCommands(program: Command): void {
  const synonyms = program.command('synonyms').description('Make words find each other');
  for (const change of changes) {
    addCommand(synonyms, {
      usage: `${change} <rule...>`,
      summary: `${CHANGES[change]} rules: "a, b" holds both ways, and "a => b" one way`,
      examples: [`docqac synonyms ${change} "couch, sofa" "bond => security deposit"`],
      run: (invocation) => show(invocation, (each) => each.changeRules({ [change]: { synonyms: invocation.args } })),
    });
  }
  addCommand<{ replace?: boolean }>(synonyms, {
    usage: 'import <file>',
    summary: 'Add the rules of a Solr synonym file',
    examples: ['docqac synonyms import synonyms.txt'],
    flags: [new Option('--replace', 'remove all other synonyms')],
    run: (invocation) =>
      show(invocation, async (collection) => {
        const add = { synonyms: await linesOf(invocation.args[0]) };
        return invocation.flags.replace ? collection.setRules(add) : collection.changeRules({ add });
      }),
  });
  addCommand(synonyms, {
    usage: 'list',
    summary: 'Print the rules as a Solr synonym file',
    examples: ['docqac synonyms list > synonyms.txt'],
    run: (invocation) =>
      show(
        invocation,
        (collection) => collection.rules(),
        (rules) => rules.synonyms,
      ),
  });
}

function describePin(pin: Pin): string {
  if ('query' in pin) return `query "${pin.query}" → ${pin.document}`;
  return `prefix "${pin.prefix}" → "${pin.suggestion}"${pin.document ? ` in ${pin.document}` : ''}`;
}

function addPinCommands(program: Command): void {
  const pins = program.command('pins').description('Put a suggestion or a document first');
  for (const change of changes) {
    addCommand<Record<string, string | undefined>>(pins, {
      usage: change,
      summary: `${CHANGES[change]} a pin: a suggestion for a prefix, or a document for a query`,
      examples: [
        `docqac pins ${change} --prefix hol --suggestion "holiday policy"`,
        `docqac pins ${change} --query "time off" --document handbook.pdf`,
      ],
      flags: [
        new Option('--prefix <text>', 'what the reader has typed'),
        new Option('--suggestion <text>', 'what is suggested first for that prefix'),
        new Option('--query <text>', 'what the reader searches for'),
        new Option(
          '--document <id>',
          'the first hit for that query; or the one document in which a suggestion is pinned',
        ),
      ],
      run(invocation) {
        const { prefix, suggestion, query, document } = invocation.flags;
        const pin = { prefix, suggestion, query, document } as Pin;
        return show(invocation, (collection) => collection.changeRules({ [change]: { pins: [pin] } }));
      },
    });
  }
  addCommand(pins, {
    usage: 'list',
    summary: 'Print the pins',
    examples: ['docqac pins list'],
    run: (invocation) =>
      show(
        invocation,
        (collection) => collection.rules(),
        (rules) => rules.pins.map(describePin),
      ),
  });
}

export function addRuleCommands(program: Command): void {
  addSynonymCommands(program);
  addPinCommands(program);
}
