package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
)

var numberType = regexp.MustCompile(`^(?:UNSIGNED )?(?:NUMERIC|DECIMAL|DOUBLE|FLOAT\d?|(?:TINY|SMALL|MEDIUM|BIG)?INT\d?|YEAR)$`)

// Query runs one statement straight on a PostgreSQL or MySQL store, with each :name bound to that input.
// It gives at most one row, or nil, with values that are ready for json.Marshal. A time without a
// zone is taken as UTC. On an error nothing is committed.
func (s *Set) Query(ctx context.Context, store, statement string, inputs map[string]any, readOnly bool) (columns []string, row map[string]any, err error) {
	r, err := s.relay(store)
	if err != nil {
		return nil, nil, err
	}
	if r.reader == nil {
		return nil, nil, fmt.Errorf("store %s: SQL needs PostgreSQL or MySQL, and this store speaks %s", store, r.address.protocol)
	}
	statement, args, err := bind(r.address.protocol, statement, inputs)
	if err != nil {
		return nil, nil, fmt.Errorf("store %s: %w", store, err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	db := r.writer
	if readOnly {
		db = r.reader
	}
	tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: readOnly})
	if err != nil {
		return nil, nil, r.failed(ctx, err)
	}
	defer func() { _ = tx.Rollback() }() // nothing to undo after Commit
	if columns, row, err = oneRow(ctx, tx, statement, args); err == nil {
		err = tx.Commit()
	}
	if err != nil {
		return nil, nil, fmt.Errorf("store %s: %w", store, cmp.Or(ctx.Err(), err))
	}
	return columns, row, nil
}

// NoTable reports whether a Query failed because a table does not exist.
func NoTable(err error) bool {
	const undefinedTable, noSuchTable = "42P01", 1146
	ofPostgres, _ := errors.AsType[*pgconn.PgError](err)
	ofMySQL, _ := errors.AsType[*mysql.MySQLError](err)
	return ofPostgres != nil && ofPostgres.Code == undefinedTable || ofMySQL != nil && ofMySQL.Number == noSuchTable
}

// bind gives each use of an input a parameter of its own, so that each can have its own type.
func bind(protocol Protocol, statement string, inputs map[string]any) (string, []any, error) {
	var bound strings.Builder
	var args []any
	for kind, token := range (syntax{mysql: protocol == MySQL, backslash: protocol == MySQL}).tokens(statement) {
		if kind != input {
			bound.WriteString(token)
			continue
		}
		value, ok := inputs[token[1:]]
		if !ok {
			names := cmp.Or(strings.Join(slices.Sorted(maps.Keys(inputs)), ", "), "none")
			return "", nil, fmt.Errorf("%s is not an input of this hook; it has %s", token, names)
		}
		if args = append(args, parameter(value)); protocol == MySQL {
			bound.WriteString("?")
		} else {
			bound.WriteString("$" + strconv.Itoa(len(args)))
		}
	}
	return bound.String(), args, nil
}

func parameter(value any) any {
	switch v := value.(type) {
	case json.Number:
		if whole, err := v.Int64(); err == nil {
			return whole
		}
		return v.String()
	case map[string]any, []any:
		if text, err := json.Marshal(v); err == nil {
			return string(text)
		}
	}
	return value
}

func oneRow(ctx context.Context, tx *sql.Tx, statement string, args []any) (columns []string, row map[string]any, err error) {
	rows, err := tx.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, nil, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, nil, err
	}
	values := make([]any, len(types))
	for i, column := range types {
		columns, values[i] = append(columns, column.Name()), new(any)
	}
	for rows.Next() {
		if row != nil {
			return nil, nil, errors.New("the statement gave more than one row")
		}
		if err := rows.Scan(values...); err != nil {
			return nil, nil, err
		}
		row = map[string]any{}
		for i, column := range types {
			row[column.Name()] = forJSON(*values[i].(*any), column.DatabaseTypeName())
		}
	}
	return columns, row, rows.Err()
}

func forJSON(value any, columnType string) any {
	text := fmt.Sprint(value)
	switch v := value.(type) {
	case nil, bool:
		return v
	case time.Time:
		return v.UTC().Format(time.RFC3339Nano)
	case []byte:
		text = string(v)
	case float64:
		text = strconv.FormatFloat(v, 'f', -1, 64)
	}
	switch valid := json.Valid([]byte(text)); { // NaN and infinity stay text
	case valid && numberType.MatchString(columnType):
		return json.Number(text)
	case valid && strings.HasPrefix(columnType, "JSON"):
		return json.RawMessage(text)
	}
	return text
}
