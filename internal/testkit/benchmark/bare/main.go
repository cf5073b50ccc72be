// Command bare is the benchmark's yardstick: a net/http handler that reads the body and answers
// fixed JSON. Under /webhooks it is a receiver that takes each delivery at its eighth attempt.
package main

import (
	"io"
	"log"
	"net/http"
	"os"
	"sync"
)

func main() {
	answer := []byte(os.Args[2])
	var mu sync.Mutex
	attempts := map[string]int{}
	log.Fatal(http.ListenAndServe(os.Args[1], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.URL.Path != "/webhooks" {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusCreated)
			_, _ = w.Write(answer)
			return
		}
		id := r.Header.Get("X-XQ-Delivery")
		mu.Lock()
		defer mu.Unlock()
		if attempts[id]++; attempts[id] < 8 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})))
}
