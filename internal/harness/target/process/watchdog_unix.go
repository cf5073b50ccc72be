//go:build unix

package process

import (
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
)

// watchScript remembers the last list of groups that it read, and kills them when its input ends.
// That input is a pipe from the harness, so it ends however the harness does, kill -9 included.
const watchScript = `while read -r line; do groups=$line; done; for g in $groups; do kill -s KILL -- "-$g"; done`

// guard runs watchScript for as long as any group does.
type guard struct {
	mu     sync.Mutex
	holds  int
	groups map[int]bool
	shell  *exec.Cmd
	input  io.WriteCloser
}

var watchdog = guard{groups: map[int]bool{}}

// hold starts the watchdog ahead of a group, and keeps it until the matching release.
func (g *guard) hold() (err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.holds == 0 {
		g.shell = shellCommand(watchScript)
		g.shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // out of the reach of Ctrl-C
		if g.input, err = g.shell.StdinPipe(); err != nil {
			return err
		}
		if err := g.shell.Start(); err != nil {
			return err
		}
	}
	g.holds++
	return nil
}

func (g *guard) watch(id int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.groups[id] = true
	g.tell()
}

func (g *guard) release(id int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.groups, id)
	g.tell()
	if g.holds--; g.holds == 0 {
		g.input.Close()
		_ = g.shell.Wait() // it had nothing left to kill
	}
}

func (g *guard) tell() {
	var line []byte
	for id := range g.groups {
		line = append(strconv.AppendInt(line, int64(id), 10), ' ')
	}
	fmt.Fprintf(g.input, "%s\n", line)
}
