package profile

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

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
	if _, err := standardwebhooks.NewWebhook(secret); err != nil || secret == "" {
		return errors.New("a Standard Webhooks secret is whsec_ followed by base64")
	}
	return nil
}

// DeliveryHeader returns the headers of one attempt. An empty secret leaves the signature out.
func (p *Profile) DeliveryHeader(secret, deliveryID string, body []byte, now time.Time) (http.Header, error) {
	h := http.Header{"Content-Type": {"application/json"}, "X-Xq-Delivery": {deliveryID}}
	if secret == "" {
		return h, nil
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
