import { availableParallelism } from 'node:os';
import { expected, integer, text } from './definition.js';

export const STORAGE_SETTINGS = {
  data: text('dir', 'the embedded data folder', '.docqac'),
  redis: text('url', 'use Redis and BullMQ instead of the data folder', undefined, (url) => {
    if (!/^rediss?:\/\//.test(url) || !URL.canParse(url)) expected('a URL such as redis://localhost:6379');
  }),
};

export const WORKER_SETTINGS = {
  concurrency: integer('how many processes index documents', availableParallelism(), 1, 256),
};
