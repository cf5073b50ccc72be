package main

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

func newClient() *retryablehttp.Client {
	client := retryablehttp.NewClient()
	client.HTTPClient.Timeout = 2 * time.Second
	client.RetryWaitMin = 100 * time.Millisecond // optional: the default 1 s conforms too
	client.CheckRetry = checkRetry
	client.Backoff = backoff
	return client
}

func checkRetry(ctx context.Context, res *http.Response, err error) (bool, error) {
	if err != nil {
		return retryablehttp.DefaultRetryPolicy(ctx, res, err)
	}
	// The body is read here, so that one that breaks off is retried, and put back for the caller.
	body, err := io.ReadAll(res.Body)
	res.Body.Close()
	res.Body = io.NopCloser(bytes.NewReader(body))
	inProgress := res.StatusCode == http.StatusConflict && bytes.Contains(body, []byte("idempotency_request_in_progress"))
	return err != nil || inProgress || res.StatusCode == http.StatusTooManyRequests || res.StatusCode >= 500, err
}

// backoff reads Retry-After on any status. The default does so on 429 and 503 only.
func backoff(shortest, longest time.Duration, attempt int, res *http.Response) time.Duration {
	wait := retryablehttp.DefaultBackoff(shortest, longest, attempt, res)
	if res == nil {
		return wait
	}
	seconds, _ := strconv.Atoi(res.Header.Get("Retry-After"))
	return max(wait, time.Duration(seconds)*time.Second)
}
