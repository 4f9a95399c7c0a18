import { render } from 'preact';
import { createCore } from 'turnkeep';
import { connect } from 'turnkeep/backend';
import { hermesFormat } from 'turnkeep/formats';
import { reasonOf, reportProblem, showNotice } from '../ui/notice.ts';
import { Connection, webuiBackend } from '../wire/index.ts';
import { App } from './App.tsx';
import { handleCommandFrame } from './commands.ts';
import { installFaults } from './faults.ts';
import { watchFindShortcut } from './find.ts';
import { refreshSessions, watchSessions } from './sessions.ts';
import './app.css';

async function startApp(): Promise<void> {
  const connection = new Connection();
  installFaults(connection);
  watchSessions();
  watchFindShortcut();
  const core = await createCore({ format: hermesFormat, onProblem: reportProblem });
  // From here on the core reads history, sends messages, follows answers and saves drafts by itself.
  connect(
    core,
    webuiBackend(core, {
      connection,
      onOnline: refreshSessions,
      onChange: refreshSessions,
      onFrame(frame, push, turn) {
        if (push() === 'applied') handleCommandFrame(core.chat(turn.id), frame);
      },
    }),
  );
  render(<App core={core} connection={connection} />, document.getElementById('app') as HTMLElement);
  document.documentElement.dataset.turnkeep = 'on';
}

startApp().catch((error) => showNotice(`Turnkeep could not start: ${reasonOf(error)}`));
