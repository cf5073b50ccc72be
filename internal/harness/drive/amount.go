package drive

import (
	"math/rand/v2"
	"slices"
	"sync"
)

// awkward are the amounts that lose a minor unit on their way through a binary float, as 19.99 does.
// No two are neighbours, so that one which has lost it can still be told from the others.
var awkward = sync.OnceValue(func() (amounts []int64) {
	for n := int64(101); n < 1_000_000; n++ {
		if major := float64(n) / 100; int64(major*100) != n && (amounts == nil || n > amounts[len(amounts)-1]+2) {
			amounts = append(amounts, n)
		}
	}
	return amounts
})

// AwkwardAmount draws one of them, below a limit.
func AwkwardAmount(r *rand.Rand, below int64) int64 {
	n, _ := slices.BinarySearch(awkward(), below)
	return awkward()[r.IntN(n)]
}

// NextAwkwardAmount is the least of them above an amount.
func NextAwkwardAmount(above int64) int64 {
	i, _ := slices.BinarySearch(awkward(), above+1)
	return awkward()[i%len(awkward())]
}
