import { choice, integer, text } from './definition.js';

export const SUGGEST_SETTINGS = {
  cacheMb: integer('memory for open documents and the collection index, in MB', 128, 1, 1_000_000),
};

export const LISTENER_SETTINGS = {
  host: text('host', 'the address to listen on', '127.0.0.1'),
  port: integer('the port to listen on; 0 takes a free one', 7700, 0, 65_535),
  logLevel: choice('the least severe log line to print', ['debug', 'info', 'warn', 'error', 'silent'], 'info'),
};

export const SERVER_SETTINGS = {
  deadlineMs: integer('how long a request waits for a model before it is answered without', 250, 1, 600_000),
};
