package engine

import (
	"errors"
	"math"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// waits are the contract's waits after attempts 1 to 7.
var waits = [...]time.Duration{time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 6 * time.Hour, 12 * time.Hour, 24 * time.Hour}

const (
	maxAttempts = len(waits) + 1
	jitterShare = 0.1
)

// Verdict is what the contract makes of an attempt's answer.
type Verdict string

// The four kinds of answer.
const (
	Accepted  Verdict = "accepted"
	Retryable Verdict = "retryable"
	Gone      Verdict = "gone"
	Final     Verdict = "final"
)

// verdictOn classes a status. 0 stands for a timeout or a connection error.
func verdictOn(status int) Verdict {
	switch {
	case status/100 == 2:
		return Accepted
	case status == http.StatusGone:
		return Gone
	case status == 0, status >= 500, status == http.StatusRequestTimeout, status == http.StatusTooManyRequests:
		return Retryable
	}
	return Final
}

// waitAfter depends only on the seed, the delivery's ordinal and the attempt, so a run can be repeated.
func (s *Space) waitAfter(ordinal, attempt int) time.Duration {
	var source rand.PCG
	source.Seed(uint64(s.seed), uint64(ordinal*maxAttempts+attempt))
	draw := float64(source.Uint64()) / math.MaxUint64
	switch s.engine.options.Settings.Jitter {
	case "none":
		draw = 0
	case "both":
		draw = 2*draw - 1
	case "longer":
	default:
		draw = -draw
	}
	wait := waits[attempt-1]
	return wait + time.Duration(float64(wait)*jitterShare*draw)
}

// retryAt is when the attempt after f is due, with a remark on what became of a Retry-After.
// scheduled is f's number, not counting resends.
func (s *Space) retryAt(f *flight, scheduled int, retryAfter string) (due instant, remark string) {
	due = f.at.add(s.waitAfter(f.row, scheduled))
	if retryAfter == "" {
		return due, ""
	}
	asked, ok := ParseRetryAfter(retryAfter, s.engine.options.Settings.RetryAfterDates, time.Now())
	if !ok {
		return due, "Its Retry-After was ignored, because it is not a whole number of seconds."
	}
	if f.at.add(asked) >= due {
		return due, "Its Retry-After changed nothing, because it is no shorter than the scheduled wait."
	}
	return min(due, s.answeredAt(f).add(asked)), "Its Retry-After replaced the scheduled wait."
}

// ParseRetryAfter reads whole seconds, or with dates also an HTTP date, which it measures from now.
func ParseRetryAfter(value string, dates bool, now time.Time) (time.Duration, bool) {
	value = strings.TrimSpace(value)
	seconds, err := strconv.ParseUint(value, 10, 32)
	if err == nil || errors.Is(err, strconv.ErrRange) && strings.Trim(value, "0123456789") == "" {
		return time.Duration(seconds) * time.Second, true // too many digits read as 136 years
	}
	if date, err := http.ParseTime(value); dates && err == nil {
		return max(0, date.Sub(now)), true
	}
	return 0, false
}
