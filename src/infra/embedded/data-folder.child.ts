import { serveParent } from '../child-process.js';
import { migrate } from './migrate.js';
import { purge } from './purge.js';

const functions = { migrate, purge };

export type MaintenanceFunctions = typeof functions;

serveParent(functions);
