package server

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/xquare/conformance/internal/version"
	"github.com/xquare/conformance/internal/xquare/engine"
	"github.com/xquare/conformance/internal/xquare/profile"
)

// bodyPatience is how long a receiver's body is waited for. Its status has settled the attempt
// by then, and the body is only for the journal.
const bodyPatience = 500 * time.Millisecond

// sender posts deliveries in the profile's format. It calls the transport itself, so no redirect
// is followed. Nor does the transport send a POST again, unless none of it was written.
type sender struct {
	profile   *profile.Profile
	transport *http.Transport
	userAgent []string
}

func newSender(p *profile.Profile, trust *tls.Config) *sender {
	var protocols http.Protocols
	protocols.SetHTTP1(true) // over HTTP/2 the transport sends some requests again
	return &sender{profile: p, userAgent: []string{"xqmock/" + version.Number}, transport: &http.Transport{
		Protocols:              &protocols,
		TLSClientConfig:        trust,
		DisableCompression:     true,
		MaxIdleConnsPerHost:    64,
		MaxResponseHeaderBytes: maxHeaders,
		// Shorter than receivers keep a connection (gunicorn 2 s, Node 5 s), so that an attempt
		// does not fail on one that is just being closed.
		IdleConnTimeout: time.Second,
	}}
}

func (s *sender) Send(ctx context.Context, p engine.Parcel) (r engine.Receipt) {
	body := s.profile.EncodeEvent(p.Event)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, p.Endpoint.URL, bytes.NewReader(body))
	if err == nil {
		req.Header, err = s.profile.DeliveryHeader(p.Endpoint.URL, p.Endpoint.Secret, p.DeliveryID, body, time.Now())
	}
	if err != nil {
		return engine.Receipt{Err: err}
	}
	req.Header["User-Agent"] = s.userAgent
	r.Transcript = engine.Transcript{RequestHeader: lines(req.Header), RequestBody: body}
	if user := req.URL.User; user != nil {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	res, err := s.transport.RoundTrip(req)
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown {
		err = fmt.Errorf("%w; give the mock the endpoint's CA with --trust-ca", err)
	}
	if err != nil {
		r.Err = err
		return r
	}
	defer res.Body.Close()
	r.Status, r.RetryAfter, r.Transcript.AnswerHeader = res.StatusCode, res.Header.Get("Retry-After"), lines(res.Header)
	if res.ContentLength != 0 && res.StatusCode != http.StatusSwitchingProtocols {
		defer time.AfterFunc(bodyPatience, func() { _ = res.Body.Close() }).Stop()               // which ends the read
		r.Transcript.AnswerBody, err = io.ReadAll(io.LimitReader(res.Body, engine.MaxExcerpt+1)) // one more shows that there is more
		r.Transcript.AnswerClipped = err != nil
	}
	return r
}

func lines(h http.Header) string {
	size := 0
	for name, values := range h {
		size += len(name) + len(": \r\n") + len(values[0])
	}
	var text strings.Builder
	text.Grow(size)
	_ = h.Write(&text) // a Builder takes everything
	return text.String()
}
