package kernels

// ScanNext makes one call of the kernel.
var ScanNext = scanNext[float32, [2]float32]
