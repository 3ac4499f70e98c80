import { type Logger, pino } from 'pino';
import type { Reporter } from '../core/progress.js';
import type { Settings } from '../infra/settings/settings.js';

/** JSON lines on standard error. Prefixes, queries and credentials are never passed to it. */
export function createLog({ logLevel }: Settings): Logger {
  return pino({ level: logLevel, base: undefined, formatters: { level: (level) => ({ level }) } }, process.stderr);
}

/** For a process that nobody is watching: notices are logged, and progress is left to the metrics. */
export function reporterOf(log: Logger): Reporter {
  return { progress() {}, notice: (message) => log.warn(message) };
}
