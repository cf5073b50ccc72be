package spec

import _ "embed"

//go:generate go run ../internal/xquare/server/control/generate

// Control is the mock's control API, as an OpenAPI 3.1 document in YAML.
//
//go:embed control.yaml
var Control []byte
