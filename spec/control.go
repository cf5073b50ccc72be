package spec

import _ "embed"

// Control is the mock's control API, as an OpenAPI 3.1 document in YAML.
//
//go:embed control.yaml
var Control []byte
