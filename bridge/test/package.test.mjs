import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { MODULE_ENTRIES } from '../../scripts/entries.mjs';

const root = join(import.meta.dirname, '../..');
const temporaryDirectory = mkdtempSync(join(tmpdir(), 'turnkeep-package-'));
after(() => rmSync(temporaryDirectory, { recursive: true }));

function runCommand(cwd, command, ...args) {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd, encoding: 'utf8' });
  assert.equal(status, 0, stdout + stderr);
  return stdout.trim();
}
const getToolPath = (name) => join(root, 'node_modules/.bin', name);

// Some versions of npm run "prepare" whatever they are told, which would rebuild dist/ under the other tests.
const [source, app] = ['source', 'app'].map((name) => join(temporaryDirectory, name));
for (const name of ['dist', 'bridge/types', 'docs', 'examples', 'LICENSE', 'README.md', 'CHANGELOG.md'])
  cpSync(join(root, name), join(source, name), {
    recursive: true,
    filter: (path) => basename(path) !== 'node_modules',
  });
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
writeFileSync(join(source, 'package.json'), JSON.stringify({ ...manifest, scripts: {} }));
const tarball = join(source, runCommand(source, 'npm', 'pack', '--silent'));
mkdirSync(app);
writeFileSync(join(app, 'package.json'), '{ "type": "module" }');
runCommand(app, 'npm', 'install', '--offline', '--no-audit', tarball);

test('the tarball works in an empty directory, and needs nothing else', () => {
  cpSync(join(root, 'examples/plain.mjs'), join(app, 'plain.mjs'));
  assert.match(runCommand(app, process.execPath, 'plain.mjs'), /You said: hello \(stored\)$/);
  assert.deepEqual(
    readdirSync(join(app, 'node_modules')).filter((name) => !name.startsWith('.')),
    ['turnkeep'],
  );
});

test('it carries the licence of all that it bundles', () => {
  const files = readdirSync(join(app, 'node_modules/turnkeep/dist'));
  for (const name of [
    'go',
    'idb',
    'fast-json-patch',
    'untruncate-json',
    'eventsource-parser',
    'jsonparser',
    'xxhash',
    'safejs',
  ]) {
    assert.ok(files.includes(`LICENSE-${name}`), name);
  }
});

test('it holds every doc, image and example that its docs link to', () => {
  const packageDirectory = join(app, 'node_modules/turnkeep');
  const docPaths = readdirSync(packageDirectory, { recursive: true }).filter((path) => path.endsWith('.md'));
  const links = docPaths.flatMap((docPath) => {
    const prose = readFileSync(join(packageDirectory, docPath), 'utf8')
      .replace(/```.*?```/gs, '')
      .replace(/`[^`]*`/g, '');
    return [...prose.matchAll(/\]\((?![a-z]+:)([^)#]+)/g)].map(([, target]) => ({ docPath, target }));
  });
  assert.ok(links.some(({ docPath }) => docPath === 'README.md'));
  // Source files stay in the repository.
  const isBroken = ({ docPath, target }) => {
    const path = join(dirname(docPath), target);
    return !existsSync(join(/\.md$|^(docs|examples)\b/.test(path) ? packageDirectory : root, path));
  };
  assert.deepEqual(links.filter(isBroken), []);
});

test('every entry but turnkeep/react loads without its optional peers', () => {
  const names = MODULE_ENTRIES.map(({ name }) => name).filter((name) => name !== 'turnkeep/react');
  writeFileSync(join(app, 'entries.mjs'), names.map((name) => `import '${name}';`).join('\n'));
  runCommand(app, process.execPath, 'entries.mjs');
});

test("the backends' types are those of the peers", () => {
  const project = join(temporaryDirectory, 'peers');
  cpSync(app, project, { recursive: true });
  for (const name of ['ai', '@ag-ui'])
    symlinkSync(join(root, 'node_modules', name), join(project, 'node_modules', name));
  const use = `
    import type { Message } from '@ag-ui/core';
    import type { UIMessage } from 'ai';
    import { createCore, type Format } from 'turnkeep';
    import { agUiBackend, agUiFormat } from 'turnkeep/ag-ui';
    import { aiSdkBackend, uiMessageFormat } from 'turnkeep/ai-sdk';
    import { connect } from 'turnkeep/backend';
    import { createConformanceTests } from 'turnkeep/conformance';
    const core = await createCore({ format: uiMessageFormat });
    connect(core, aiSdkBackend(core, { prepareSendMessagesRequest: ({ messages }) => ({ body: messages[0].parts }) }));
    export const uiMessage: UIMessage = core.open().view.rows[0].message;
    // @ts-expect-error
    core.open().view.rows[0].message.content;
    type Rated = UIMessage<{ rating: number }>;
    const ratedCore = await createCore({ format: uiMessageFormat as Format<Rated> });
    connect(ratedCore, aiSdkBackend<Rated>(ratedCore));
    const agUiCore = await createCore({ format: agUiFormat });
    connect(agUiCore, agUiBackend(agUiCore, { url: '/agent', loadHistory: async (): Promise<Message[]> => [] }));
    export const agUiMessage: Message = agUiCore.open().view.rows[0].message;
    // @ts-expect-error
    agUiBackend(agUiCore, {});
    createConformanceTests({
      format: uiMessageFormat,
      setUp: () => ({ createBackend: aiSdkBackend, takeTurn: () => Promise.reject() }),
    });`;
  writeFileSync(join(project, 'peers.ts'), use);
  const flags = '--noEmit --strict --skipLibCheck --module nodenext --target es2022'.split(' ');
  runCommand(project, getToolPath('tsc'), ...flags, 'peers.ts');
});

test('its types hold in a strict project', () => {
  const use = `
    import type { View } from 'turnkeep';
    export type {
      Answer, Artifact, Backend, Chat, Content, Core, Draft, FileInfo, Judgement, Link, Live, Message, Options, Outcome,
      Problem, Result, Row, Segment, Send, Started, Stream, StreamEvent, Ticket, Verdict, Waiting,
    } from 'turnkeep';
    export type { Status } from 'turnkeep/inspect';
    export type {
      Lineage, ListedSession, SidebarEntry, SidebarOptions, StoredConversation, StoredMessage, StoredSession,
    } from 'turnkeep/lineage';
    export { agUiFormat, uiMessageFormat } from 'turnkeep/formats';
    export { createConformanceTests } from 'turnkeep/conformance';
    import { connect } from 'turnkeep/backend';
    import { agentBackend } from 'turnkeep/wire';
    import 'turnkeep/global.js';
    const core = await Turnkeep.createCore();
    connect(core, agentBackend(core, { url: '/agent' }));
    Turnkeep.lineageOf(core).sidebar([]);
    export const view: View = core.open('a').view;
    // @ts-expect-error
    core.open(1);`;
  writeFileSync(join(app, 'use.ts'), use);
  runCommand(
    app,
    getToolPath('tsc'),
    '--noEmit',
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    'use.ts',
  );
});

test('publint and attw pass', () => {
  runCommand(app, getToolPath('publint'), 'run', tarball, '--strict');
  // The module is a file to serve, and has no types.
  runCommand(
    app,
    getToolPath('attw'),
    tarball,
    '--profile',
    'esm-only',
    '--exclude-entrypoints',
    './turnkeep.wasm',
  );
});
