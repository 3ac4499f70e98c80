import type { Command } from 'commander';

export function addIngestionCommands(_program: Command): void {}
