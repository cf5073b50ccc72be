package scenarios

import (
	"fmt"
	"strings"

	"github.com/xquare/conformance/internal/harness/drive/endpoint"
)

var _ = addEndpoint(endpointStory{
	name:  "odd-values",
	title: "Amounts are very large, codes differ only in case or are all digits, and a label is long.",
	suite: 2,
	rules: []string{"tolerant"},
	phase: endpoint.Oddities,
	story: func(l *endpoint.Lane) {
		specs, about := []endpoint.Spec{{Label: strings.Repeat("A long label. ", 70)}}, []string{"a label of 980 characters"}
		for _, amount := range oddAmounts {
			specs, about = append(specs, endpoint.Spec{Amount: amount}), append(about, fmt.Sprint("the amount ", amount))
		}
		for what, pair := range oddCodes() {
			specs, about = append(specs, endpoint.Spec{Code: pair[0]}, endpoint.Spec{Code: pair[1]}), append(about, what, what)
		}
		l.Together(len(specs), func(i int) {
			v := l.Voucher(specs[i])
			change := v.Change
			if specs[i].Amount != 0 {
				change = v.Spend
			}
			l.Deliver(v.Issued.Unusual(about[i]), change().Unusual(about[i]))
		})
	},
})
