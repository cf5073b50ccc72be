// Package scenarios is the conformance suite: the stories that the harness plays against a vendor, and
// the Ginkgo specs that judge them. The xqconform program runs it against a vendor in any language.
// A vendor written in Go can also add it to its own Ginkgo suite with [Register], and give Go functions
// as hooks.
//
// Each scenario is a container, named by its id and labelled with its side and its topics. It holds one
// spec for each rule that judges it, labelled with the rule's id and level. A broken must rule fails
// its spec. A broken should rule adds a report entry named "warning". A rule that is unverified, or
// does not apply, skips its spec and says why.
package scenarios
