package engine

import (
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// fullPercent of the limit may be live data. The collector needs the rest to work in.
	fullPercent = 70
	// sampleEvery is how many bytes are admitted between two looks at the heap.
	sampleEvery = 256 << 10
	// writeCost is roughly what a write keeps besides its body.
	writeCost = 1 << 10
	manyRows  = 10_000
)

// memoryGauge refuses writes while the live heap, as of the last collection, is near the limit.
type memoryGauge struct {
	limit    int64
	admitted atomic.Int64
	full     atomic.Bool
}

func (g *memoryGauge) admit(bytes int) error {
	if g.limit > 0 && g.admitted.Add(int64(bytes)+writeCost) >= sampleEvery {
		g.admitted.Store(0)
		g.sample()
	}
	if g.full.Load() {
		return refuse(InsufficientStorage,
			"The mock is near its memory limit of %d MB. Reset or delete a Space, or raise --max-memory.", g.limit/1e6)
	}
	return nil
}

func (g *memoryGauge) sample() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	g.full.Store(int64(live[0].Value.Uint64()) >= g.limit/100*fullPercent)
}

// freed hears that some rows are no longer needed. It collects them at once if that lets writes
// in again, or if they are many: an idle process would hold on to them for minutes.
func (g *memoryGauge) freed(rows int) {
	if g.full.Load() || rows >= manyRows {
		debug.FreeOSMemory()
		g.sample()
	}
}
