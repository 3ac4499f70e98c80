import { expect, it } from 'vitest';
import { Blocklist } from '../../src/service/blocklist.js';
import { normalise } from '../../src/text/normalise.js';

const { isBlocked } = new Blocklist(['Project Falcon', 'ass', 'résumé', 'C++', '解雇']);

it.each([
  'project-falcon',
  'the project falcon plan',
  "project falcon's budget",
  'RESUMES',
  'c++ guide',
  '従業員解雇通知',
])('blocks %s', (text) => expect(isBlocked(normalise(text))).toBe(true));

it.each(['project', 'falcon project', 'class', 'assets', 'c guide', '解決'])('lets %s through', (text) =>
  expect(isBlocked(normalise(text))).toBe(false),
);
