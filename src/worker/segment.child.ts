import { serveParent } from '../infra/child-process.js';
import { segmentTasks } from '../ingest/collection-index/segment-tasks.js';
import { capMemory } from './memory-cap.js';

const functions = { capMemory, ...segmentTasks };

export type SegmentFunctions = typeof functions;

serveParent(functions);
