package scenarios

var _ = client(clientStory{
	name:  "clean",
	title: "Nothing goes wrong: one action makes one redemption, and the client says so.",
	rules: []string{"key-sent", "outcome"},
	drive: meets(),
})
