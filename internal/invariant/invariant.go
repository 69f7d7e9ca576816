// Package invariant asserts what must hold inside the library. The assertions cost nothing unless
// the build has the tag broadside_assert.
package invariant

// Assert panics if assertions are enabled and holds is false. Put one whose condition takes real
// work under "if invariant.Enabled".
func Assert(holds bool, what string) {
	if Enabled && !holds {
		panic("broadside: broken invariant: " + what)
	}
}
