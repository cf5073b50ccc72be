package till

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// The suite judges this vendor as a whole (see internal/testkit/zoo). These tests cover what it cannot see.

func TestProcessesThatStartTogetherAllOpenANewFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "till.db")
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			books, err := Open(path)
			if err != nil {
				t.Error(err)
				return
			}
			books.Close()
		})
	}
	all.Wait()
}

func TestGivingUpIsToldApartFromARefusal(t *testing.T) {
	for _, c := range []struct {
		status     int
		retryAfter string
		unsettled  bool
	}{{422, "", false}, {429, "3600", true}} {
		g := NewWithT(t)
		var calls atomic.Int32
		api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			calls.Add(1)
			w.Header().Set("Retry-After", c.retryAfter)
			w.WriteHeader(c.status)
		}))
		err := Client{BaseURL: api.URL, Timeout: time.Minute}.Redeem(t.Context(), Sale{Receipt: "r1", Voucher: "V", Amount: 5})
		api.Close()
		g.Expect(err).To(MatchError(ContainSubstring(strconv.Itoa(c.status))))
		g.Expect(errors.Is(err, ErrUnsettled)).To(Equal(c.unsettled))
		g.Expect(calls.Load()).To(BeEquivalentTo(1))
	}
}

func BenchmarkDelivery(b *testing.B) {
	g := NewWithT(b)
	books, err := Open(filepath.Join(b.TempDir(), "till.db"))
	g.Expect(err).NotTo(HaveOccurred())
	defer books.Close()
	endpoint, err := NewEndpoint(books, "whsec_c2VjcmV0")
	g.Expect(err).NotTo(HaveOccurred())

	for n := 0; b.Loop(); n++ {
		id, now := strconv.Itoa(n), time.Now()
		body := fmt.Sprintf(`{"id":%q,"type":"voucher.redeemed","created_at":%q,
			"data":{"voucher":{"code":%[1]q,"status":"active"},"redemption":{"id":%[1]q,"amount":1}}}`, id, now.Format(time.RFC3339))
		signature, _ := endpoint.verifier.Sign(id, now, []byte(body))
		req := httptest.NewRequest(http.MethodPost, "/webhooks", strings.NewReader(body))
		req.Header.Set("Webhook-Id", id)
		req.Header.Set("Webhook-Timestamp", strconv.FormatInt(now.Unix(), 10))
		req.Header.Set("Webhook-Signature", signature)
		res := httptest.NewRecorder()
		endpoint.ServeHTTP(res, req)
		g.Expect(res.Code).To(Equal(http.StatusNoContent))
	}
}
