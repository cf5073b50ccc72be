// Package harness is the body of xqconform's run and doctor commands: it takes a config through the
// suite and Ginkgo to a report, and tells the console as it goes.
package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/console"
	"github.com/xquare/conformance/internal/profile"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/report/redact"
	"github.com/xquare/conformance/internal/suite"
)

// Target says which vendor to judge, and in which wire format.
type Target struct {
	Config string // its path
	Trust  config.Options
	// Spec and Profile replace those that the config names.
	Spec, Profile string
}

// vendor is a Target whose files have been read.
type vendor struct {
	config  *config.Config
	profile *profile.Profile
}

func (t Target) load(out *console.Console) (vendor, error) {
	t.Trust.Scenarios = ScenarioIDs(suite.Scenarios())
	cfg, err := config.Load(t.Config, t.Trust)
	if err != nil {
		return vendor{}, err
	}
	cfg.Spec, cfg.Profile = cmp.Or(t.Spec, cfg.Spec), cmp.Or(t.Profile, cfg.Profile)
	p, err := profile.Load(cfg.Spec, cfg.Profile)
	if err != nil {
		return vendor{}, err
	}
	for _, warning := range p.Warnings() {
		out.Warn(warning)
	}
	return vendor{cfg, p}, nil
}

// open readies a run, and the redactor that knows its secrets.
func (v vendor) open(ctx context.Context, seed int64) (*suite.Run, *redact.Redactor, error) {
	run, err := suite.Open(ctx, v.config, v.profile, seed)
	if err != nil {
		return nil, nil, redacted(err, report.Redactor(v.config))
	}
	return run, report.Redactor(v.config, run.Secrets()...), nil
}

func (v vendor) name() string {
	return strings.TrimSpace(fmt.Sprint(cmp.Or(v.config.Vendor.Name, "the vendor"), " ", v.config.Vendor.Version))
}

// redacted is for errors that quote a vendor's output.
func redacted(err error, red *redact.Redactor) error { return errors.New(red.String(err.Error())) }
