// Package examples embeds what the binaries need from the example vendors.
package examples

import _ "embed"

// GoConfig is the Go example's xqconform.yaml, which the demo runs.
//
//go:embed go/xqconform.yaml
var GoConfig string
