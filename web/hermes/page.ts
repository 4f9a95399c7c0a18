// Reaches the page's functions by name. The types admit only names that the registry declares.
import { type FunctionName, type Group, listSeams, type PatchName, type VariableName } from './seams.ts';

// biome-ignore lint/suspicious/noExplicitAny: the page's functions have no types; each wrapper states what it uses.
export type PageFunction = (...args: any[]) => any;

const pageGlobals = window as unknown as Record<string, PageFunction | undefined>;

/** Calls a function of the page. Returns undefined if this version lacks an optional one. */
export const callPage = (name: FunctionName, ...args: unknown[]): ReturnType<PageFunction> =>
  pageGlobals[name]?.(...args);

export const hasPageFunction = (name: FunctionName): boolean => !!pageGlobals[name];

export interface Patcher<Name> {
  /** Replaces the function by the result of `createWrapper`. Does nothing if this version lacks it. */
  wrap(name: Name, createWrapper: (original: PageFunction) => PageFunction): void;
  replace(name: Name, replacement: PageFunction): void;
}

function wrapFunction(name: string, createWrapper: (original: PageFunction) => PageFunction): void {
  const original = pageGlobals[name];
  if (typeof original !== 'function') return;
  const wrapper = createWrapper(original);
  pageGlobals[name] = wrapper;
  // The command table holds references to the unwrapped functions.
  for (const command of typeof COMMANDS === 'undefined' ? [] : COMMANDS) {
    if (command.fn === original) command.fn = wrapper;
  }
}

/** Returns the patch functions for the names that the registry declares in one group. */
export const getPatcher = <Name extends Group>(_group: Name): Patcher<PatchName<Name>> => ({
  wrap: wrapFunction,
  replace: (name, replacement) => wrapFunction(name, () => replacement),
});

export const doNothing = (): undefined => undefined;

/** Defines an accessor on the page's state object. */
export function defineAccessor<Value>(name: string, get: () => Value, set: (value: Value) => void): void {
  Object.defineProperty(S, name, { get, set, enumerable: true, configurable: true });
}

export const showErrorToast = (text: string): void => callPage('showToast', text, 6000, 'error');

/** Shows an error that is about to reject a call of the page, which may have no handler for it. */
export function reportPageError(error: Error): void {
  showErrorToast(error.message);
  addEventListener('unhandledrejection', (event) => event.reason === error && event.preventDefault(), {
    once: true,
  });
}

/** Lists the required names of a group that the page does not declare. */
export function findMissingSeams(group: Group): string[] {
  // The content security policy forbids eval, so each `const` and `let` name is spelled out.
  const variableTypes: Record<string, string> = {
    S: typeof S,
    INFLIGHT: typeof INFLIGHT,
    LIVE_STREAMS: typeof LIVE_STREAMS,
    COMMANDS: typeof COMMANDS,
    _ARCHIVE_EXTS: typeof _ARCHIVE_EXTS,
    _allSessions: typeof _allSessions,
    _forcedSkillDirectivePending: typeof _forcedSkillDirectivePending,
    _loadingSessionId: typeof _loadingSessionId,
    _messagesTruncated: typeof _messagesTruncated,
    _oldestIdx: typeof _oldestIdx,
    _previewCurrentPath: typeof _previewCurrentPath,
    _previewDirty: typeof _previewDirty,
    _queueRenderKeys: typeof _queueRenderKeys,
    _sendInProgress: typeof _sendInProgress,
    _showArchived: typeof _showArchived,
  } satisfies Record<VariableName, string>;
  return listSeams()[group].required.filter(
    (name) => (variableTypes[name] ?? typeof pageGlobals[name]) === 'undefined',
  );
}
