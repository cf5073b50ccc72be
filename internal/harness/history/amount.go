package history

import (
	"bytes"
	"strconv"
)

// Amount is money in minor units. In JSON it is a number, or text from 2^53 on, where a number
// would not survive every tool.
type Amount int64

// MarshalJSON writes the number, in quotes if it is that large.
func (a Amount) MarshalJSON() ([]byte, error) {
	text := strconv.FormatInt(int64(a), 10)
	if a >= 1<<53 || a <= -(1<<53) {
		text = `"` + text + `"`
	}
	return []byte(text), nil
}

// UnmarshalJSON reads either form.
func (a *Amount) UnmarshalJSON(text []byte) error {
	n, err := strconv.ParseInt(string(bytes.Trim(text, `"`)), 10, 64)
	*a = Amount(n)
	return err
}
