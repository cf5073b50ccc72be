package review

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/xquare/conformance/internal/harness/judge"
	"github.com/xquare/conformance/internal/harness/report"
)

// Reviewer holds what reports are reviewed against.
type Reviewer struct {
	Suite       []judge.Scenario
	ToolVersion string
	Now         time.Time
	// Keys, if there are any, are the only ones whose signature will do.
	Keys   []ed25519.PublicKey
	Policy *Policy
}

// Status is the outcome of a review.
type Status string

// Without a policy the best is Verified, and with one Accepted.
const (
	Accepted    Status = "accepted"
	Verified    Status = "verified"
	Refused     Status = "refused"      // truthful, but short of the policy or of a trusted signature
	NotTruthful Status = "not truthful" // it differs from its own histories or signature
	Unreadable  Status = "unreadable"
)

// Good reports whether nothing speaks against the report.
func (s Status) Good() bool { return s == Accepted || s == Verified }

// Review is the outcome for one file.
type Review struct {
	Path    string
	Status  Status
	Reasons []string
	// Report is nil if the file is unreadable. Its scenarios are dropped, so that many reviews fit in memory.
	Report *report.Report
	// Coverage is that of each side of a truthful report.
	Coverage []report.Coverage
	// Signer is the fingerprint of the key behind a sound signature, and Trusted says that the reviewer knows it.
	Signer  string
	Trusted bool

	otherFile bool
}

// Review reads and reviews a report, given its file or its folder.
func (rv Reviewer) Review(path string) Review {
	v := Review{Path: report.Locate(path)}
	r, err := report.Load(path)
	if err != nil {
		v.Status, v.Reasons = Unreadable, []string{err.Error()}
		v.otherFile = errors.Is(err, report.ErrOtherFile)
		return v
	}
	trusted := rv.Keys
	objections := unsigned(r, rv.Keys)
	if rv.Policy != nil {
		trusted = slices.Concat(trusted, rv.Policy.TrustedKeys)
		objections = slices.Compact(append(rv.Policy.objections(r, rv.Now), objections...))
	}
	if signer := r.Signer(); signer != nil {
		v.Signer, v.Trusted = report.Fingerprint(signer), among(signer, trusted)
	}
	switch differences := r.Verify(rv.Suite, rv.ToolVersion); {
	case len(differences) > 0:
		v.Status, v.Reasons = NotTruthful, differences
	case len(objections) > 0:
		v.Status, v.Reasons = Refused, objections
	case rv.Policy != nil:
		v.Status = Accepted
	default:
		v.Status = Verified
	}
	for _, side := range r.Sides() {
		if v.Truthful() {
			v.Coverage = append(v.Coverage, r.Coverage(side))
		}
	}
	v.Report = r.Head()
	return v
}

// Truthful reports whether the report's verdicts and levels can be repeated.
func (v Review) Truthful() bool { return v.Status != Unreadable && v.Status != NotTruthful }

// unsigned objects unless the report is signed by one of the keys. With no keys it asks nothing.
func unsigned(r *report.Report, keys []ed25519.PublicKey) []string {
	if len(keys) == 0 {
		return nil
	}
	switch signer := r.Signer(); {
	case signer == nil:
		return []string{"it is not signed, and a trusted key's signature is required"}
	case !among(signer, keys):
		return []string{fmt.Sprintf("it is signed with %s, which is not a trusted key", report.Fingerprint(signer))}
	}
	return nil
}

func among(key ed25519.PublicKey, keys []ed25519.PublicKey) bool {
	return slices.ContainsFunc(keys, func(k ed25519.PublicKey) bool { return k.Equal(key) })
}
