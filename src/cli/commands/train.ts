import type { Command } from 'commander';

export function addTrainCommands(_program: Command): void {}
