import type { FullConfig, FullResult, Reporter, Suite, TestCase } from '@playwright/test/reporter';

const columns = ['stock', 'turnkeep'];

function getProjectName(test: TestCase): string {
  return test.parent.project()?.name ?? '';
}

function formatCell(test: TestCase | undefined): string {
  if (!test || test.outcome() === 'skipped') return '-';
  return test.results.at(-1)?.status === 'passed' ? 'pass' : 'FAIL';
}

function printRow(cells: string[], label: string): void {
  console.log(`  ${cells.map((text) => text.padEnd(10)).join('')}${label}`);
}

/** Prints each scenario's result on stock and through the proxy. A failure on stock does not fail the run. */
export default class ColumnsReporter implements Reporter {
  #tests: TestCase[] = [];
  #hasRunError = false;

  onBegin(_config: FullConfig, suite: Suite): void {
    this.#tests = suite.allTests();
  }

  onError(): void {
    this.#hasRunError = true;
  }

  async onEnd({ status }: FullResult): Promise<Pick<FullResult, 'status'>> {
    this.#printTable();
    if (status !== 'failed' || this.#hasRunError) return { status };
    // A test without a result never ran, as when --max-failures cut the run short.
    const requiredTests = this.#tests.filter((test) => getProjectName(test) !== 'stock');
    return {
      status: requiredTests.every((test) => test.results.length > 0 && test.ok()) ? 'passed' : 'failed',
    };
  }

  #printTable(): void {
    const scenarios = new Map<string, (TestCase | undefined)[]>();
    for (const test of this.#tests) {
      const column = columns.indexOf(getProjectName(test));
      if (column < 0 || test.results.length === 0) continue;
      const name = test.titlePath().slice(2).join(': ').replace('.spec.ts', '');
      const row = scenarios.get(name) ?? columns.map(() => undefined);
      row[column] = test;
      scenarios.set(name, row);
    }
    if (scenarios.size === 0) return;

    console.log();
    printRow(columns, 'scenario');
    for (const [name, row] of scenarios) printRow(row.map(formatCell), name);
    const totals = columns.map((_, column) => {
      const results = [...scenarios.values()]
        .map((row) => formatCell(row[column]))
        .filter((text) => text !== '-');
      return `${results.filter((text) => text === 'pass').length}/${results.length}`;
    });
    printRow(totals, 'passed');
  }
}
