// Package abi holds the state that Go and the kernels pass each other. Assembly cannot be
// preempted, so a kernel does a bounded amount of work, records where it stopped, and is called again.
// The generator takes its offsets from these types. Each driver has a file of its own.
package abi
