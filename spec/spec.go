// Package spec holds the provisional description of XQUARE's vendor API, and the profile that
// binds it to the mock's ledger.
package spec

import _ "embed"

// OpenAPI is the vendor API and its webhooks, as an OpenAPI 3.1 document in YAML.
//
//go:embed openapi.yaml
var OpenAPI []byte

// Profile is the built-in profile. It also supplies whatever another profile leaves out.
//
//go:embed profile.yaml
var Profile []byte

// ProfileSchema is the JSON Schema of a profile.
//
//go:embed profile.schema.json
var ProfileSchema []byte
