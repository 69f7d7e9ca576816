// Package engine holds only tests. They run Broadside beside a real physics engine,
// ByteArena/box2d, and with the vectors and matrices of go-gl/mathgl.
package engine
