// Runs the tools that the server has left to the page.

export interface ClientToolCall {
  toolCallId: string;
  toolName: string;
  input: unknown;
}

/** Returns each output by its call's id. A thrown error is an output, and undefined is none. */
export async function callTools(
  calls: ClientToolCall[],
  threadId: string,
  onToolCall: ((call: { toolCall: ClientToolCall; id: string }) => unknown) | undefined,
): Promise<Map<string, unknown>> {
  const outputs = new Map<string, unknown>();
  for (const toolCall of calls) {
    try {
      const output = await onToolCall?.({ toolCall, id: threadId });
      // An output that is not JSON fails here, as its own call's error.
      if (output !== undefined)
        outputs.set(
          toolCall.toolCallId,
          output instanceof Error ? output : JSON.parse(JSON.stringify(output)),
        );
    } catch (error) {
      outputs.set(toolCall.toolCallId, error instanceof Error ? error : new Error(`${error}`));
    }
  }
  return outputs;
}
