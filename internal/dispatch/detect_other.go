//go:build !(amd64 || arm64) || purego

package dispatch

func detect() Backend { return Scalar }
