package review

import (
	"crypto/ed25519"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/report"
)

// Desk holds what reports are reviewed against.
type Desk struct {
	Suite       []catalog.Scenario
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
	// Signer is the fingerprint of the key behind a sound signature, and Trusted says that the desk knows it.
	Signer  string
	Trusted bool
}

// Review reads and reviews a report, given its file or its folder.
func (d Desk) Review(path string) Review {
	v := Review{Path: report.Locate(path)}
	r, err := report.Load(path)
	if err != nil {
		v.Status, v.Reasons = Unreadable, []string{err.Error()}
		return v
	}
	trusted := d.Keys
	objections := distrust(r, d.Keys)
	if d.Policy != nil {
		trusted = slices.Concat(trusted, d.Policy.TrustedKeys)
		objections = slices.Compact(append(d.Policy.objections(r, d.Now), objections...))
	}
	if signer := r.Signer(); signer != nil {
		v.Signer, v.Trusted = report.Fingerprint(signer), among(signer, trusted)
	}
	switch lies := r.Verify(d.Suite, d.ToolVersion); {
	case len(lies) > 0:
		v.Status, v.Reasons = NotTruthful, lies
	case len(objections) > 0:
		v.Status, v.Reasons = Refused, objections
	case d.Policy != nil:
		v.Status = Accepted
	default:
		v.Status = Verified
	}
	v.Report = r.Head()
	return v
}

// Truthful reports whether the report's verdicts and levels can be repeated.
func (v Review) Truthful() bool { return v.Status != Unreadable && v.Status != NotTruthful }

// ReviewAll reviews each file, and the reports in each folder. A path that yields none is unreadable.
func (d Desk) ReviewAll(paths []string) []Review {
	var reviews []Review
	seen := map[string]bool{}
	for _, path := range paths {
		for _, file := range find(path) {
			if whole, _ := filepath.Abs(file); !seen[whole] {
				seen[whole] = true
				reviews = append(reviews, d.Review(file))
			}
		}
	}
	return reviews
}

// find returns a folder's own report.json if it has one. Otherwise it takes the folder for an inbox:
// any JSON file in it, and every report.json below it. A subfolder that cannot be listed is returned
// too, so that the review says so.
func find(path string) []string {
	if _, err := os.Stat(report.Locate(path)); err == nil {
		return []string{report.Locate(path)}
	}
	var files []string
	_ = fs.WalkDir(os.DirFS(path), ".", func(name string, entry fs.DirEntry, err error) error {
		loose := filepath.Dir(name) == "." && filepath.Ext(name) == ".json"
		if err != nil || !entry.IsDir() && (loose || entry.Name() == report.FileName) {
			files = append(files, filepath.Join(path, name))
		}
		return nil
	})
	if len(files) == 0 {
		return []string{path}
	}
	return files
}

// distrust objects unless the report is signed by one of the keys. With no keys it asks nothing.
func distrust(r *report.Report, keys []ed25519.PublicKey) []string {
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
