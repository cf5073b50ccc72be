//go:build stores

package relayed

import (
	"context"
	"os"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// freeConnections is a pool that, unlike pgx's, takes back a connection whose transaction is open. Nil is one not yet made.
var freeConnections = sync.OnceValue(func() chan *pgx.Conn {
	free := make(chan *pgx.Conn, 10)
	for range cap(free) {
		free <- nil
	}
	return free
})

// throughPool is one request's use of the pool. It keeps its connection between statements only while others are free.
type throughPool struct {
	session
	conn *pgx.Conn
}

func (p *throughPool) Exec(ctx context.Context, statement string, args ...any) (tag pgconn.CommandTag, err error) {
	if len(freeConnections()) == 0 {
		p.release()
	}
	if p.conn == nil {
		p.conn = <-freeConnections()
	}
	if p.conn == nil || p.conn.IsClosed() {
		if p.conn, err = pgx.Connect(ctx, os.Getenv("DATABASE_URL")); err != nil {
			freeConnections() <- nil
			return tag, err
		}
	}
	return p.conn.Exec(ctx, statement, args...)
}

func (p *throughPool) release() {
	if p.conn != nil {
		freeConnections() <- p.conn
		p.conn = nil
	}
}
