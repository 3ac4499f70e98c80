import { parentPort, workerData } from 'node:worker_threads';
import { Tesseract } from '../ingest/readers/ocr/tesseract.js';

// A thread of a reading process. It answers each image with its text.
const tesseract = await Tesseract.load(workerData);
parentPort?.on('message', (image) => parentPort?.postMessage(tesseract.recognise(image)));
