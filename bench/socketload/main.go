// Command socketload measures bin/turnkeep with 200 sockets and 1,000 streams, and prints the figures as JSON.
// It needs Linux's /proc.
package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/coder/websocket"
)

const (
	socketCount      = 200
	streamsPerSocket = 5
	eventInterval    = 100 * time.Millisecond
	warmUpTime       = 2 * time.Second
	measuredTime     = 5 * time.Second
	// idleTimeout is longer than the proxy keeps an idle connection to upstream.
	idleTimeout = 25 * time.Second
)

var (
	startedAt     = time.Now()
	sentAtPattern = regexp.MustCompile(`"sentAt": (\d+)}`)
)

func requireValue[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func serveUpstream(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/api/chat/stream" {
		_, _ = io.WriteString(w, `{"auth_enabled":false}`)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for delay := rand.N(eventInterval); ; delay = eventInterval {
		select {
		case <-time.After(delay):
		case <-r.Context().Done():
			return
		}
		fmt.Fprintf(w, "event: token\ndata: {\"text\": \"word\", \"sentAt\": %d}\n\n", time.Since(startedAt))
		_ = http.NewResponseController(w).Flush()
	}
}

// measureLatency runs clientCount clients, each of which passes what it receives to its callback until ctx ends.
// It returns the median time from an event's write to its receipt, in milliseconds.
func measureLatency(clientCount int, runClient func(ctx context.Context, index int, receive func([]byte))) float64 {
	ctx, cancel := context.WithTimeout(context.Background(), warmUpTime+measuredTime)
	defer cancel()
	measuredFrom := time.Since(startedAt) + warmUpTime
	latencies := make([][]time.Duration, clientCount)
	var clients sync.WaitGroup
	for index := range clientCount {
		clients.Go(func() {
			runClient(ctx, index, func(data []byte) {
				now := time.Since(startedAt)
				for _, match := range sentAtPattern.FindAllSubmatch(data, -1) {
					if now > measuredFrom {
						latencies[index] = append(latencies[index], now-time.Duration(requireValue(strconv.Atoi(string(match[1])))))
					}
				}
			})
		})
	}
	clients.Wait()
	all := slices.Sorted(slices.Values(slices.Concat(latencies...)))
	if expected := socketCount * streamsPerSocket * int(measuredTime/eventInterval); len(all) < expected*9/10 {
		log.Panicf("received %d events; expected about %d", len(all), expected)
	}
	return all[len(all)/2].Seconds() * 1000
}

func readOverHTTP(ctx context.Context, url string, receive func([]byte)) {
	request := requireValue(http.NewRequestWithContext(ctx, http.MethodGet, url+"/api/chat/stream", nil))
	body := requireValue(http.DefaultClient.Do(request)).Body
	defer body.Close()
	for lines := bufio.NewScanner(body); lines.Scan(); {
		receive(lines.Bytes())
	}
}

func readOverSocket(ctx context.Context, url string, index int, receive func([]byte)) {
	conn, _, err := websocket.Dial(ctx, fmt.Sprint(url, "/api/turnkeep/socket?client=", index), nil)
	defer func() { _ = requireValue(conn, err).CloseNow() }()
	for id := 1; err == nil && id <= streamsPerSocket; id++ {
		err = conn.Write(ctx, websocket.MessageText, fmt.Appendf(nil, `{"type":"open","id":%d,"path":"api/chat/stream","trim":true}`, id))
	}
	for err == nil {
		_, data, readErr := conn.Read(ctx)
		if readErr != nil {
			return
		}
		receive(data)
	}
}

func main() {
	upstream := httptest.NewServer(http.HandlerFunc(serveUpstream))
	proxy := exec.Command("bin/turnkeep", "--upstream", upstream.URL, "--listen", "127.0.0.1:0")
	var stacks bytes.Buffer
	proxy.Stderr = &stacks
	output := bufio.NewReader(requireValue(proxy.StdoutPipe()))
	requireValue(0, proxy.Start())
	proxyURL := regexp.MustCompile(`http://[\d.:]+\d`).FindString(requireValue(output.ReadString('\n')))
	procPath := fmt.Sprint("/proc/", proxy.Process.Pid)
	countDescriptors := func() int { return len(requireValue(os.ReadDir(procPath + "/fd"))) }
	descriptorCount := countDescriptors()

	direct := measureLatency(socketCount*streamsPerSocket, func(ctx context.Context, _ int, receive func([]byte)) {
		readOverHTTP(ctx, upstream.URL, receive)
	})
	proxied := measureLatency(socketCount, func(ctx context.Context, index int, receive func([]byte)) {
		readOverSocket(ctx, proxyURL, index, receive)
	})
	peakKiB := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(requireValue(os.ReadFile(procPath + "/status")))[1]
	time.Sleep(idleTimeout)
	leftDescriptors := max(countDescriptors()-descriptorCount, 0)
	// On this signal the Go runtime prints every goroutine's stack, and exits.
	_ = proxy.Process.Signal(syscall.SIGQUIT)
	_ = proxy.Wait()
	requestStacks := regexp.MustCompile(`(?m)^created by (.*/web/protocol|.*/websocket|sync\.|net/http)`)
	requireValue(0, json.NewEncoder(os.Stdout).Encode(map[string]any{
		"addedMs":         proxied - direct,
		"peakBytes":       requireValue(strconv.Atoi(string(peakKiB))) << 10,
		"leftDescriptors": leftDescriptors,
		"leftGoroutines":  len(requestStacks.FindAll(stacks.Bytes(), -1)),
	}))
}
