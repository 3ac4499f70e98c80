import { type Command, Option } from 'commander';
import { DocqacError } from '../core/errors.js';
import { parseSwitch, readSwitch } from '../core/switches.js';
import type { Definition } from '../infra/settings/definition.js';
import { flagOf, isSetting, resolveSettings, type Settings, variableOf } from '../infra/settings/settings.js';
import { STORAGE_SETTINGS } from '../infra/settings/storage.js';

/** `runFailed` is also the status of a usage error. */
export const EXIT = { someInputsFailed: 1, runFailed: 2 } as const;

export interface Invocation<Flags> {
  settings: Settings;
  collection: string;
  /** False where `collection` is only the default. */
  namesCollection: boolean;
  json: boolean;
  flags: Flags;
  args: string[];
}

export interface CommandDefinition<Flags> {
  /** The name and the arguments, such as `ingest <path...>`. */
  usage: string;
  summary: string;
  examples: string[];
  /** Groups of settings that it takes besides the storage ones. */
  settings?: Record<string, Definition<unknown>>[];
  flags?: Option[];
  /** Import what it needs in here: every command's definition loads at each start. */
  run(invocation: Invocation<Flags>): Promise<void>;
}

function optionOf([name, { help, placeholder, fallback }]: [string, Definition<unknown>]): Option {
  const shown = String(fallback ?? '');
  return new Option(`${flagOf(name)} <${placeholder}>`, shown ? `${help} (default: ${shown})` : help);
}

const variableFor = (option: Option): string => variableOf(option.name().replaceAll('-', '_'));
const isSwitch = (option: Option): boolean => !option.required && !option.optional;

/** Adds a command with the flags that all commands share. Each flag gets its `DOCQAC_*` variable. */
export function addCommand<Flags>(parent: Command, definition: CommandDefinition<Flags>): void {
  const command = parent.command(definition.usage).description(definition.summary);
  const options = [
    ...(definition.flags ?? []),
    new Option('--collection <name>', 'the collection to use').default('default'),
    new Option('--json', 'print results as JSON'),
    ...[STORAGE_SETTINGS, ...(definition.settings ?? [])].flatMap((group) => Object.entries(group).map(optionOf)),
  ];
  for (const option of options) {
    const variable = variableFor(option);
    const value = process.env[variable];
    // Commander turns a switch on for any value of its variable, so it is bound only to one that says "on".
    const isIgnored = value !== undefined && (isSwitch(option) ? !parseSwitch(value) : value === '');
    command.addOption(isIgnored ? option : option.env(variable));
  }
  command.addHelpText('after', `\nExamples:\n${definition.examples.map((line) => `  ${line}`).join('\n')}`);
  command.action(() => {
    for (const option of options.filter(isSwitch)) {
      const variable = variableFor(option);
      if (command.getOptionValueSource(option.attributeName()) !== 'cli') readSwitch(variable, process.env[variable]);
    }
    const flags = command.opts();
    const given = Object.fromEntries(Object.entries(flags).filter(([name]) => isSetting(name)));
    if (command.getOptionValueSource('data') === 'cli') {
      if (command.getOptionValueSource('redis') === 'cli') {
        throw new DocqacError('invalid_setting', 'Both --data and --redis were given. Keep one.');
      }
      // The variables describe the shared deployment, which this command has left.
      if (given.redis && command.getOptionValueSource('blobs') !== 'cli') given.blobs = undefined;
      given.redis = undefined;
    }
    return definition.run({
      settings: resolveSettings(given),
      collection: flags.collection,
      namesCollection: command.getOptionValueSource('collection') !== 'default',
      json: flags.json === true,
      flags: flags as Flags,
      args: command.args,
    });
  });
}
