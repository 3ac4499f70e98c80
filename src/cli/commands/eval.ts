import type { Command } from 'commander';

export function addEvalCommands(_program: Command): void {}
