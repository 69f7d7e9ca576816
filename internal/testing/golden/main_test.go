package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/broadside/broadside/internal/testing/kit"
	"github.com/broadside/broadside/kernels"
)

func TestGolden(t *testing.T) {
	kit.Long(t)
	kit.OnBackends(t, func(b kernels.Backend) { assert.Equal(t, golden, run(b, true), "on %v", b) })
}

func TestReloadingChangesNothing(t *testing.T) {
	kit.Long(t)
	assert.Equal(t, golden, run(kernels.Active(), false))
}

func TestSavedFilesOpen(t *testing.T) {
	kit.OnBackends(t, func(b kernels.Backend) { assert.NoError(t, checkFiles(), "on %v", b) })
}
