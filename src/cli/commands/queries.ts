import type { Command } from 'commander';

export function addQueryCommands(_program: Command): void {}
