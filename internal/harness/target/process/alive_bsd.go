//go:build unix && !linux

package process

func (g *group) alive() bool { return g.signal(0) }
