// Command till is an example vendor: a webhook endpoint and an API client over one SQLite file.
package main

import (
	"os"

	"github.com/xquare/conformance/examples/go/till"
)

func main() { os.Exit(till.Main(os.Args[1:])) }
