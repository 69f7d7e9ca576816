package unwrap

import (
	"fmt"

	"github.com/broadside/broadside"
)

// Check returns the error of the first invalid query of a batch, with its position.
func Check[T broadside.Float, V broadside.Vec[T]](qs []broadside.Query[T, V]) error {
	for i := range qs {
		if q := Query(&qs[i]); !q.Shape.Settled() && !q.Valid() { // Valid is too long to inline
			return fmt.Errorf("query %d: %w", i, qs[i].Err())
		}
	}
	return nil
}
