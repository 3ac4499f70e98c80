import { describe, it } from 'vitest';

/**
 * A suite that needs a program which the machine may lack. `missing` names that program when it is absent:
 * the suite is then skipped by name, except in CI, where it fails.
 */
export function describeUnlessMissing(missing, name, suite) {
  if (!missing) return describe(name, suite);
  if (!process.env.CI) return describe.skip(`${name} (skipped: needs ${missing})`, suite);
  return it(name, () => {
    throw new Error(`${missing} is missing, and CI may not skip a suite.`);
  });
}
