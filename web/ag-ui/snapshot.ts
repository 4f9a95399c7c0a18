// Merges a MESSAGES_SNAPSHOT into the client's messages, as `@ag-ui/client` does.
import type { AgUiMessage } from 'turnkeep/formats/ag-ui';
import type { ProtocolEvent } from '../thread/protocol.ts';

const isAnnotation = ({ role }: AgUiMessage): boolean => role === 'activity' || role === 'reasoning';

/** Servers often store neither reasoning nor activities, so a snapshot without any leaves the client's. */
function createKeepTest(
  snapshot: AgUiMessage[],
  metadata: ProtocolEvent['metadata'],
): (message: AgUiMessage) => boolean {
  const hasRole = (expected: string): boolean => snapshot.some(({ role }) => role === expected);
  const [hasReasoning, hasActivity] = [hasRole('reasoning'), hasRole('activity')];
  const ownedTypes = metadata?.['@ag-ui/client']?.authoritativeActivityTypes;
  return ({ role, activityType }) => {
    if (role !== 'activity') return role === 'reasoning' && !hasReasoning;
    return Array.isArray(ownedTypes)
      ? !ownedTypes.includes(activityType)
      : ownedTypes !== null && !hasActivity;
  };
}

/** Moves each tool result that another message separates from its call to just after that call. */
export function groupToolResults(messages: AgUiMessage[]): AgUiMessage[] {
  const issuersByCallId = new Map<string, AgUiMessage[]>();
  for (const message of messages) {
    for (const { id } of message.toolCalls ?? [])
      issuersByCallId.set(id, [...(issuersByCallId.get(id) ?? []), message]);
  }
  const detachedByIssuer = new Map<AgUiMessage, AgUiMessage[]>();
  const answeredIds = new Set<string>();
  let anchor: AgUiMessage | undefined;
  const attached = messages.filter((message) => {
    if (message.role !== 'tool' && !isAnnotation(message)) anchor = message;
    const { toolCallId = '' } = message;
    const [issuer, otherIssuer] = issuersByCallId.get(toolCallId) ?? [];
    // An id that several messages use does not say whose the result is.
    if (!issuer || otherIssuer || answeredIds.has(toolCallId)) return true;
    answeredIds.add(toolCallId);
    if (issuer !== anchor) detachedByIssuer.set(issuer, [...(detachedByIssuer.get(issuer) ?? []), message]);
    return issuer === anchor;
  });
  for (const [issuer, results] of detachedByIssuer)
    attached.splice(findResultIndex(attached, attached.indexOf(issuer)), 0, ...results);
  return attached;
}

/** Returns the index after the results and activities that follow the message at `issuerIndex`. */
export function findResultIndex(messages: AgUiMessage[], issuerIndex: number): number {
  let index = issuerIndex + 1;
  while (messages[index]?.role === 'tool' || messages[index]?.role === 'activity') index++;
  return index;
}

/** Returns the reasoning that has led to `message`. */
function listReasoningBefore(messages: AgUiMessage[], message: AgUiMessage): AgUiMessage[] {
  const earlier = messages.slice(0, messages.indexOf(message));
  return earlier
    .slice(earlier.findLastIndex((other) => !isAnnotation(other)) + 1)
    .filter(({ role }) => role === 'reasoning');
}

/** Known messages keep their position, and new ones are appended. */
export function mergeSnapshot(current: AgUiMessage[], event: ProtocolEvent): AgUiMessage[] {
  const snapshot: AgUiMessage[] = event.messages;
  const shouldKeep = createKeepTest(snapshot, event.metadata);
  const currentIds = new Set(current.map(({ id }) => id));
  const replacements = new Map<string, AgUiMessage>(snapshot.map((message) => [message.id, message]));
  // A server may store a call under another message id than it streamed. The call's result links the two.
  const newIssuersByCallId = new Map<string, AgUiMessage>();
  const retainedCallIds = new Set<string | undefined>();
  for (const message of snapshot) {
    if (currentIds.has(message.id)) retainedCallIds.add(message.toolCallId);
    else for (const { id } of message.toolCalls ?? []) newIssuersByCallId.set(id, message);
  }
  const findNewIssuer = ({ toolCalls }: AgUiMessage): AgUiMessage | undefined =>
    newIssuersByCallId.get(toolCalls?.find(({ id }) => retainedCallIds.has(id))?.id ?? '');
  const merged = new Set<AgUiMessage>();
  for (const message of current) {
    const replacement = replacements.get(message.id);
    const newIssuer = replacement ? undefined : findNewIssuer(message);
    if (newIssuer && !merged.has(newIssuer)) {
      for (const moved of [...listReasoningBefore(snapshot, newIssuer), newIssuer]) {
        merged.delete(moved);
        merged.add(moved);
      }
    } else if (replacement || shouldKeep(message)) merged.add(replacement ?? message);
  }
  return groupToolResults([...new Set([...merged, ...replacements.values()])]);
}
