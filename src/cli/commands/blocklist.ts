import type { Command } from 'commander';
import type { BlocklistChange } from '../../store/blocked-terms.js';
import { addCommand, type Invocation } from '../command.js';
import { printResult } from '../output.js';
import { withCollection } from '../session.js';

function showBlocklist(invocation: Invocation<unknown>, change?: BlocklistChange): Promise<void> {
  return withCollection(invocation, async (collection) => {
    printResult(invocation.json, { terms: await collection.blocklist(change) }, ({ terms }) => terms);
  });
}

export function addBlocklistCommands(program: Command): void {
  const blocklist = program.command('blocklist').description('Keep words and phrases out of every suggestion');
  addCommand(blocklist, {
    usage: 'add <term...>',
    summary: 'Block terms, and print the list',
    examples: ['docqac blocklist add layoffs "project falcon"'],
    run: (invocation) => showBlocklist(invocation, { add: invocation.args }),
  });
  addCommand(blocklist, {
    usage: 'remove <term...>',
    summary: 'Unblock terms, and print the list',
    examples: ['docqac blocklist remove layoffs'],
    run: (invocation) => showBlocklist(invocation, { remove: invocation.args }),
  });
  addCommand(blocklist, {
    usage: 'list',
    summary: 'Print the blocked terms',
    examples: ['docqac blocklist list'],
    run: (invocation) => showBlocklist(invocation),
  });
}
