import type { JSX } from 'preact';
import type { Chat, Interaction } from 'turnkeep';
import { ignoreRepeatedClick } from '../ui/clicks.ts';
import { reportFailure } from './actions.ts';
import { submitOnEnter } from './Editable.tsx';
import { useInputText, useView } from './hooks.ts';

const APPROVAL_LABELS: Record<string, string> = {
  once: 'Allow once',
  session: 'Allow in this conversation',
  always: 'Always allow',
  deny: 'Deny',
};

function InteractionCard({ chat, interaction }: { chat: Chat; interaction: Interaction }): JSX.Element {
  const { id, kind, text, choices = [], state } = interaction;
  const answerText = useInputText(chat, id) ?? '';
  const sendAnswer = (answer: string): unknown => reportFailure('Answering', chat.respond(id, answer));
  const handleSubmit = (event: Event): void => {
    event.preventDefault();
    if (answerText.trim()) sendAnswer(answerText);
  };
  return (
    <form
      class="interaction"
      aria-label={kind === 'approval' ? 'Approval' : 'Question'}
      onSubmit={handleSubmit}
    >
      <fieldset disabled={state === 'submitting'}>
        {kind === 'approval' ? (
          <p>
            The agent asks to run <code>{text}</code>
          </p>
        ) : (
          <p>{text}</p>
        )}
        {choices.map((choice) => (
          <button
            key={choice}
            type="button"
            class="outlined"
            onClick={ignoreRepeatedClick(() => sendAnswer(choice))}
          >
            {(kind === 'approval' && APPROVAL_LABELS[choice]) || choice}
          </button>
        ))}
        {kind === 'question' && (
          <div class="editor">
            <textarea
              aria-label="Your answer"
              required
              value={answerText}
              onInput={(event) => chat.inputs.edit(id, event.currentTarget.value)}
              onKeyDown={submitOnEnter}
            />
            <button type="submit" class="primary">
              Answer
            </button>
          </div>
        )}
      </fieldset>
    </form>
  );
}

/** The approvals and questions that wait for the user. */
export function Interactions({ chat }: { chat: Chat }): JSX.Element {
  const interactions = useView(chat, (view) => view.interactions);
  return (
    <div aria-live="polite">
      {interactions.map((interaction) => (
        <InteractionCard key={interaction.id} chat={chat} interaction={interaction} />
      ))}
    </div>
  );
}
