package sim

import (
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// operands is a bit set of what a step of an action names.
type operands uint8

const (
	tabOperand operands = 1 << iota
	conversationOperand
	requestKindOperand

	streamOperands  = tabOperand | conversationOperand
	requestOperands = tabOperand | conversationOperand | requestKindOperand
)

// actionGroup lets a random schedule omit some actions, and so repeat the others more often.
type actionGroup uint8

const (
	basicGroup actionGroup = iota
	historyGroup
	rewriteGroup
	draftGroup
	queueGroup
	faultGroup
	reloadGroup
	remoteGroup
	rotationGroup
	rareGroup
	commandGroup
	serverCrashGroup
	interactionGroup
	// groupCount is the number of groups that both modes have.
	groupCount
	announcementGroup
	proxyFaultGroup
)

// action is a kind of step.
type action struct {
	name     string
	operands operands
	group    actionGroup
	// weight is the action's relative probability in a random schedule.
	weight int
	// choiceCount bounds Step.choice in a random schedule.
	choiceCount int
	// execute reports whether the step was possible. If not, nothing has changed.
	execute func(*tab, Step) bool
}

var openAction = &action{"open", streamOperands, basicGroup, 12, 1, (*tab).openConversation}

var actions = []*action{
	openAction,
	{"type", tabOperand, basicGroup, 12, 1, (*tab).typeWord},
	{"submit", tabOperand, basicGroup, 14, 1, (*tab).submitDraft},
	{"post", tabOperand, basicGroup, 8, 1, (*tab).postDraft},
	{"submit-repeated", tabOperand, basicGroup, 8, len(server.RepeatedPrompts), (*tab).submitRepeatedPrompt},
	{"refresh", tabOperand, basicGroup, 4, 1, requestHistory(event.Newest)},
	{"serve", requestOperands, basicGroup, 30, 1, (*tab).serveRequest},
	{"respond", requestOperands, basicGroup, 70, 1, (*tab).deliverResponse},
	{"commit-slice", tabOperand, basicGroup, 90, 1, (*tab).commitNextSlice},
	{"generate", conversationOperand, basicGroup, 25, 1, actOnServer((*server.Server).GenerateEvent)},
	{"finish", conversationOperand, basicGroup, 12, 1, actOnServer((*server.Server).FinishTurn)},
	{"deliver-event", streamOperands, basicGroup, 30, 1, (*tab).deliverNextEvent},
	{"deliver-events", streamOperands, basicGroup, 20, 1, (*tab).deliverAllEvents},
	{"fire-timer", tabOperand, basicGroup, 15, 3, (*tab).fireTimer},
	{"flush", tabOperand, basicGroup, 25, 1, (*tab).fireFlushTimer},
	{"commit-write", tabOperand, basicGroup, 40, 1, (*tab).commitTransaction},
	{"receive", tabOperand, basicGroup, 40, 1, (*tab).receiveBroadcast},
	{"quiesce", 0, basicGroup, 2, 1, func(t *tab, _ Step) bool { t.runUntilIdle(); return true }},

	{"load-older", tabOperand, historyGroup, 4, 1, requestHistory(event.Older)},
	{"load-start", tabOperand, historyGroup, 2, 1, requestHistory(event.Start)},
	{"export", tabOperand, historyGroup, 3, 1, requestHistory(event.Export)},
	{"show-artifacts", tabOperand, historyGroup, 2, 1, requestHistory(event.ShowArtifacts)},
	{"hide-artifacts", tabOperand, historyGroup, 1, 1, requestHistory(event.HideArtifacts)},
	{"add-note", tabOperand, historyGroup, 3, 1, (*tab).addNote},
	{"remove-note", tabOperand, historyGroup, 1, 1, (*tab).removeNote},

	{"undo-last", tabOperand, rewriteGroup, 2, 1, rewriteUnderTicket(undoRequest)},
	{"edit-last", tabOperand, rewriteGroup, 1, 1, rewriteUnderTicket(truncateRequest)},
	{"regenerate-last", tabOperand, rewriteGroup, 1, 1, rewriteUnderTicket(regenerateRequest)},
	{"clear-all", tabOperand, rewriteGroup, 1, 1, rewriteUnderTicket(clearRequest)},
	{"compress-now", tabOperand, rewriteGroup, 2, 1, rewriteUnderTicket(compressRequest)},
	{"undo", tabOperand, rewriteGroup, 3, 1, beginRewrite(event.Undo)},
	{"retry", tabOperand, rewriteGroup, 2, 1, beginRewrite(event.Retry)},
	{"edit-prompt", tabOperand, rewriteGroup, 3, 2, beginRewrite(event.EditPrompt)},
	{"regenerate", tabOperand, rewriteGroup, 2, 1, beginRewrite(event.Regenerate)},
	{"fork", tabOperand, rewriteGroup, 1, 2, beginRewrite(event.Fork)},
	{"clear", tabOperand, rewriteGroup, 1, 1, beginRewrite(event.Clear)},

	{"raise-interaction", conversationOperand, interactionGroup, 8, 2, (*tab).raiseInteraction},
	{"answer-interaction", tabOperand, interactionGroup, 12, 1, (*tab).answerInteraction},
	{"type-in-box", tabOperand, interactionGroup, 12, 3, (*tab).typeInBox},
	{"close-box", tabOperand, interactionGroup, 2, 1, (*tab).closeBox},
	{"steer", tabOperand, interactionGroup, 6, 1, (*tab).steerTurn},

	{"attach", tabOperand, draftGroup, 6, 1, (*tab).attachFile},
	{"detach", tabOperand, draftGroup, 2, 1, (*tab).detachFile},
	{"erase", tabOperand, draftGroup, 2, 1, (*tab).eraseText},
	{"restore-unsent", tabOperand, draftGroup, 6, 2, actOnMessage(true, (*tab).recallMessage)},
	{"discard-unsent", tabOperand, draftGroup, 2, 2, actOnMessage(true, (*tab).discardMessage)},

	{"stop", tabOperand, queueGroup, 6, 1, (*tab).stopTurn},
	{"revise", tabOperand, queueGroup, 4, 2, actOnMessage(false, (*tab).reviseMessage)},
	{"reorder", tabOperand, queueGroup, 4, 1, (*tab).reorderQueue},
	{"combine", tabOperand, queueGroup, 4, 1, (*tab).combineMessages},
	{"recall", tabOperand, queueGroup, 3, 2, actOnMessage(false, (*tab).recallMessage)},
	{"remove", tabOperand, queueGroup, 3, 2, actOnMessage(false, (*tab).discardMessage)},
	{"send-now", tabOperand, queueGroup, 4, 2, actOnMessage(false, (*tab).sendMessageNow)},
	{"resume", tabOperand, queueGroup, 6, 1, (*tab).resumeQueue},

	{"drop", requestOperands, faultGroup, 8, 1, (*tab).dropRequest},
	{"reject", requestOperands, faultGroup, 2, 1, rejectRequest(serverError)},
	{"reject-409", requestOperands, faultGroup, 1, 1, rejectRequest(staleRuntime)},
	{"reject-502", requestOperands, faultGroup, 1, 1, rejectRequest(upstreamDown)},
	{"timeout", requestOperands, faultGroup, 2, 1, abandonSend(timeoutError)},
	{"timeout-524", requestOperands, faultGroup, 2, 1, abandonSend(gatewayTimeout)},
	{"repeat-response", tabOperand, faultGroup, 2, 1, (*tab).repeatResponse},
	{"skip-event", streamOperands, faultGroup, 4, 1, (*tab).skipEvent},
	{"replay", streamOperands, faultGroup, 4, 1, (*tab).replayEvents},
	{"disconnect", streamOperands, faultGroup, 4, 1, (*tab).disconnectStream},
	{"fail-turn", conversationOperand, faultGroup, 3, 1, actOnServer(failTurn)},
	{"go-offline", tabOperand, faultGroup, 1, 1, func(t *tab, _ Step) bool { return t.setOffline(true) }},
	{"go-online", tabOperand, faultGroup, 15, 1, func(t *tab, _ Step) bool { return t.setOffline(false) }},

	{"reload", tabOperand, reloadGroup, 4, 1, (*tab).reloadPage},
	{"crash-page", tabOperand, reloadGroup, 3, 1, (*tab).crashPage},

	{"remote-turn", conversationOperand, remoteGroup, 4, len(server.RepeatedPrompts), (*tab).startRemoteTurn},
	{"remote-undo", conversationOperand, remoteGroup, 2, 1, actOnServer((*server.Server).UndoLastTurn)},
	{"remote-compress", conversationOperand, remoteGroup, 1, 1, actOnServer((*server.Server).CompressTranscript)},
	{"remote-burst", conversationOperand, remoteGroup, 1, 1, actOnServer((*server.Server).StoreBurst)},
	{"remote-draft", conversationOperand, remoteGroup, 3, 2, (*tab).writeRemoteDraft},

	{"rotate-id", conversationOperand, rotationGroup, 5, 1, actOnServer((*server.Server).RotateID)},

	{"fail-storage", tabOperand, rareGroup, 1, 1, (*tab).failStorage},
	{"delete", tabOperand, rareGroup, 1, 1, (*tab).deleteConversation},
	{"evict", streamOperands, rareGroup, 1, 1, (*tab).evictHistories},

	{"send-command", tabOperand, commandGroup, 3, 1, (*tab).sendCommand},
	{"answer-command", tabOperand, commandGroup, 2, 2, (*tab).answerCommand},
	{"complete-command", conversationOperand, commandGroup, 6, 1, (*tab).completeCommand},
	{"observe-results", tabOperand, commandGroup, 4, 1, (*tab).observeResults},

	{"crash-server", 0, serverCrashGroup, 2, 1, (*tab).crashServer},
	{"repair-turn", conversationOperand, serverCrashGroup, 6, 2, (*tab).repairTurn},

	{"announce", streamOperands, announcementGroup, 8, 1, (*tab).announceChange},
	{"restart-proxy", 0, proxyFaultGroup, 2, 1, (*tab).restartProxy},
	{"expire-keys", 0, proxyFaultGroup, 1, 1, (*tab).expireKeys},
	{"lose-upstream-reply", requestOperands, proxyFaultGroup, 4, 1, (*tab).loseUpstreamReply},
}
