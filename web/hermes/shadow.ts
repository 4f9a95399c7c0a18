// Keeps an operation whose conversation has left the screen from painting on it.
import type { Adapter } from './adapter.ts';
import { callPage, getPatcher } from './page.ts';
import type { TranscriptPainter } from './painter.ts';
import { REGISTRY } from './seams.ts';

const SESSION_STORAGE_KEY = 'hermes-webui-session';

/** Reverts what muting does not prevent: a change of URL, and paint by a function that the registry lacks. */
function revertShadowedChanges(adapter: Adapter, painter: TranscriptPainter): void {
  let wasPainted = false;
  const observer = new MutationObserver(() => {
    wasPainted = true;
  });
  let snapshot: { url: string; storedId: string | null } | undefined;
  adapter.scopes.enterListeners.push(() => {
    if (!adapter.isShadowed) return;
    snapshot = { url: location.href, storedId: localStorage.getItem(SESSION_STORAGE_KEY) };
    for (const id of ['msgInner', 'topbarTitle', 'appTitlebarTitle']) {
      const element = document.getElementById(id);
      if (element) observer.observe(element, { childList: true, subtree: true });
    }
  });
  adapter.scopes.leaveListeners.push((scope) => {
    if (!snapshot) return;
    const { url, storedId } = snapshot;
    if (url !== location.href) history.replaceState(history.state, '', url);
    if (storedId && storedId !== localStorage.getItem(SESSION_STORAGE_KEY))
      localStorage.setItem(SESSION_STORAGE_KEY, storedId);
    if (observer.takeRecords().length || wasPainted) painter.invalidateScreen();
    else if (scope.pane === adapter.pane) adapter.scopes.runInScope(undefined, () => callPage('syncTopbar'));
    observer.disconnect();
    snapshot = undefined;
    wasPainted = false;
  });
}

export function shadowDepartedOperations(adapter: Adapter, painter: TranscriptPainter): void {
  const { scopes } = adapter;
  const patcher = getPatcher('transcript');
  const { muted, unscoped, awaited } = REGISTRY.transcript;
  for (const name of muted) {
    patcher.wrap(name, (original) => (...args) => {
      if (!adapter.isShadowed) return original(...args);
    });
  }
  patcher.wrap('setBusy', (original) => (isBusy) => {
    if (adapter.isShadowed) S.busy = isBusy;
    else original(isBusy);
  });
  for (const name of unscoped) {
    patcher.wrap(name, (original) => (...args) => {
      const callerScope = adapter.scope;
      if (!callerScope) return original(...args);
      const result = scopes.runInScope(undefined, () => original(...args));
      return result instanceof Promise ? scopes.settleInScope(result, callerScope) : result;
    });
  }
  for (const name of awaited) {
    patcher.wrap(name, (original) => (...args) => {
      const getScope = (): NonNullable<Adapter['scope']> =>
        adapter.scope ?? adapter.createScope(adapter.pane, true);
      const [callerScope, visit] = [getScope(), adapter.visit];
      const result = original(...args);
      // A call that began a visit has moved its caller to that visit.
      return scopes.settleInScope(result, visit === adapter.visit ? callerScope : getScope());
    });
  }
  revertShadowedChanges(adapter, painter);
}
