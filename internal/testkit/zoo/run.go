package zoo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/xquare/conformance/examples/go/till"
	"github.com/xquare/conformance/internal/testkit/zoo/store"
)

// Run is a member's process, and returns its exit code. The arguments are those that Install wrote:
// the member's name, then serve, supervise, hook NAME or relay NAME.
func Run(args []string) int {
	if len(args) > 0 && args[0] == Example {
		return till.Main(args[1:])
	}
	args = append(slices.Clone(args), "", "", "")
	m, found := Find(args[0])
	switch verb, name := args[1], args[2]; {
	case found && verb == "serve":
		m.serve()
	case found && verb == "supervise":
		supervise()
	case found && verb == "hook":
		return m.runHook(name)
	case found && verb == "relay":
		return relay(name)
	}
	fmt.Fprintf(os.Stderr, "zoo: no member %q that can %q\n", args[0], args[1])
	return 2
}

// hookInput holds the inputs of every hook.
type hookInput struct {
	action
	State         string `json:"state"`
	OffsetSeconds int64  `json:"offset_seconds"`
	Seconds       int64  `json:"seconds"`
	EventID       string `json:"event_id"`
	DeliveryID    string `json:"delivery_id"`
}

// hooks answer by name. A nil reply is a failure.
type hooks map[string]func(hookInput) reply

type reply = map[string]any

func (m Member) serve() {
	db := must(store.Open("state.log"))
	mux, port := http.NewServeMux(), os.Getenv("XQ_CLIENT_PORT")
	all := hooks{"restart": func(hookInput) reply { return reply{"error": must(os.FindProcess(os.Getpid())).Kill()} }}

	var r *receiver
	if m.endpoint != nil {
		r, port = newReceiver(db), os.Getenv("XQ_PORT")
		m.endpoint(r)
		mux.Handle("POST /webhooks", r)
	}
	if m.client != nil {
		c := newClient()
		c.db, c.receiver = db, r
		m.client(c)
		maps.Copy(all, c.hooks)
	}
	if r != nil {
		maps.Copy(all, r.hooks) // The endpoint's clock comes first.
	}
	mux.HandleFunc("POST /hooks/{name}", func(w http.ResponseWriter, req *http.Request) {
		var in hookInput
		if err := json.NewDecoder(req.Body).Decode(&in); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		answer := all[req.PathValue("name")](in)
		if answer == nil {
			http.Error(w, "the hook failed", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(answer)
	})
	check(http.Serve(must(net.Listen("tcp", "127.0.0.1:"+port)), mux))
}

// supervise runs this command line with serve for its verb, and again whenever that dies.
func supervise() {
	args := append(slices.Clone(os.Args[1:len(os.Args)-1]), "serve")
	for {
		service := exec.Command(must(os.Executable()), args...)
		service.Stderr = os.Stderr
		check(service.Start())
		_ = service.Wait()
		time.Sleep(50 * time.Millisecond)
	}
}

// runHook is a client's hook as a command.
func (m Member) runHook(name string) int {
	c := newClient()
	m.client(c)
	answer := c.hooks[name](inputFromEnv())
	check(json.NewEncoder(os.Stdout).Encode(answer))
	return map[any]int{pending: 75, failed: 1}[answer["outcome"]]
}

// relay is an endpoint's hook as a command: a script that asks the running service.
func relay(name string) int {
	input := bytes.NewReader(must(json.Marshal(inputFromEnv())))
	res, err := http.Post("http://127.0.0.1:"+os.Getenv("XQ_PORT")+"/hooks/"+name, "application/json", input)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer res.Body.Close()
	must(io.Copy(os.Stdout, res.Body))
	return 0
}

func inputFromEnv() hookInput {
	number := func(name string) int64 {
		n, _ := strconv.ParseInt(os.Getenv(name), 10, 64) // 0 for an input that this hook lacks
		return n
	}
	return hookInput{
		action: action{
			ID: os.Getenv("XQ_ACTION_ID"), Reason: os.Getenv("XQ_REASON"), Amount: number("XQ_AMOUNT"),
			Voucher: os.Getenv("XQ_VOUCHER_CODE"), Sponsor: os.Getenv("XQ_SPONSOR_ID"),
		},
		State:         os.Getenv("XQ_STATE"),
		OffsetSeconds: number("XQ_OFFSET_SECONDS"),
		Seconds:       number("XQ_SECONDS"),
		EventID:       os.Getenv("XQ_EVENT_ID"),
		DeliveryID:    os.Getenv("XQ_DELIVERY_ID"),
	}
}

// check ends the process on trouble that is no part of the member's story.
func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "zoo:", err)
		os.Exit(2)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
