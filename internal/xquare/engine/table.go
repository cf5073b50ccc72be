package engine

// chunkRows bounds what one append copies, so no request pays for a long history.
const chunkRows = 512

// rows is a queue whose items are numbered from 1 and keep their numbers. 0 stands for "no row".
type rows[V any] struct {
	chunks  [][]V
	base    int // rows before chunks[0]
	dropped int // rows that have left at the front
	last    int
}

func (r *rows[V]) len() int       { return r.last - r.dropped }
func (r *rows[V]) has(n int) bool { return n > r.dropped && n <= r.last }

// at points at row n until the next push.
func (r *rows[V]) at(n int) *V {
	i := n - 1 - r.base
	return &r.chunks[i/chunkRows][i%chunkRows]
}

func (r *rows[V]) push(v V) {
	chunk := (r.last - r.base) / chunkRows
	if chunk == len(r.chunks) {
		var next []V // the first grows by itself, which keeps a small Space small
		if chunk > 0 {
			next = make([]V, 0, chunkRows)
		}
		r.chunks = append(r.chunks, next)
	}
	r.chunks[chunk] = append(r.chunks[chunk], v)
	r.last++
}

func (r *rows[V]) pop() {
	clearRow(r.at(r.last))
	r.last--
	chunk := &r.chunks[(r.last-r.base)/chunkRows]
	*chunk = (*chunk)[:len(*chunk)-1]
}

func (r *rows[V]) shift() {
	r.dropped++
	clearRow(r.at(r.dropped))
	if r.dropped-r.base == chunkRows {
		r.chunks[0] = nil
		r.chunks, r.base = r.chunks[1:], r.dropped
	}
}

// startAt empties the queue, and makes n the number of the next row.
func (r *rows[V]) startAt(n int) { *r = rows[V]{base: n - 1, dropped: n - 1, last: n - 1} }

func clearRow[V any](v *V) { *v = *new(V) }

// table is rows that a Store keeps. Changing one through put is the only way to change a Space.
type table[V any] struct {
	rows[V]
	name string
	// index and unindex keep look-ups in step with the rows. index may see a row more than once.
	index, unindex func(n int, row *V)
}

// add appends a row and returns its number.
func (t *table[V]) add(s *Space, row V) int {
	t.put(s, t.last+1, row)
	return t.last
}

// put replaces row n, or appends it, as part of the Space's open batch.
func (t *table[V]) put(s *Space, n int, row V) {
	if s.engine.store != nil {
		s.record(Change{Kind: PutRow, Table: t.name, N: n, Row: row}, t.restorer(n))
	}
	t.apply(n, row)
}

func (t *table[V]) apply(n int, row V) {
	if n > t.last {
		t.push(row)
	} else {
		*t.at(n) = row
	}
	if t.index != nil {
		t.index(n, t.at(n))
	}
}

// restorer returns what takes back a put of row n.
func (t *table[V]) restorer(n int) func() {
	if t.has(n) {
		old := *t.at(n)
		return func() { t.apply(n, old) }
	}
	return func() {
		if !t.has(n) { // it has expired meanwhile
			t.startAt(n)
			return
		}
		if t.unindex != nil {
			t.unindex(n, t.at(n))
		}
		t.pop()
	}
}

// only reads a table of one row.
func (t *table[V]) only() V {
	if t.last == 0 {
		return *new(V)
	}
	return *t.at(1)
}
