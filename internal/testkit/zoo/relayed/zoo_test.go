//go:build stores

package relayed

import (
	"cmp"
	"strings"
	"testing"
)

// Runs mostly wait, so give these tests a -parallel of more than there are cores.

func TestCorrectMembersEarnTheirLevel(t *testing.T) {
	each(t, correct, func(m member, s *setup) {
		output, exit := s.run("run")
		if got, want := s.report().Certification[m.side()], cmp.Or(m.earns, "exhaustive"); exit != 0 || got != want {
			s.t.Fatalf("exit code %d and level %q; wanted %s\n%s", exit, got, want, output)
		}
	})
}

func TestFaultsAreCaught(t *testing.T) {
	each(t, faults, func(m member, s *setup) {
		if output, exit := s.run("run", "--scenario", m.in); exit != 1 || !m.caughtIn(s.report()) {
			s.t.Fatalf("exit code %d; wanted %s to fail %s, and to name %q\n%s", exit, m.in, m.breaks, m.names, output)
		}
	})
}

// each also has the report of each member verified.
func each(t *testing.T, members []member, test func(member, *setup)) {
	for _, m := range members {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			s := m.install(t)
			test(m, s)
			if verdict, _ := s.run("verify", reportFile); !strings.Contains(verdict, "Its verdicts follow from its histories") {
				t.Errorf("verify says:\n%s", verdict)
			}
		})
	}
}

func (m member) caughtIn(r report) bool {
	for _, scenario := range r.Scenarios {
		for _, f := range scenario.Findings {
			if scenario.ID == m.in && f.Rule == m.breaks && strings.Contains(f.Sent, m.names) {
				return true
			}
		}
	}
	return false
}
