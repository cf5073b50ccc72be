package config

import _ "embed" // for Schema

// SchemaFile is the name that Schema goes by.
const SchemaFile = "xqconform.schema.json"

// Schema is the config's JSON Schema, for editors. A test holds it to what Load accepts.
//
//go:embed xqconform.schema.json
var Schema []byte
