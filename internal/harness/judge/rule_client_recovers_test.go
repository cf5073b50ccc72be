package judge

import (
	"testing"

	"github.com/xquare/conformance/internal/harness/history"
)

func TestClientRecovers(t *testing.T) {
	hundreds := func(s *clientScript) {
		s.add(history.Entry{Mark: &history.Mark{Kind: history.Down, Count: 300, Text: "300 attempts failed."}})
	}
	judgeClientCases(t, "client.recovers", []clientCase{
		{"goes on", steps(hundreds, started, posts(redeems), succeeds), Pass, nil},
		{"sends nothing", steps(hundreds, started, hangs), Fail, nil},
		{"nothing came before", steps(started, posts(redeems), succeeds), Unverified, nil},
	})
}
