package profile

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/itchyny/gojq"
)

// amounts is how the wire writes money. The ledger counts in minor units.
type amounts struct {
	Format   string `yaml:"format"`
	Decimals int    `yaml:"decimals"`
}

func (a amounts) decimals() int {
	if a.Format == "integer" {
		return 0
	}
	return a.Decimals
}

func (a amounts) write(minor int64) any {
	text := strconv.FormatInt(minor, 10)
	if n := a.decimals(); n > 0 {
		text = strings.Repeat("0", max(0, n+1-len(text))) + text
		text = text[:len(text)-n] + "." + text[len(text)-n:]
	}
	if a.Format == "decimal" {
		return text
	}
	return json.Number(text)
}

// longestAmount bounds the cost of exact arithmetic, and lies above any number that a body may have.
const longestAmount = 500

var (
	numberForm = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?$`)
	textForm   = regexp.MustCompile(`^-?[0-9]+(\.[0-9]+)?$`)
)

// read takes a number or a string, since the spec decides which of them is allowed, and a query
// has only strings. It never rounds. Its errors go on from "the amount".
func (a amounts) read(value any) (int64, error) {
	form := textForm
	text, isText := value.(string)
	if !isText {
		number, _ := gojq.Marshal(value) // never fails
		text, form = string(number), numberForm
	}
	if len(text) > longestAmount || !form.MatchString(text) {
		return 0, fmt.Errorf("must be written like %v", gojq.Preview(a.write(1250)))
	}
	exact, _ := new(big.Rat).SetString(text)
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(a.decimals())), nil)
	switch exact.Mul(exact, new(big.Rat).SetInt(scale)); {
	case !exact.IsInt() && a.decimals() == 0:
		return 0, errors.New("must be a whole number")
	case !exact.IsInt():
		return 0, fmt.Errorf("must have at most %d decimals", a.decimals())
	case !exact.Num().IsInt64():
		return 0, errors.New("must fit in 63 bits")
	}
	return exact.Num().Int64(), nil
}
