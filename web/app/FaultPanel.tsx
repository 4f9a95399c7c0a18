import type { JSX } from 'preact';
import { activeFaults, faults, pathPatternsByKind, setFault } from './faults.ts';
import { useStore } from './hooks.ts';

export function FaultPanel(): JSX.Element {
  const faultNames = useStore(activeFaults);
  return (
    <aside class="panel" aria-label="Try to break it">
      <h2>Try to break it</h2>
      <p>
        Set Sending to “Drop the reply” and send a message: it runs once. Or delay History, and switch
        conversations while one loads.
      </p>
      {Object.keys(pathPatternsByKind).map((kind) => (
        <label key={kind} class={faultNames[kind] ? 'switch on' : 'switch'}>
          <span>{kind}</span>
          <select
            value={faultNames[kind] ?? 'Work'}
            onChange={(event) => setFault(kind, event.currentTarget.value)}
          >
            {Object.keys(faults).map((fault) => (
              <option key={fault}>{fault}</option>
            ))}
          </select>
        </label>
      ))}
      <p class="hint">A delay is four seconds. When a reply is dropped, the server has already acted.</p>
      <button type="button" class="outlined" onClick={() => activeFaults.set({})}>
        Mend everything
      </button>
    </aside>
  );
}
