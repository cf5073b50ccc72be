package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gomodule/redigo/redis"
)

const (
	mostKeys    = 200_000 // whose first sight is remembered, for each store
	mostTouches = 10_000  // commands remembered for each Watch
	longestKey  = 1 << 10
)

// Key is a Redis key as it stands.
type Key struct {
	Store, Type string
	TTL         time.Duration // negative for none
	Made        bool          // this run's traffic created it
	Marked      bool          // a command for it held a mark

	db   int
	name string
}

// Same reports whether two Keys are one key.
func (k Key) Same(other Key) bool {
	return k.Store == other.Store && k.db == other.db && k.name == other.name
}

// keyspace knows which keys of one Redis server are the run's own.
type keyspace struct {
	directRedis

	mu     sync.Mutex
	absent map[[sha256.Size]byte]bool // whether each key was absent when the relay first saw it
}

// touch is a command that a Watch saw, with its arguments quoted so that it can key a map.
type touch struct {
	relay *relay
	db    int
	args  string
}

func newKeyspace(a address, secure *tls.Config) *keyspace {
	return &keyspace{directRedis: directRedis{address: a, secure: secure, pools: map[int]*redis.Pool{}}, absent: map[[sha256.Size]byte]bool{}}
}

func keyID(db int, name string) [sha256.Size]byte {
	return sha256.Sum256([]byte(strconv.Itoa(db) + " " + name))
}

// notice asks, before commands go on, whether the keys that they name for the first time exist. It
// knows only a command's first key and a script's declared ones; any other stays in doubt.
func (k *keyspace) notice(ctx context.Context, commands []*command) {
	fresh := map[int][]string{}
	k.mu.Lock()
	for _, c := range commands {
		if len(c.texts) == 0 || len(c.args) < 2 {
			continue
		}
		names := c.args[1:2]
		if len(c.args) > 2 && among(string(c.args[0]), redisScripts...) {
			n, _ := strconv.Atoi(string(c.args[2]))
			names = c.args[3:][:max(0, min(n, len(c.args)-3))]
		}
		for _, name := range names {
			if _, seen := k.absent[keyID(c.db, string(name))]; !seen && len(k.absent) < mostKeys {
				fresh[c.db] = append(fresh[c.db], string(name))
			}
		}
	}
	k.mu.Unlock()
	for db, names := range fresh {
		ctx, cancel := context.WithTimeout(ctx, patience)
		exists, err := redis.Ints(k.each(ctx, db, "EXISTS", names))
		cancel()
		k.mu.Lock()
		for i, name := range names { // another connection may have asked first, and then made the key
			k.absent[keyID(db, name)] = k.absent[keyID(db, name)] || err == nil && exists[i] == 0
		}
		k.mu.Unlock()
	}
}

// made reports whether the run created a key. Marks are the run's own, so no older key has one in its name.
func (k *keyspace) made(db int, name string, marks []string) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.absent[keyID(db, name)] || slices.ContainsFunc(spellings(marks), func(mark string) bool { return strings.Contains(name, mark) })
}

func (w *Watch) remember(r *relay, commands []*command) {
	for _, c := range commands {
		if len(c.args) < 2 || len(w.touches) >= mostTouches {
			continue
		}
		var quoted []string
		for _, arg := range c.args {
			if len(arg) > longestKey {
				arg = bytes.Repeat([]byte{0}, 8) // a value, or a key that is left out
			}
			quoted = append(quoted, strconv.Quote(string(arg)))
		}
		t := touch{r, c.db, strings.Join(quoted, "\n")}
		w.touches[t] = w.touches[t] || slices.Contains(c.inRequest, w)
	}
}

