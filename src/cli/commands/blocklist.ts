import type { Command } from 'commander';

export function addBlocklistCommands(_program: Command): void {}
