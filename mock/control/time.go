package control

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"
)

// Time is written as RFC 3339 in UTC with milliseconds, and as null when it is zero.
type Time struct{ time.Time }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t.IsZero() {
		return []byte("null"), nil
	}
	return t.UTC().AppendFormat(nil, `"2006-01-02T15:04:05.000Z"`), nil
}

// Duration is written as text such as "90s", "25h" or "1d12h".
type Duration time.Duration

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := ParseDuration(string(text))
	*d = Duration(parsed)
	return err
}

// ParseDuration is time.ParseDuration with a leading number of days ("2d", "1d12h") and no negatives.
func ParseDuration(text string) (time.Duration, error) {
	days, rest, hasDays := strings.Cut(text, "d")
	if !hasDays {
		days, rest = "0", text
	} else if rest == "" {
		rest = "0"
	}
	hours, daysErr := time.ParseDuration(days + "h")
	d, err := time.ParseDuration(rest)
	switch {
	case strings.HasPrefix(text, "-"):
		return 0, fmt.Errorf("the duration %.40q is negative, and time only moves forward", text)
	case err != nil || daysErr != nil || d < 0 || strings.Trim(days, "0123456789.") != "" || hours > (math.MaxInt64-d)/24:
		return 0, fmt.Errorf(`%.40q is not a duration such as "90s", "25h" or "1d12h", of at most 292 years`, text)
	}
	return 24*hours + d, nil
}

// RetryAfter is the value of a Retry-After header. In JSON it may be a number of seconds, or any text.
type RetryAfter string

// UnmarshalJSON implements json.Unmarshaler.
func (r *RetryAfter) UnmarshalJSON(data []byte) error {
	var seconds uint32
	if json.Unmarshal(data, (*string)(r)) == nil {
		return nil
	}
	if json.Unmarshal(data, &seconds) != nil {
		return fmt.Errorf("retry_after is whole seconds or text, not %.40s", data)
	}
	*r = RetryAfter(data)
	return nil
}
