// Package fallback holds the kernels in plain Go. They define the answer that the assembly must
// give bit for bit, and serve every CPU that has none. It is not for import: its functions take
// internal types, and may change in any release.
//
// A product that feeds a sum is converted to T first, which forbids a fused multiply-add.
package fallback
