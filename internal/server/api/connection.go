package api

import (
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/xquare/conformance/internal/engine"
)

const (
	// MaxBody is the largest request body, in bytes.
	MaxBody = 1 << 20
	// smallBody is how much is allocated on a Content-Length's word, before any of it has come.
	smallBody = 8 << 10
	// drainFor bounds the reading of a refused body. Closing with input unread would reset the
	// connection, and a client that is still sending would never see the 413.
	drainFor = 5 * time.Second
)

// ReadBody reads a body of up to MaxBody bytes.
func ReadBody(r *http.Request) (body []byte, refusal *engine.Refusal) {
	var err error
	switch {
	case r.ContentLength == 0 || r.ContentLength > MaxBody:
	case r.ContentLength > 0 && r.ContentLength <= smallBody:
		body = make([]byte, r.ContentLength)
		_, err = io.ReadFull(r.Body, body)
	default:
		body, err = io.ReadAll(io.LimitReader(r.Body, MaxBody+1))
	}
	switch {
	case r.ContentLength > MaxBody || len(body) > MaxBody:
		return nil, &engine.Refusal{Code: engine.BodyTooLarge, Message: "A request body has at most 1 MiB."}
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, &engine.Refusal{Code: engine.RequestTimeout, Message: "The request's body took too long to arrive."}
	case err != nil:
		return nil, &engine.Refusal{Code: engine.InvalidRequest, Message: "The request's body could not be read: " + err.Error() + "."}
	}
	return body, nil
}

// Write sends a reply, or breaks the connection as its Break says. It returns in either case.
func Write(w http.ResponseWriter, reply Reply) {
	if reply.Break == "" && reply.leftover == nil {
		maps.Copy(w.Header(), reply.Header)
		w.WriteHeader(reply.Status)
		_, _ = w.Write(reply.Body) // a client that has gone is not an error of ours
		return
	}
	conn := http.NewResponseController(w)
	switch reply.Break {
	case "":
		_ = conn.EnableFullDuplex()
		send(w, reply, len(reply.Body), len(reply.Body))
		_ = conn.SetReadDeadline(time.Now().Add(drainFor))
		_, _ = io.Copy(io.Discard, reply.leftover)
		return
	case engine.Truncate:
		send(w, reply, len(reply.Body)/2, max(1, len(reply.Body)))
	}
	raw, _, err := conn.Hijack()
	if err != nil {
		panic(http.ErrAbortHandler) // net/http's own way to end a request with no answer
	}
	if tcp, ok := raw.(*net.TCPConn); ok && reply.Break == engine.Reset {
		_ = tcp.SetLinger(0)
	}
	_ = raw.Close()
}

// send flushes the last answer of a connection: sent bytes of its body, under a length of promised.
func send(w http.ResponseWriter, reply Reply, sent, promised int) {
	maps.Copy(w.Header(), reply.Header)
	w.Header().Set("Connection", "close")
	w.Header().Set("Content-Length", strconv.Itoa(promised))
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body[:sent])
	_ = http.NewResponseController(w).Flush()
}
