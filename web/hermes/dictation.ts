// A recording and its transcription belong to the conversation in which the recording began.
import type { Adapter } from './adapter.ts';
import type { Scope } from './scope.ts';

type Handler = (event: Event) => unknown;
type Recorder = Record<string, Handler | null>;

const RECORDER_NAMES = ['MediaRecorder', 'SpeechRecognition', 'webkitSpeechRecognition'];
/** The handlers in which the page writes to the composer, attaches the audio or sends. */
const HANDLER_NAMES = ['onstop', 'onresult', 'onend'];

/** Runs a recorder's handlers in the scope of its `start` call, once the user has left that conversation. */
function scopeRecorders(adapter: Adapter): void {
  const scopesByRecorder = new WeakMap<Recorder, Scope>();
  const scopedHandlers = new WeakSet<Handler>();
  const createScopedHandler =
    (recorder: Recorder, handler: Handler): Handler =>
    (event) => {
      const scope = scopesByRecorder.get(recorder) as Scope;
      if (scope.visit === adapter.visit) return handler.call(recorder, event);
      const { text } = scope.pane.chat.view.draft;
      scope.composer = { text, base: text, files: [] };
      return adapter.scopes.runInScope(scope, () => handler.call(recorder, event));
    };
  const prototypes = RECORDER_NAMES.flatMap((name) => Reflect.get(window, name)?.prototype ?? []);
  for (const prototype of new Set(prototypes)) {
    const { start } = prototype;
    prototype.start = function startInScope(this: Recorder, ...args: unknown[]): unknown {
      scopesByRecorder.set(this, adapter.scope ?? adapter.createScope(adapter.pane, true));
      for (const name of HANDLER_NAMES) {
        const handler = this[name];
        if (!handler || scopedHandlers.has(handler)) continue;
        this[name] = createScopedHandler(this, handler);
        scopedHandlers.add(this[name]);
      }
      return start.apply(this, args);
    };
  }
}

/** The page requests a transcription with a bare `fetch`, which the request gate does not see. */
function scopeTranscriptions(adapter: Adapter): void {
  const { fetch } = window;
  window.fetch = (input, init) => {
    const request = fetch(input, init);
    if (!`${input}`.endsWith('api/transcribe')) return request;
    const scope = adapter.scope ?? adapter.createScope(adapter.pane, true);
    return request.then((response) => {
      const body = response.json();
      response.json = () => adapter.scopes.settleInScope(body, scope);
      return response;
    });
  };
}

export function patchDictation(adapter: Adapter): void {
  scopeRecorders(adapter);
  scopeTranscriptions(adapter);
}
