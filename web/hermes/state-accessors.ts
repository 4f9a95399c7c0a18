// Defines accessors on the page's state object, which every writer passes through.
import type { Session } from '../wire/session.ts';
import type { Adapter } from './adapter.ts';
import type { LiveStream } from './live-stream.ts';
import { defineAccessor } from './page.ts';
import { syncPageMutations } from './page-mutations.ts';
import { setPagingOffsets } from './projection.ts';
import type { Visits } from './visits.ts';

function setSession(adapter: Adapter, visits: Visits, session: Session | null): void {
  const { activePane: pane, hasDeparted } = adapter;
  if (adapter.scope?.isVoid) return;
  if (session && !pane.chat.id && (pane === adapter.pane) !== hasDeparted)
    pane.chat.rename(session.session_id);
  if (session && adapter.isIdOf(session.session_id, pane)) pane.session = session;
  else if (!hasDeparted && (session || pane.chat.id))
    visits.beginVisit(session?.session_id ?? '').session = session;
}

export function defineStateAccessors(adapter: Adapter, visits: Visits, liveStream: LiveStream): void {
  defineAccessor(
    'messages',
    () => {
      // The reader may push to the array, which only a later comparison detects.
      if (!adapter.scopes.isOpen) adapter.scheduleRepaint();
      const { substituteMessages, messages } = adapter.activePane;
      return substituteMessages ?? messages;
    },
    (messages) => {
      syncPageMutations(adapter, adapter.activePane, messages);
      setPagingOffsets(adapter.activePane);
      adapter.scheduleRepaint();
    },
  );
  defineAccessor(
    'session',
    () => adapter.activePane.session,
    (session) => setSession(adapter, visits, session),
  );
  defineAccessor(
    'toolCalls',
    () => adapter.activePane.toolCalls,
    (toolCalls) => {
      if (!adapter.scope?.isVoid) adapter.activePane.toolCalls = toolCalls;
    },
  );
  defineAccessor(
    'busy',
    () => {
      const { isPageBusy, isRenderingAsIdle, chat } = adapter.activePane;
      const sendCall = adapter.scope?.sendCall;
      // The core has decided that a dequeued message goes now. A busy page would queue it again.
      if (sendCall?.isDequeued && !sendCall.isPromptShown && !sendCall.hasReturned && !chat.view.live)
        return false;
      return isPageBusy || (chat.view.busy && !isRenderingAsIdle);
    },
    (isBusy) => {
      const pane = adapter.activePane;
      if (!adapter.scope?.isVoid) pane.isPageBusy = !!isBusy && !pane.chat.view.busy;
    },
  );
  defineAccessor(
    'activeStreamId',
    () => liveStream.getStreamId(adapter.activePane) ?? adapter.activePane.chat.view.live?.streamId ?? null,
    (streamId) => {
      if (!streamId && !adapter.hasDeparted) liveStream.releaseFeed();
    },
  );
  defineAccessor(
    'activeProfile',
    () => adapter.profile,
    (profile) => visits.changeProfile(profile),
  );

  adapter.scopes.enterListeners.push(() => setPagingOffsets(adapter.activePane));
  adapter.scopes.leaveListeners.push(() => syncPageMutations(adapter, adapter.activePane));
}
