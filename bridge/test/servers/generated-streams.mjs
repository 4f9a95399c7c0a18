// Seeded generators of valid event streams, for each protocol.

export function createRandom(seed) {
  let state = seed * 2654435761 + 1;
  const getInteger = (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  const pickItem = (items) => items[getInteger(items.length)];
  return { getInteger, pickItem, addSometimes: (fields) => (getInteger(3) ? {} : fields) };
}

const TEXTS = ['a', ' b', '\n\n', 'data: x', '日本', '👩‍👧', '"', '\\', '\r', '<b>'];
const INPUTS = [{}, { path: 'a.ts', content: 'x\n"y"' }, { list: [1, { deep: null }] }];

/** Merges the lanes at random, and keeps the order within each. */
function interleaveLanes(lanes, { pickItem }) {
  const merged = [];
  for (let open = lanes; open.length; open = open.filter((lane) => lane.length))
    merged.push(pickItem(open).shift());
  return merged;
}

const createList = (count, createItem) => Array.from({ length: count }, (_, index) => createItem(index));
const splitText = (text) => text.match(/.{1,7}/gs);

export function generateUiChunks(random, turnId) {
  const { getInteger, pickItem, addSometimes } = random;
  const addProviderMetadata = () => addSometimes({ providerMetadata: { mock: { value: getInteger(9) } } });
  const createMetadata = () => ({
    messageMetadata: { usage: { [pickItem(['in', 'out'])]: getInteger(9) }, list: [getInteger(9)] },
  });
  const createTextLane = (kind) => (id) => [
    { type: `${kind}-start`, id, ...addProviderMetadata() },
    ...createList(getInteger(4), () => ({
      type: `${kind}-delta`,
      id,
      delta: pickItem(TEXTS),
      ...addProviderMetadata(),
    })),
    { type: `${kind}-end`, id, ...addProviderMetadata() },
  ];
  function createToolLane(id, step) {
    const toolCallId = `${turnId}-${step}-${id}`;
    const shared = {
      toolCallId,
      ...addSometimes({ dynamic: true }),
      ...addSometimes({ providerExecuted: true }),
    };
    const call = {
      ...shared,
      toolName: pickItem(['search', 'write-file']),
      ...addSometimes({ title: 'Title' }),
    };
    const input = pickItem(INPUTS);
    const deltas = splitText(JSON.stringify(input)).map((inputTextDelta) => ({
      type: 'tool-input-delta',
      toolCallId,
      inputTextDelta,
    }));
    const available = { type: 'tool-input-available', ...call, input, ...addProviderMetadata() };
    const createOutput = (fields) => ({
      type: 'tool-output-available',
      ...shared,
      output: pickItem([...INPUTS, 'text', null]),
      ...fields,
    });
    const error = { type: 'tool-output-error', ...shared, errorText: 'Failed' };
    const approval = { type: 'tool-approval-request', toolCallId, approvalId: `approval-${toolCallId}` };
    return [
      ...pickItem([[], [{ type: 'tool-input-start', ...call }, ...deltas]]),
      ...pickItem([
        [available, createOutput(addProviderMetadata())],
        [available, createOutput({ preliminary: true }), createOutput()],
        [available, error],
        [{ type: 'tool-input-error', ...call, input: '{"bad', errorText: 'Invalid' }, error],
        [available, approval, { type: 'tool-output-denied', toolCallId }],
        [available, approval, createOutput()],
      ]),
    ];
  }
  const laneCreators = [
    createTextLane('text'),
    createTextLane('text'),
    createTextLane('reasoning'),
    createToolLane,
    createToolLane,
    (sourceId) => [
      { type: 'source-url', sourceId, url: 'https://example.com/', ...addSometimes({ title: 'Title' }) },
    ],
    (sourceId) => [
      {
        type: 'source-document',
        sourceId,
        mediaType: 'text/plain',
        title: 'Title',
        ...addProviderMetadata(),
      },
    ],
    () => [{ type: 'file', url: 'data:text/plain,a', mediaType: 'text/plain' }],
    () =>
      createList(2, (data) => ({
        type: pickItem(['data-a', 'data-b']),
        data,
        ...pickItem([{}, { id: 'x' }, { transient: true }]),
      })),
    () => [{ type: 'message-metadata', ...createMetadata() }],
  ];
  const createStep = (step) => [
    { type: 'start-step' },
    ...interleaveLanes(
      [
        createTextLane('text')('first'),
        ...createList(getInteger(4), (index) => pickItem(laneCreators)(`${index}`, step)),
      ],
      random,
    ),
    { type: 'finish-step' },
  ];
  return [
    { type: 'start', messageId: turnId, ...addSometimes(createMetadata()) },
    ...createList(1 + getInteger(3), createStep).flat(),
    pickItem([
      { type: 'finish' },
      { type: 'finish', ...createMetadata() },
      { type: 'error', errorText: 'Failed' },
    ]),
  ];
}

/** `history` is what the request carried. A snapshot repeats it, as a server's would. */
export function generateAgUiEvents(random, turnId, history) {
  const { getInteger, pickItem, addSometimes } = random;
  const addMetadata = () => addSometimes({ metadata: { [pickItem(['a', 'b'])]: getInteger(9) } });
  let stored = [...history];
  function createTextLane(prefix, role, messageId) {
    const deltas = createList(1 + getInteger(3), () => pickItem(TEXTS));
    if (role === 'assistant' || getInteger(2)) stored.push({ id: messageId, role, content: deltas.join('') });
    return [
      { type: `${prefix}_START`, messageId, role, ...addMetadata() },
      ...deltas.map((delta) => ({ type: `${prefix}_CONTENT`, messageId, delta, ...addMetadata() })),
      { type: `${prefix}_END`, messageId, ...addMetadata() },
    ];
  }
  function createToolLane(id, isChunked) {
    const [toolCallId, args] = [`call-${id}`, JSON.stringify(pickItem(INPUTS))];
    const start = { toolCallId, toolCallName: 'search', ...addSometimes({ parentMessageId: id }) };
    const call = { id: toolCallId, type: 'function', function: { name: 'search', arguments: args } };
    const result = { id: `result-${id}`, role: 'tool', toolCallId, content: pickItem(TEXTS) };
    // Without a parent, the stored message has another id than the streamed one.
    stored.push({ id, role: 'assistant', toolCalls: [call] }, result);
    return [
      ...(isChunked
        ? splitText(args).map((delta, index) => ({
            type: 'TOOL_CALL_CHUNK',
            delta,
            ...(index ? addSometimes({ toolCallId }) : start),
          }))
        : [
            { type: 'TOOL_CALL_START', ...start, ...addMetadata() },
            ...splitText(args).map((delta) => ({ type: 'TOOL_CALL_ARGS', toolCallId, delta })),
            { type: 'TOOL_CALL_END', toolCallId, ...addMetadata() },
          ]),
      {
        type: 'TOOL_CALL_RESULT',
        messageId: result.id,
        toolCallId,
        content: result.content,
        ...addMetadata(),
      },
    ];
  }
  const createPatch = (path) => [{ op: 'add', path, value: getInteger(9) }];
  const laneCreators = [
    (id) => createTextLane('TEXT_MESSAGE', 'assistant', id),
    (id) => [
      ...createTextLane('REASONING_MESSAGE', 'reasoning', id),
      { type: 'REASONING_ENCRYPTED_VALUE', subtype: 'message', entityId: id, encryptedValue: 'x' },
    ],
    (id) => createToolLane(id, false),
    (messageId) => [
      {
        type: 'ACTIVITY_SNAPSHOT',
        messageId,
        activityType: 'plan',
        content: { steps: [] },
        ...addMetadata(),
      },
      { type: 'ACTIVITY_DELTA', messageId, activityType: 'plan', patch: createPatch('/steps/-') },
      pickItem([
        { type: 'CUSTOM', name: 'a', value: 1 },
        {
          type: 'ACTIVITY_SNAPSHOT',
          messageId,
          activityType: 'plan',
          content: { done: true },
          replace: !getInteger(2),
        },
      ]),
    ],
    () => [{ type: 'STATE_SNAPSHOT', snapshot: { count: getInteger(9) } }],
    () => [{ type: 'STATE_DELTA', delta: createPatch(pickItem(['/a', '/b~1c'])) }],
  ];
  const blockCreators = [
    (id) =>
      interleaveLanes(
        createList(1 + getInteger(4), (index) => pickItem(laneCreators)(`${id}-${index}`)),
        random,
      ),
    (id) =>
      interleaveLanes(
        createList(2, (index) => pickItem(laneCreators)(`${id}-${index}`)),
        random,
      ),
    (id) => createToolLane(id, true),
    (messageId) => {
      const [type, role] = pickItem([
        ['TEXT_MESSAGE_CHUNK', 'assistant'],
        ['REASONING_MESSAGE_CHUNK', 'reasoning'],
      ]);
      stored.push({ id: messageId, role, content: 'ab' });
      return [
        { type, messageId, delta: 'a', ...addMetadata() },
        { type, delta: 'b', ...addSometimes({ messageId }) },
      ];
    },
    (id) => {
      if (getInteger(2)) stored.push({ id, role: 'assistant', content: 'Only in the snapshot' });
      if (!getInteger(4))
        stored = stored.filter(
          (message, index) => index !== 1 || message.toolCalls || message.role === 'user',
        );
      return [{ type: 'MESSAGES_SNAPSHOT', messages: [...stored] }];
    },
  ];
  const run = { threadId: 'a', runId: turnId };
  return [
    { type: 'RUN_STARTED', ...run },
    ...createList(1 + getInteger(4), (index) => pickItem(blockCreators)(`${turnId}-${index}`)).flat(),
    pickItem([
      { type: 'RUN_FINISHED', ...run },
      { type: 'RUN_FINISHED', ...run },
      { type: 'RUN_ERROR', message: 'Failed' },
    ]),
  ];
}
