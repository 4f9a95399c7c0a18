import type { AppPage } from '../pages/app.ts';
import { test as scenario } from '../support/fixtures.ts';

/** Tests of what only the reference page has. */
export const test = scenario.extend<{ app: AppPage }>({
  app: async ({ chat }, use) => use(chat as AppPage),
});

/** The demo backend starts with these. Tests share them, so none may change them. */
export const seeded = (id: string, title: string) => ({ id, title, workspace: '' });

export { alphaRows, calls, expect, expectUntouched } from '../support/fixtures.ts';
