package process

import (
	"os"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if os.Getenv("XQ_TEST_SLEEP") != "" {
		time.Sleep(time.Minute)
		return
	}
	m.Run()
}

func started(t *testing.T, c Command) *Process {
	t.Helper()
	p, err := Start(c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Stop)
	return p
}

func TestTheExitCodeIsTheCommands(t *testing.T) {
	for line, want := range map[string]int{"echo fine": 0, "exit 75": 75, "cmd /c exit 9009": 9009} {
		if got := started(t, Command{Shell: line}).ExitCode(); got != want {
			t.Errorf("%q exited with %d, want %d", line, got, want)
		}
	}
}

func TestAChildThatStartsAtOnceIsInTheJob(t *testing.T) {
	p := started(t, Command{Shell: `start "" /b "` + os.Args[0] + `"`, Env: []string{"XQ_TEST_SLEEP=1"}})
	<-p.Done()
	if !p.group.alive() {
		t.Fatal("the job is empty, though the shell's child runs")
	}
	if p.Kill(); !closed(p.gone) {
		t.Error("the child outlived its job")
	}
}
