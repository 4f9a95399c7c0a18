// The entry `turnkeep/conformance`: tests of a backend, for any test runner.
import { CASES, type Case } from './cases.ts';
import { assertEqual, Client } from './client.ts';
import type { ConformanceOptions } from './harness.ts';

export type { ConformanceOptions, Harness, ScriptedTurn } from './harness.ts';

export interface ConformanceTest {
  name: string;
  /** Rejects with an error that gives the expected and the actual state. */
  run(): Promise<void>;
}

async function runCase({ run }: Case, options: ConformanceOptions): Promise<void> {
  const harness = await options.setUp();
  const clients: Client[] = [];
  async function createClient(): Promise<Client> {
    const client = await Client.create(harness, options);
    clients.push(client);
    return client;
  }
  try {
    const client = await createClient();
    await run(client, client.openNewChat(), createClient);
    const problems = clients.flatMap((each) => each.problems.map(({ code, error }) => `${code}: ${error}`));
    assertEqual(problems, [], 'The problems that the core reported');
  } finally {
    await Promise.all(clients.map(({ core }) => core.close()));
    await harness.close?.();
  }
}

/** Register each test with your runner: `for (const { name, run } of tests) test(name, run)`. */
export function createConformanceTests(options: ConformanceOptions): ConformanceTest[] {
  if (typeof options?.setUp !== 'function')
    throw new TypeError('createConformanceTests: setUp must be a function');
  return CASES.filter(({ isApplicable }) => isApplicable?.(options) ?? true).map((testCase) => ({
    name: testCase.name,
    run: () => runCase(testCase, options),
  }));
}
