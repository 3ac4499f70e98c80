import { DocqacError, messageOf } from '../../core/errors.js';
import { ACCESS_SETTINGS } from './access.js';
import type { Definition, ValuesOf } from './definition.js';
import { ELASTICSEARCH_SETTINGS } from './elasticsearch.js';
import { DECODER_SETTINGS, MODEL_FILE_SETTINGS, RERANKER_SETTINGS } from './model.js';
import { LISTENER_SETTINGS, SERVER_SETTINGS, SUGGEST_SETTINGS } from './service.js';
import { METRICS_SETTINGS, STORAGE_SETTINGS, WORKER_SETTINGS } from './storage.js';

const DEFINITIONS = {
  ...STORAGE_SETTINGS,
  ...WORKER_SETTINGS,
  ...METRICS_SETTINGS,
  ...MODEL_FILE_SETTINGS,
  ...DECODER_SETTINGS,
  ...RERANKER_SETTINGS,
  ...SUGGEST_SETTINGS,
  ...LISTENER_SETTINGS,
  ...SERVER_SETTINGS,
  ...ACCESS_SETTINGS,
  ...ELASTICSEARCH_SETTINGS,
};

export type Settings = ValuesOf<typeof DEFINITIONS>;

export const flagOf = (name: string): string => `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
export const variableOf = (name: string): string => `DOCQAC_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;

/** The one place where settings are validated. The message never repeats a value, which may be a secret. */
export function resolveSettings(given: Readonly<Record<string, unknown>> = {}): Settings {
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(DEFINITIONS, name));
  if (unknown)
    throw new DocqacError('invalid_setting', `There is no setting "${unknown}". See docs/reference/settings.md.`);
  const values = Object.entries<Definition<unknown>>(DEFINITIONS).map(([name, { fallback, parse }]) => {
    try {
      return [name, given[name] === undefined ? fallback : parse(given[name])];
    } catch (error) {
      const message = `The setting ${name} (${flagOf(name)}, ${variableOf(name)}) must be ${messageOf(error)}.`;
      throw new DocqacError('invalid_setting', message);
    }
  });
  return Object.fromEntries(values) as Settings;
}

export function isSetting(name: string): boolean {
  return Object.hasOwn(DEFINITIONS, name);
}
