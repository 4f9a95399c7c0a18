import {
  createContext,
  createElement,
  type ReactElement,
  type ReactNode,
  useContext,
  useEffect,
  useRef,
  useState,
  useSyncExternalStore,
} from 'react';
import { type Backend, type Core, createCore, type Message, type Options, type Problem } from 'turnkeep';
import { connect } from 'turnkeep/backend';
import { type CoreState, CoreStore, INITIAL_STATE, toError } from './core-store.js';

export interface TurnkeepProviderProps<M = Message> extends Omit<Options<M>, 'profile'> {
  /** Whose stored data to show. Another value closes the core, and remounts the children with a new one. */
  profile?: string | undefined;
  /** Creates the backend to connect. It is called once for each core. */
  backend?: (core: Core<M>) => Backend<unknown, M>;
  children?: ReactNode;
}

const StoreContext = createContext<CoreStore | undefined>(undefined);

async function loadCore<M>(store: CoreStore, getProps: () => TurnkeepProviderProps<M>): Promise<Core<M>> {
  const { backend, children: _children, profile = 'default', ...options } = getProps();
  const handleProblem = (problem: Problem): void => {
    const { code, error, conversationId } = problem;
    const { core } = store.getState();
    if (code === 'send' && core) store.setSendError(core.chat(conversationId), toError(error));
    const { onProblem } = getProps();
    if (onProblem) onProblem(problem);
    else console.warn(`Turnkeep: ${code}:`, error);
  };
  const core = await createCore<M>({ ...options, profile, onProblem: handleProblem });
  try {
    if (backend) connect(core, backend(core));
  } catch (error) {
    core.close();
    throw error;
  }
  return core;
}

function ProfileProvider<M>(props: TurnkeepProviderProps<M>): ReactElement {
  const [store] = useState(() => new CoreStore());
  const latestProps = useRef(props);
  useEffect(() => {
    latestProps.current = props;
  });
  useEffect(() => store.retainCore(() => loadCore(store, () => latestProps.current)), [store]);
  return createElement(StoreContext.Provider, { value: store }, props.children);
}

/** Creates a core in the browser, and closes it on unmount. The children render at once, also on a server. */
export function TurnkeepProvider<M = Message>(props: TurnkeepProviderProps<M>): ReactElement {
  return createElement(ProfileProvider<M>, { ...props, key: props.profile ?? 'default' });
}

export function useCoreStore(): CoreStore {
  const store = useContext(StoreContext);
  if (!store) throw new Error('useChat and useCore must be called inside a <TurnkeepProvider>');
  return store;
}

/** During hydration it selects from the initial state, even if the core has loaded by then. */
export const useCoreState = <Part>(store: CoreStore, selectPart: (state: CoreState) => Part): Part =>
  useSyncExternalStore(
    store.subscribe,
    () => selectPart(store.getState()),
    () => selectPart(INITIAL_STATE),
  );

/** Returns the provider's core, or undefined until it has loaded. */
export function useCore<M = Message>(): Core<M> | undefined {
  return useCoreState(useCoreStore(), (state) => state.core) as Core<M> | undefined;
}
