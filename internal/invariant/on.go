//go:build broadside_assert

package invariant

// Enabled reports whether assertions are checked.
const Enabled = true
