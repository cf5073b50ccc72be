package scenarios

var _ = addClient(clientStory{
	name:  "clean",
	title: "Nothing goes wrong: one action takes effect once, as it was asked for, and the client says so.",
	rules: []string{"key-sent", "outcome", "as-asked"},
})
