//go:build zoo

package zoo

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
)

var (
	width = flag.Int("width", 12*runtime.NumCPU(), "runs at a time")
	whole = flag.Bool("whole", false, "run the whole suite against every member")
	runs  = flag.Int("runs", 0, "runs of the false-alarm campaign for each side")
)

// TestZoo holds every member to its verdict. The correct ones take over half of its time, so -short has every fourth of them.
func TestZoo(t *testing.T) {
	var correct, others []Member
	for _, f := range Families() {
		for i, m := range f.Members {
			if !f.Correct {
				others = append(others, m)
			} else if i%4 == 0 || !testing.Short() {
				correct = append(correct, m)
			}
		}
	}
	// The longest runs go first: those of correct members, then those that wait out a hang.
	slices.Reverse(others)
	sideBySide(t, *width, slices.Concat(correct, others), nameOf, func(t *testing.T, m Member) {
		holdToVerdict(t, m, *whole || slices.ContainsFunc(correct, func(c Member) bool { return c.Name == m.Name }))
	})
}

// TestFalseAlarms runs the correct members in turn, under random seeds, and counts what went wrong.
func TestFalseAlarms(t *testing.T) {
	if *runs == 0 {
		t.Skip("give -runs")
	}
	for _, side := range []string{"endpoint", "client"} {
		var members []Member
		for _, f := range Families() {
			for _, m := range f.Members {
				if f.Correct && slices.Contains(m.Sides(), side) {
					members = append(members, m)
				}
			}
		}
		turns := slices.Repeat(members, *runs/len(members)+1)[:*runs]
		busy := (*runs + 2) / 3
		t.Run(side, func(t *testing.T) {
			t.Run("idle", func(t *testing.T) { campaign(t, turns[busy:]) })
			t.Run("busy", func(t *testing.T) {
				for range runtime.NumCPU() {
					go spin(t.Context())
				}
				campaign(t, turns[:busy])
			})
		})
	}
}

func campaign(t *testing.T, turns []Member) {
	var mu sync.Mutex
	var made, alarms, short int
	sideBySide(t, *width, turns, func(m Member) string { return m.Name }, func(t *testing.T, m Member) {
		r := holdToVerdict(t, m, true, "--seed", strconv.Itoa(rand.IntN(1e9)))
		mu.Lock()
		defer mu.Unlock()
		made++
		if len(r.falseAlarms(m)) > 0 {
			alarms++
		} else if t.Failed() {
			short++
		}
	})
	fmt.Printf("%s: %d runs, %d with a false alarm, %d more that missed their verdict\n", t.Name(), made, alarms, short)
}

// spin keeps a core busy.
func spin(ctx context.Context) {
	for ctx.Err() == nil {
		continue
	}
}