// Keys gives the Redis keys that the Watch's steps wrote or read, and that exist.
func (w *Watch) Keys(ctx context.Context) ([]Key, error) {
	w.set.mu.Lock()
	touches := maps.Clone(w.touches)
	w.set.mu.Unlock()

	found := map[touch]bool{} // with a key's name for the arguments
	scripted := map[touch]bool{}
	for t, marked := range touches {
		args := []any{}
		for quoted := range strings.SplitSeq(t.args, "\n") {
			arg, _ := strconv.Unquote(quoted)
			args = append(args, arg)
		}
		names, err := redis.Strings(t.relay.keys.do(ctx, t.db, "COMMAND", append([]any{"GETKEYS"}, args...)...))
		if err != nil && !strings.HasPrefix(err.Error(), "ERR ") { // ERR: the command has no keys
			return nil, t.relay.failed(ctx, err)
		}
		if place := (touch{t.relay, t.db, ""}); among(args[0].(string), redisScripts...) && !scripted[place] {
			scripted[place] = true
			undeclared, err := t.relay.keys.named(ctx, t.db, w.marks)
			if err != nil {
				return nil, t.relay.failed(ctx, err)
			}
			for _, name := range undeclared {
				found[touch{t.relay, t.db, name}] = true
			}
		}
		for _, name := range names {
			found[touch{t.relay, t.db, name}] = found[touch{t.relay, t.db, name}] || marked
		}
	}

	var keys []Key
	for t, marked := range found {
		ttl, noTTL := redis.Int64(t.relay.keys.do(ctx, t.db, "PTTL", t.args))
		kind, noKind := redis.String(t.relay.keys.do(ctx, t.db, "TYPE", t.args))
		if err := cmp.Or(noTTL, noKind); err != nil {
			return nil, t.relay.failed(ctx, err)
		}
		if ttl != -2 && kind != "none" {
			keys = append(keys, Key{t.relay.name, kind, time.Duration(ttl) * time.Millisecond, t.relay.keys.made(t.db, t.args, w.marks), marked, t.db, t.args})
		}
	}
	slices.SortFunc(keys, func(a, b Key) int {
		return cmp.Or(strings.Compare(a.Store, b.Store), a.db-b.db, strings.Compare(a.name, b.name))
	})
	return keys, nil
}

var globSpecial = regexp.MustCompile(`[][*?\\]`)

// named finds the keys whose names hold a mark. A script may build such a name without declaring it.
func (k *keyspace) named(ctx context.Context, db int, marks []string) (names []string, err error) {
	for _, mark := range marks {
		if len(mark) < shortestMark {
			continue
		}
		pattern := "*" + globSpecial.ReplaceAllString(mark, `\$0`) + "*"
		for cursor := ""; cursor != "0"; {
			var page []string
			reply, err := redis.Values(k.do(ctx, db, "SCAN", cmp.Or(cursor, "0"), "MATCH", pattern, "COUNT", 10_000))
			if err == nil {
				_, err = redis.Scan(reply, &cursor, &page)
			}
			if err != nil {
				return nil, err
			}
			names = append(names, page...)
		}
	}
	return names, nil
}

// shorten leaves a key that has a TTL one millisecond, so that it ends as an expiry and not as a deletion.
const shorten = `local ttl = redis.call('PTTL', KEYS[1]) if ttl > 0 then redis.call('PEXPIRE', KEYS[1], 1) end return ttl`

// Expire ends a key now, as its TTL would. It refuses one that this run did not make, or that has no TTL.
func (s *Set) Expire(ctx context.Context, k Key) error {
	r, err := s.relay(k.Store)
	if err != nil {
		return err
	}
	if !k.Made || r.keys == nil {
		return r.failed(ctx, errors.New("this run did not make the key, so it is left alone"))
	}
	ttl := int64(-1)
	if k.TTL >= 0 {
		ttl, err = redis.Int64(r.keys.do(ctx, k.db, "EVAL", shorten, 1, k.name))
	}
	if err == nil && ttl == -1 {
		err = errors.New("the key has no TTL, so it is left alone")
	}
	if err != nil {
		return r.failed(ctx, err)
	}
	time.Sleep(3 * time.Millisecond)
	return nil
}

// failed names the store in an error of the direct connection.
func (r *relay) failed(ctx context.Context, err error) error {
	return fmt.Errorf("store %s: %w", r.name, cmp.Or(ctx.Err(), r.address.redacted(err)))
}
