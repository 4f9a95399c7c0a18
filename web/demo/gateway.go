package demo

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const gatewayTimeout = 30 * time.Second

// gateway is a client of Hermes Agent's runs API.
type gateway struct{ url string }

func (gateway) isInProcess() bool { return false }

func (g gateway) runJob(ctx context.Context, j job) error {
	runID, err := g.createRun(ctx, j)
	if err != nil {
		return err
	}
	j.onStarted(runID)
	go g.relayAnswers(ctx, runID, j.answers)

	events, err := g.sendRequest(ctx, http.MethodGet, "/"+url.PathEscape(runID)+"/events", "")
	if err != nil {
		return err
	}
	defer func() { _ = events.Close() }()
	lines := bufio.NewScanner(events)
	lines.Buffer(nil, maxBodyBytes)
	for lines.Scan() {
		data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		if string(bytes.TrimSpace(data)) == "[DONE]" {
			break
		}
		var st step
		if ok && json.Unmarshal(data, &st) == nil {
			j.emitStep(st)
		}
	}
	return lines.Err()
}

// relayAnswers posts each of the user's answers to the run, until ctx ends.
func (g gateway) relayAnswers(ctx context.Context, runID string, answers <-chan string) {
	for {
		select {
		case answer := <-answers:
			if body, err := g.sendRequest(ctx, http.MethodPost, "/"+url.PathEscape(runID)+"/approval", encodeJSON(object{"choice": answer})); err == nil {
				_ = body.Close()
			}
		case <-ctx.Done():
			return
		}
	}
}

func (g gateway) createRun(ctx context.Context, j job) (string, error) {
	request := object{"input": j.prompt, "session_id": j.conversationID, "model": cmp.Or(j.model, "default")}
	var history []object
	for _, row := range j.history {
		if role := getString(row, "role"); (role == "user" || role == "assistant") && row["_error"] != true {
			history = append(history, object{"role": role, "content": row["content"]})
		}
	}
	if history != nil {
		request["conversation_history"] = history
	}

	ctx, cancel := context.WithTimeout(ctx, gatewayTimeout)
	defer cancel()
	body, err := g.sendRequest(ctx, http.MethodPost, "", encodeJSON(request))
	if err != nil {
		return "", err
	}
	defer func() { _ = body.Close() }()
	var reply object
	if json.NewDecoder(io.LimitReader(body, 1<<16)).Decode(&reply) != nil || getString(reply, "run_id") == "" {
		return "", errors.New("the gateway returned no run_id")
	}
	return getString(reply, "run_id"), nil
}

func (g gateway) stopRun(ctx context.Context, runID string) error {
	ctx, cancel := context.WithTimeout(ctx, gatewayTimeout)
	defer cancel()
	body, err := g.sendRequest(ctx, http.MethodPost, "/"+url.PathEscape(runID)+"/stop", "{}")
	if err != nil {
		return err
	}
	return body.Close()
}

func (g gateway) sendRequest(ctx context.Context, method, path, body string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, g.url+"/v1/runs"+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the gateway: %w", err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		_ = response.Body.Close()
		return nil, fmt.Errorf("the gateway answered %s", response.Status)
	}
	return response.Body, nil
}
