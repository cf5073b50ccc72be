package profile

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/xquare/conformance/internal/xquare/profile/apispec"
	"github.com/xquare/conformance/internal/yamlfile"
)

const deliveryIDHeader = "X-Xq-Delivery"

// Signed reports whether deliveries carry a signature.
func (p *Profile) Signed() bool { return p.doc.Signature.Scheme != "none" }

// NewSecret returns a random webhook secret. Its form suits every scheme.
func (p *Profile) NewSecret() string {
	key := make([]byte, 24)
	rand.Read(key)
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// CheckSecret says why deliveries cannot be signed with the secret, without quoting it.
func (p *Profile) CheckSecret(secret string) error {
	if secret == "" {
		return errors.New("a webhook secret cannot be empty")
	}
	if _, err := standardwebhooks.NewWebhook(secret); err != nil && p.doc.Signature.Scheme == "standard-webhooks" {
		return errors.New("a Standard Webhooks secret is whsec_ followed by base64")
	}
	return nil
}

// DeliveryHeader returns the headers of one attempt. url is the endpoint's, as it was registered.
// An empty secret leaves the signature out.
func (p *Profile) DeliveryHeader(url, secret, deliveryID string, body []byte, now time.Time) (http.Header, error) {
	h := http.Header{"Content-Type": {jsonType}, deliveryIDHeader: {deliveryID}}
	if len(p.doc.Events.Headers) > 0 {
		event, _ := apispec.ParseJSON(body)
		for name, e := range p.shapes.headers {
			if err := setHeader(h, name, e, event); err != nil {
				return nil, err
			}
		}
	}
	switch {
	case secret == "" || !p.Signed():
		return h, nil
	case p.doc.Signature.Scheme == "hmac":
		return h, p.signWithHMAC(h, url, secret, deliveryID, body, now)
	}
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, p.CheckSecret(secret)
	}
	value, err := signer.Sign(deliveryID, now, body)
	h["Webhook-Id"] = []string{deliveryID}
	h["Webhook-Timestamp"] = []string{strconv.FormatInt(now.Unix(), 10)}
	h["Webhook-Signature"] = []string{value}
	return h, err
}

// signWithHMAC keys the HMAC with the secret's text, as it stands.
func (p *Profile) signWithHMAC(h http.Header, url, secret, deliveryID string, body []byte, now time.Time) error {
	s := p.doc.Signature
	timestamp := strconv.FormatInt(now.Unix(), 10)
	text, err := p.shapes.signs.text(signedFields(deliveryID, timestamp, url, body))
	if err != nil {
		return err
	}
	algorithm := sha256.New
	switch s.Algorithm {
	case "sha1":
		algorithm = sha1.New
	case "sha512":
		algorithm = sha512.New
	}
	write := hex.EncodeToString
	switch s.Encoding {
	case "base64":
		write = base64.StdEncoding.EncodeToString
	case "base64url":
		write = base64.RawURLEncoding.EncodeToString
	}
	mac := hmac.New(algorithm, []byte(secret))
	mac.Write([]byte(text))
	if s.TimestampHeader != "" {
		h.Set(s.TimestampHeader, timestamp)
	}
	return setHeader(h, s.Header, p.shapes.signatureValue, signatureFields(deliveryID, timestamp, write(mac.Sum(nil))))
}

func signedFields(deliveryID, timestamp, url string, body []byte) map[string]any {
	return map[string]any{"id": deliveryID, "timestamp": timestamp, "url": url, "body": string(body)}
}

func signatureFields(deliveryID, timestamp, signature string) map[string]any {
	return map[string]any{"id": deliveryID, "timestamp": timestamp, "signature": signature}
}

// setHeader turns control characters into spaces, so that a label cannot end the header.
func setHeader(h http.Header, name string, e *expression, input any) error {
	value, err := e.text(input)
	h.Set(name, strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, value))
	return err
}

// checkSignature refuses settings that would be ignored, and a signature that proves nothing.
func (p *Profile) checkSignature(at *yamlfile.Node) error {
	s := p.doc.Signature
	taken := []string{"Content-Type", "Content-Length", "Host", deliveryIDHeader}
	for _, name := range append(names(p.doc.Events.Headers), s.Header, s.TimestampHeader) {
		if name != "" && slices.Contains(taken, http.CanonicalHeaderKey(name)) {
			return at.Errorf("the header %s of a delivery would be set twice", name)
		}
		taken = append(taken, http.CanonicalHeaderKey(name))
	}
	if s.Scheme != "hmac" {
		if s != (signature{Scheme: s.Scheme}) {
			return at.Errorf("only the scheme hmac takes further keys; write scheme: hmac, or remove them")
		}
		return nil
	}
	one, other := http.Header{}, http.Header{}
	if err := p.signWithHMAC(one, sampleURL, sampleSecret, "dlv", []byte(`{"n":1}`), sampleTime); err != nil {
		return err
	}
	_ = p.signWithHMAC(other, sampleURL, sampleSecret, "dlv", []byte(`{"n":2}`), sampleTime) // as the first did
	if one.Get(s.Header) == other.Get(s.Header) {
		return at.Errorf("the signature is the same for every body; signs needs .body, and value needs .signature")
	}
	return nil
}
