package target

import "sync"

// A hook's answer is a few fields, so keptLimit holds any. A command may also log a great deal
// without being stuck, so it is stopped only at floodLimit.
const (
	keptLimit  = 1 << 20
	floodLimit = 16 << 20
)

// capture keeps the start of an output, and calls flood when there is too much of it.
type capture struct {
	flood func()

	mu    sync.Mutex
	kept  []byte
	total int
}

func (c *capture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.kept = append(c.kept, data[:min(len(data), keptLimit-len(c.kept))]...)
	if c.total += len(data); c.total > floodLimit {
		c.flood()
		return 0, errFlood
	}
	return len(data), nil
}

func (c *capture) String() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(c.kept)
}
