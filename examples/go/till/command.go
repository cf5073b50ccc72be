// Package till is a vendor that meets XQUARE's contract on both sides, written to be copied.
//
// Endpoint receives webhooks, Client redeems, and both keep their records in Books.
package till

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"
)

// Main runs "serve" or "redeem-hook" and returns the exit code. Addresses and secrets
// come from the XQ_ variables, and TILL_DB names the database.
func Main(args []string) int {
	err := errors.New("usage: till serve [-host ADDRESS] [-test-hooks] | till redeem-hook [-timeout DURATION]")
	if len(args) > 0 {
		switch args[0] {
		case "serve":
			err = serve(args[1:])
		case "redeem-hook":
			err = redeemHook(args[1:])
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "till:", err)
		return 1
	}
	return 0
}

func openBooks() (*Books, error) { return Open(cmp.Or(os.Getenv("TILL_DB"), "till.db")) }

func serve(args []string) error {
	flags := flag.NewFlagSet("serve", flag.ExitOnError)
	host := flags.String("host", "127.0.0.1", "address to listen on; XQ_PORT is the port")
	testHooks := flags.Bool("test-hooks", false, "serve xqconform's hooks under /test/ (never in production)")
	_ = flags.Parse(args) // exits on an error

	books, err := openBooks()
	if err != nil {
		return err
	}
	defer books.Close()
	endpoint, err := NewEndpoint(books, os.Getenv("XQ_WEBHOOK_SECRET"))
	if err != nil {
		return fmt.Errorf("XQ_WEBHOOK_SECRET: %w", err)
	}
	go books.sweepHourly()

	mux := http.NewServeMux()
	mux.Handle("POST /webhooks", endpoint)
	if *testHooks {
		mux.Handle("/test/", Hooks(books))
	}
	server := http.Server{
		Addr:        net.JoinHostPort(*host, cmp.Or(os.Getenv("XQ_PORT"), "8080")),
		Handler:     mux,
		ReadTimeout: time.Minute,
	}
	return server.ListenAndServe()
}

// redeemHook is xqconform's redeem hook. It starts once, and answers each line of its input with a line.
func redeemHook(args []string) error {
	flags := flag.NewFlagSet("redeem-hook", flag.ExitOnError)
	timeout := flags.Duration("timeout", 10*time.Second, "how long one attempt may take")
	_ = flags.Parse(args) // exits on an error

	books, err := openBooks()
	if err != nil {
		return err
	}
	defer books.Close()
	client := Client{BaseURL: os.Getenv("XQ_BASE_URL"), APIKey: os.Getenv("XQ_API_KEY"), Timeout: *timeout, Books: books}
	for calls := json.NewDecoder(os.Stdin); calls.More(); {
		var call struct {
			ID          int64  `json:"id"`
			ActionID    string `json:"action_id"`
			VoucherCode string `json:"voucher_code"`
			SponsorID   string `json:"sponsor_id"`
			Amount      int64  `json:"amount"`
		}
		if err := calls.Decode(&call); err != nil {
			return err
		}
		go func() {
			outcome := "succeeded"
			if err := client.Redeem(context.Background(), Sale{call.ActionID, call.VoucherCode, call.SponsorID, call.Amount}); err != nil {
				outcome = "failed"
			}
			fmt.Printf("{\"id\": %d, \"outcome\": %q}\n", call.ID, outcome)
		}()
	}
	return nil
}
