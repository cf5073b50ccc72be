package engine

// Page selects part of a list. The zero Page is all of it, oldest first.
type Page struct {
	Cursor int // the Next of the page before
	Limit  int // 0 is no limit
	Newest bool
}

// List is one page. Next is the Cursor of the page after it, or 0 on the last.
type List[T any] struct {
	Items []T
	Next  int
}

// paged walks the positions from first to last, and keeps the items that view accepts.
func paged[T any](p Page, first, last int, view func(n int) (T, bool)) List[T] {
	n, step := max(first, min(p.Cursor, last)+1), 1
	if p.Newest {
		n, step = last, -1
		if p.Cursor > 0 {
			n = min(last, p.Cursor-1)
		}
	}
	var list List[T]
	for seen := 0; n >= first && n <= last; n += step {
		item, ok := view(n)
		if !ok {
			continue
		}
		if p.Limit > 0 && len(list.Items) == p.Limit {
			list.Next = seen
			break
		}
		list.Items, seen = append(list.Items, item), n
	}
	return list
}

// pagedBy pages items that come and go, by a rising number that each keeps for life.
func pagedBy[T any](p Page, items []T, number func(T) int) List[T] {
	list := paged(Page{Limit: p.Limit, Newest: p.Newest}, 1, len(items), func(i int) (T, bool) {
		n := number(items[i-1])
		return items[i-1], p.Cursor == 0 || n != p.Cursor && p.Newest == (n < p.Cursor)
	})
	if list.Next > 0 {
		list.Next = number(items[list.Next-1])
	}
	return list
}
