// Package relayed is the part of the zoo that keeps its state in real PostgreSQL and Redis, behind the
// harness's relay. It is all tests, which need the build tag stores and scripts/with-stores.sh.
package relayed
