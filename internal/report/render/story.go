package render

import (
	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/report/timeline"
	"github.com/xquare/conformance/internal/rules"
)

// story is a history, drawn and told. Anchor is the id of the element that holds its steps.
type story struct {
	Anchor  string
	History history.History
	flagged []int
}

// storyOf flags the entries at which the findings show.
func storyOf(id string, h history.History, findings []rules.Finding) story {
	s := story{Anchor: anchor(id), History: h}
	for _, f := range findings {
		entries := f.Entries
		// An endpoint's finding lists all that led up to the breach, which comes last.
		if (catalog.Rule{ID: f.Rule}).Side() == catalog.Endpoint {
			entries = entries[max(len(entries)-1, 0):]
		}
		s.flagged = append(s.flagged, entries...)
	}
	return s
}

// Story is the history of the breach's scenario, with this breach alone flagged.
func (b breach) Story() story {
	return storyOf(b.Scenario.ID, b.Scenario.History, []rules.Finding{b.Finding})
}

func (s story) Steps() []timeline.Step { return timeline.Steps(s.History, s.flagged) }

// figure is a drawing whose boxes link to the steps under Anchor.
type figure struct {
	*timeline.Drawing
	Anchor string
}

func (s story) Figures() []figure {
	var figures []figure
	for _, d := range timeline.Draw(s.History, s.flagged) {
		figures = append(figures, figure{d, s.Anchor})
	}
	return figures
}
