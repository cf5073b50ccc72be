package history

// Steps are the round trips to the vendor's stores that a clean event or action makes.
type Steps struct {
	// Of names the event types, or the hook, that make just these.
	Of   []string `json:"of"`
	List []Step   `json:"list"`
}

// Step is one round trip. Its statement holds no value of the vendor's.
type Step struct {
	Store     string `json:"store"`
	Statement string `json:"statement"`
}

// Trial is trouble that was aimed at one step of the entry's subject.
type Trial struct {
	Kind TrialKind `json:"kind"`
	Of   string    `json:"of"`   // the event type or the hook
	Step int       `json:"step"` // its place among the Steps, from 1
	// Reply means that the store had done the step and its reply was held. Otherwise its request was.
	Reply bool `json:"reply,omitempty"`
	// After is the last statement that a store had done by then, and Before the next. Either may be empty.
	After  string `json:"after,omitempty"`
	Before string `json:"before,omitempty"`
	// Missed means that the step was not reached, so nothing was tried.
	Missed bool `json:"missed,omitempty"`
}

// TrialKind is what was done while the step was held.
type TrialKind string

// The kinds of trial.
const (
	Cut         TrialKind = "cut"           // the connection to the store was cut
	Error       TrialKind = "error"         // the store refused the statement, and the connection stayed open
	Busy        TrialKind = "busy"          // many events were stalled, and the statement failed for every other one
	Kill        TrialKind = "kill"          // the vendor was killed
	HangUp      TrialKind = "hang-up"       // the delivery's connection was closed, and then the step went on
	Copy        TrialKind = "copy"          // a copy came, and then the step went on
	CopyThenCut TrialKind = "copy-then-cut" // a copy came, and then the connection was cut
	Lease       TrialKind = "lease"         // Copy, after a stall of a whole recovery
	Replica     TrialKind = "replica"       // Copy, to another replica
	Sibling     TrialKind = "sibling"       // a newer event of the voucher came, and then the step went on
)

// Sentence says what was done, and between which statements.
func (t Trial) Sentence() string {
	after := "after `" + t.After + "`"
	if t.Reply {
		after += " (holding back the reply)"
	}
	where := after + " and before `" + t.Before + "`"
	switch {
	case t.After == "":
		where = "before `" + t.Before + "`"
	case t.Before == "":
		where = after
	}
	if t.Missed {
		return "The vendor did not come again to the point " + where + "."
	}
	return map[TrialKind]string{
		Cut:         "We cut its connection to the store " + where + ".",
		Error:       "We made the store answer `" + t.Before + "` with a statement timeout.",
		Busy:        "We stalled it and many events of other vouchers " + where + ", and made that write fail for every other one.",
		Kill:        "We killed it " + where + ".",
		HangUp:      "We stalled it " + where + ", hung up, and let it go on.",
		Copy:        "We stalled it " + where + ", sent a copy, and let it go on.",
		CopyThenCut: "We stalled it " + where + ", sent a copy, and cut the first one's connection to the store.",
		Lease:       "We stalled it for longer than any lease " + where + ", sent a copy, and let it go on.",
		Replica:     "We stalled it " + where + ", sent a copy to another replica, and let it go on.",
		Sibling:     "We stalled it " + where + ", sent a newer event of the same voucher, and let it go on.",
	}[t.Kind]
}
