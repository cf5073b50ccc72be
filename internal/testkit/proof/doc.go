// Package proof holds no code, only tests of the whole mock from the outside: linearizability,
// properties, fuzzing and a soak. docs/reference/testing.md has their commands.
package proof
