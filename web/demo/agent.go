package demo

import "context"

// agent answers prompts. Its methods are called without the server's lock.
type agent interface {
	// runJob blocks until the answer has ended, has failed or has been cancelled through ctx.
	runJob(ctx context.Context, j job) error
	// stopRun requests the end of the run whose ID was passed to job.onStarted.
	stopRun(ctx context.Context, runID string) error
	// isInProcess reports whether every turn behaves as on Hermes WebUI's in-process backend.
	isInProcess() bool
}

// job is one prompt and the callbacks that report to its turn.
type job struct {
	conversationID, model, prompt string
	history                       []object

	onStarted  func(runID string)
	emitStep   func(step)
	takeSteers func() []string // returns the steers delivered since the last call
	answers    <-chan string   // has the user's answer to each approval and question
}

// The events of the runs API. stepCompress, stepGoal and stepInProcess are extensions of this backend.
const (
	stepText      = "message.delta"
	stepReasoning = "reasoning.available"
	stepCall      = "tool.started"
	stepResult    = "tool.completed"
	stepApproval  = "approval.request"
	stepGoal      = "goal.status"
	stepCompress  = "session.compress"
	stepInProcess = "run.in_process"
	stepCompleted = "run.completed"
	stepFailed    = "run.failed"
	stepCancelled = "run.cancelled"
)

// step is one frame of the runs API. The scripted agent emits the same frames.
type step struct {
	Event       string `json:"event"`
	Delta       string `json:"delta"`
	Text        string `json:"text"`
	Tool        string `json:"tool"`
	CallID      string `json:"tool_call_id"`
	Args        object `json:"args"`
	Preview     string `json:"preview"`
	Error       any    `json:"error"` // a message or a flag
	Output      string `json:"output"`
	InPlace     bool   `json:"in_place"` // the compression keeps the conversation ID
	Usage       object `json:"usage"`
	Command     string `json:"command"`
	Description string `json:"description"`

	// The workspace changes of a scripted tool, by relative path.
	writtenFiles map[string]string
	deletedPath  string
}

func (st step) hasError() bool { return st.Error != nil && st.Error != false && st.Error != "" }
