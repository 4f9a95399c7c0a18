package event

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFailedSendIsLostOnlyIfItMayHaveArrived(t *testing.T) {
	for expected, failures := range map[Step][]Failure{
		Busy: {{Status: 409}, {Status: 502, Unsent: true}},
		Lost: {
			{Status: 502},
			{Status: 504},
			{Status: 520},
			{Status: 524},
			{Name: "TypeError"},
			{Name: "TimeoutError"},
			{Name: "AbortError"},
			{Name: "NetworkError"},
			{Name: "SyntaxError"},
		},
		Refused: {
			{Status: 409, NotBusy: true},
			{Status: 519},
			{Status: 525},
			{},
			{Name: "Error"},
			{Status: 400},
			{Status: 500},
			{Status: 503},
			{Status: 413, Name: "TypeError"},
		},
	} {
		for _, failure := range failures {
			assert.Equal(t, expected, failure.GetSendStep(), "%+v", failure)
		}
	}
}

func TestOnlyAClientErrorIsPermanent(t *testing.T) {
	for status, expected := range map[float64]bool{
		0: false, 399: false, 400: true, 404: true, 408: false, 429: false, 499: true, 500: false,
	} {
		assert.Equal(t, expected, Failure{Status: status}.IsPermanent(), "status %v", status)
	}
}

func TestAKeyedFailureIsConclusiveOnlyForTheAttemptsThatItCovers(t *testing.T) {
	for failure, expected := range map[Failure][2]KeyVerdict{
		{Status: 502, KeyStatus: KeyHonoured}: {AcceptFailure, AcceptFailure},
		{Status: 409, KeyStatus: KeyExpired}:  {ReplaceKey, CheckByRead},
		{Name: "TypeError"}:                   {RepeatRequest, RepeatRequest},
		{Status: 524}:                         {RepeatRequest, RepeatRequest},
		{Status: 503}:                         {AcceptFailure, RepeatRequest},
		{Status: 502, Unsent: true}:           {AcceptFailure, RepeatRequest},
		{Status: 403}:                         {AcceptFailure, CheckByRead},
		{Name: "Error"}:                       {AcceptFailure, CheckByRead},
	} {
		assert.Equal(t, expected, [2]KeyVerdict{failure.GetKeyVerdict(false), failure.GetKeyVerdict(true)}, "%+v", failure)
	}
}
