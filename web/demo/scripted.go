package demo

import (
	"context"
	"strings"
	"time"
)

const (
	wordDelay = 35 * time.Millisecond
	stepDelay = 400 * time.Millisecond
)

// scriptedAgent emits the script that a prompt's keywords select, at about the speed of a model.
type scriptedAgent struct {
	sleep func(context.Context, time.Duration) error
}

func (scriptedAgent) isInProcess() bool { return true }

func (scriptedAgent) stopRun(context.Context, string) error { return nil }

func (a scriptedAgent) runJob(ctx context.Context, j job) error {
	j.onStarted("scripted")
	steps, delayPerWord := selectScript(j.prompt)
	answer := ""
	for _, st := range steps {
		st.Delta = strings.ReplaceAll(st.Delta, answerPlaceholder, answer)
		if err := a.playStep(ctx, j, st, delayPerWord); err != nil {
			return err
		}
		if st.Event == stepApproval || st.Event == stepCall && st.Tool == kindQuestion {
			select {
			case answer = <-j.answers:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		// As in Hermes Agent, a steer is delivered only with a tool result.
		if st.Event == stepResult {
			for _, steer := range j.takeSteers() {
				j.emitStep(newTextStep("Noted: “" + steer + "”. "))
			}
		}
	}
	return nil
}

func (a scriptedAgent) playStep(ctx context.Context, j job, st step, delayPerWord time.Duration) error {
	if st.Event != stepText {
		if err := a.sleep(ctx, stepDelay); err != nil {
			return err
		}
		j.emitStep(st)
		return nil
	}
	for word := range strings.SplitAfterSeq(st.Delta, " ") {
		if err := a.sleep(ctx, delayPerWord); err != nil {
			return err
		}
		j.emitStep(newTextStep(word))
	}
	return nil
}
