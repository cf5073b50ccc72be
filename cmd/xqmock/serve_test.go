package main

import "testing"

func TestTheMockCanEndWithItsInput(t *testing.T) {
	t.Parallel()
	expect(t, 0, "is listening on", "serve", "--listen", "127.0.0.1:0", "--until-stdin-closes")
}
