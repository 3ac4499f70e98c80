import type { Command } from 'commander';

export function addKibanaCommands(_program: Command): void {}
