// Package till is a vendor that meets XQUARE's contract on both sides, written to be copied.
//
// Endpoint receives webhooks, Client redeems, and both keep their records in Books.
package till

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"
)

// Main runs "serve" or "redeem" and returns the exit code. Addresses, secrets and the action to
// perform come from the XQ_ variables, and TILL_DB names the database.
func Main(args []string) int {
	err := errors.New("usage: till serve [-host ADDRESS] [-test-hooks] | till redeem [-timeout DURATION]")
	if len(args) > 0 {
		switch args[0] {
		case "serve":
			err = serve(args[1:])
		case "redeem":
			err = redeem(args[1:])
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

func redeem(args []string) error {
	flags := flag.NewFlagSet("redeem", flag.ExitOnError)
	timeout := flags.Duration("timeout", 10*time.Second, "how long one attempt may take")
	_ = flags.Parse(args) // exits on an error

	amount, err := strconv.ParseInt(os.Getenv("XQ_AMOUNT"), 10, 64)
	if err != nil {
		return fmt.Errorf("XQ_AMOUNT: %w", err)
	}
	books, err := openBooks()
	if err != nil {
		return err
	}
	defer books.Close()

	client := Client{BaseURL: os.Getenv("XQ_BASE_URL"), APIKey: os.Getenv("XQ_API_KEY"), Timeout: *timeout, Books: books}
	return client.Redeem(context.Background(), Sale{
		Receipt: os.Getenv("XQ_ACTION_ID"),
		Voucher: os.Getenv("XQ_VOUCHER_CODE"),
		Sponsor: os.Getenv("XQ_SPONSOR_ID"),
		Amount:  amount,
	})
}
