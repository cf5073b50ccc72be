package report

import (
	"crypto/ed25519"

	"github.com/go-json-experiment/json/jsontext"
)

const algorithm = "ed25519"

// Signature covers the RFC 8785 form of the report without its "signature" member.
type Signature struct {
	Algorithm string `json:"algorithm"`
	// PublicKey says who claims to have signed. It proves nothing until it is found among trusted keys.
	PublicKey []byte `json:"public_key"`
	Value     []byte `json:"value"`
}

// Sign signs the report as it stands. Any later change breaks the signature.
func (r *Report) Sign(key ed25519.PrivateKey) error {
	r.Signature = nil
	text, err := encode(r)
	if err != nil {
		return err
	}
	if err := (*jsontext.Value)(&text).Canonicalize(); err != nil {
		return err
	}
	r.signed = text
	r.Signature = &Signature{algorithm, key.Public().(ed25519.PublicKey), ed25519.Sign(key, r.signed)}
	return nil
}

// Signer returns the key that signed the report: nil if it is unsigned or its signature is broken.
func (r *Report) Signer() ed25519.PublicKey {
	s := r.Signature
	if s == nil || s.Algorithm != algorithm || len(s.PublicKey) != ed25519.PublicKeySize ||
		!ed25519.Verify(s.PublicKey, r.signed, s.Value) {
		return nil
	}
	return s.PublicKey
}
