package proof

import (
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

// TestMain makes the properties repeatable and quick. -rapid.seed=0 and -rapid.checks widen the search.
func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "25")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// answer is what a caller can see of one request. With no status, none came; with cut, only a part.
type answer struct {
	status   int
	replayed bool
	cut      bool
	body     string

	ID      string
	Balance int64
	Error   struct{ Code string }
}

// fresh never reuses a connection, and so never sends a request again by itself.
var fresh = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// call is a POST, or with no key a GET.
func call(client *http.Client, url, apiKey, key, body string) (a answer) {
	method := http.MethodPost
	if key == "" {
		method = http.MethodGet
	}
	req, _ := http.NewRequest(method, url, strings.NewReader(body))
	req.Header = http.Header{"Authorization": {"Bearer " + apiKey}, "Idempotency-Key": {key}}
	res, err := client.Do(req)
	if err != nil {
		return a
	}
	defer res.Body.Close()
	data, err := io.ReadAll(res.Body)
	_ = json.Unmarshal(data, &a)
	a.status, a.replayed, a.cut, a.body = res.StatusCode, res.Header.Get("Idempotent-Replayed") == "true", err != nil, string(data)
	return a
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
