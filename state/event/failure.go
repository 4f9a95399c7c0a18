package event

// Failure is what the host knows of a request that failed.
type Failure struct {
	// Status is HTTP's, or zero if no answer came.
	Status float64
	// Name is that of the JavaScript error.
	Name string
	// Unsent is a proxy's report that the request never reached the server.
	Unsent bool
	// NotBusy marks a 409 whose cause is not a running turn.
	NotBusy   bool
	KeyStatus KeyStatus
}

// KeyStatus is what a response says of its request's idempotency key.
type KeyStatus uint8

// The statuses of a key.
const (
	// KeyUnchecked means that the response did not come from the key store, so it concerns only this attempt.
	KeyUnchecked KeyStatus = iota
	// KeyHonoured means that this is the key's first response, which is conclusive for all attempts.
	KeyHonoured
	// KeyExpired means that this attempt was not forwarded, and that no later one with the key will be.
	KeyExpired
)

// Names lists the statuses in order of value.
func (KeyStatus) Names() []string { return []string{"", "honoured", "expired"} }

// KeyVerdict is what follows the failure of a request that has an idempotency key.
type KeyVerdict uint8

// The verdicts.
const (
	// AcceptFailure means that the failure stands for all attempts.
	AcceptFailure KeyVerdict = iota
	// RepeatRequest means that the request is made again under its key.
	RepeatRequest
	// ReplaceKey means that no attempt has reached the server, and that the request needs a new key.
	ReplaceKey
	// CheckByRead means that an earlier attempt may have reached the server, and that no retry can show it.
	CheckByRead
)

// GetKeyVerdict classifies the failure of a keyed request. isRetry means that an earlier attempt had the same key.
func (f Failure) GetKeyVerdict(isRetry bool) KeyVerdict {
	switch {
	case f.KeyStatus == KeyHonoured:
		return AcceptFailure
	case f.KeyStatus == KeyExpired && isRetry:
		return CheckByRead
	case f.KeyStatus == KeyExpired:
		return ReplaceKey
	case f.GetSendStep() == Lost:
		return RepeatRequest
	case !isRetry:
		return AcceptFailure
	case f.Status != 0 && !f.IsPermanent():
		return RepeatRequest
	}
	return CheckByRead
}

// IsPermanent reports whether trying again cannot help, and so whether a rewrite certainly did not happen.
func (f Failure) IsPermanent() bool {
	return f.Status >= 400 && f.Status < 500 && f.Status != 408 && f.Status != 429
}

// GetSendStep classifies a failed send. One that failed in the network or at a gateway may have arrived.
func (f Failure) GetSendStep() Step {
	isNetworkError := false
	switch f.Name {
	case "TypeError", "TimeoutError", "AbortError", "NetworkError", "SyntaxError":
		isNetworkError = f.Status == 0
	}
	switch {
	case f.Status == 409 && !f.NotBusy || f.Unsent:
		return Busy
	case isNetworkError || f.Status == 502 || f.Status == 504 || f.Status >= 520 && f.Status <= 524:
		return Lost
	}
	return Refused
}
