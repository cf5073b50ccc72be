package engine

import "time"

// The limits that docs/reference/limits.md states.
const (
	MaxSpaces    = 10_000
	MaxAPIKeys   = 1_000 // of a Space
	MaxEndpoints = 1_000 // of a Space, not counting removed ones
	MaxFaults    = 1_000 // armed in a Space
	MaxHeldCalls = 100   // that a fault lists
	MaxSpeed     = 1_000_000
	MaxDelay     = time.Hour // of a delay fault
	MaxURLLength = 2_048
	MaxIDLength  = 255 // of a voucher code, sponsor id or API key, in characters

	// A journal keeps its newest entries, up to both of these.
	MaxJournalEntries = 100_000
	MaxJournalBytes   = 64 << 20
	// MaxExcerpt is how many bytes of a body the journal keeps.
	MaxExcerpt = 8 << 10
)
