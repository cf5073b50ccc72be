package scenarios

import "github.com/xquare/conformance/internal/stage/caller"

var crashRules = []string{"key-stable", "body-stable", "outcome"}

var _ = client(clientStory{
	name:  "crash-after-commit",
	title: "The action happens, the client is killed before it hears so, and the action is triggered again.",
	rules: crashRules,
	phase: caller.Crashes,
	drive: func(l *caller.Lane) {
		l.Action(caller.Unanswered(caller.Withhold).Lasting()).RunUntil(1).Crash().Again()
	},
})

var _ = client(clientStory{
	name:  "crash-while-running",
	title: "The client is killed while its request runs on and then fails, and the action is triggered again.",
	rules: crashRules,
	phase: caller.Crashes,
	drive: func(l *caller.Lane) {
		l.Action(caller.RunsOn(caller.Withhold, caller.Fails, 1)).RunUntil(1).Crash().Again()
	},
})

var _ = client(clientStory{
	name:  "crash-between-attempts",
	title: "The client is killed between retries. That action and a finished one are repeated, and a new one follows.",
	rules: append([]string{"key-per-action"}, crashRules...),
	phase: caller.Crashes,
	drive: func(l *caller.Lane) {
		finished := l.Redeem()
		interrupted := finished.SameAmount(caller.Unanswered(caller.Drop).Lasting())
		interrupted.RunUntil(2).Crash().Again()
		finished.Again()
		finished.LookAlike().Run()
	},
})
