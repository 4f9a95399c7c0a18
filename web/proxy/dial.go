package proxy

import (
	"context"
	"net"
)

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: answerTimeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return answerFirstConn{conn}, nil
}

// answerFirstConn leaves it to Read to report a broken connection. Upstream refuses an upload by
// answering 401 or 413 and hanging up, and net/http would drop that answer for the failed write.
type answerFirstConn struct{ net.Conn }

func (c answerFirstConn) Write(p []byte) (int, error) {
	_, _ = c.Conn.Write(p)
	return len(p), nil
}
