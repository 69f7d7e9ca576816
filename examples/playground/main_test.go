package main

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPortInUseIsAnError(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	assert.ErrorContains(t, serve(io.Discard, taken.Addr().(*net.TCPAddr).Port), "choose another with -port")
}

func TestAFileInPlaceOfTheFolderIsAnError(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	assert.ErrorContains(t, export(io.Discard, file), file)
}

func TestAnExportReplacesOnlyAnEarlierOne(t *testing.T) {
	for _, name := range []string{pageFile, scriptFile, loaderFile, moduleFile} {
		folder, own := t.TempDir(), []byte("<title>Mine</title>")
		path := filepath.Join(folder, name)
		require.NoError(t, os.WriteFile(path, own, 0o600))
		require.ErrorContains(t, export(io.Discard, folder), path+" is not from an earlier export")
		kept, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, own, kept)

		require.NoError(t, os.WriteFile(filepath.Join(folder, pageFile), html, 0o600))
		assert.NoError(t, checkReplaceable(folder))
	}
}

func TestAnOldToolchainIsAnnounced(t *testing.T) {
	for _, old := range []string{"go1.24.13", "go1.26.8 X:simd"} {
		assert.Contains(t, announcement(old), "too old for SIMD")
	}
	for _, recent := range []string{"go1.27rc1", "go1.27.3 X:simd", "go1.28.0"} {
		assert.Equal(t, "building with "+recent, announcement(recent))
	}
}

func TestOnlyTheSiteIsServed(t *testing.T) {
	files := site{"index.html": html, "playground.wasm": {0}}
	get := func(path string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		files.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
		return response
	}
	assert.Equal(t, html, get("/").Body.Bytes())
	assert.Equal(t, "application/wasm", get("/playground.wasm").Header().Get("Content-Type"))
	assert.Equal(t, http.StatusNotFound, get("/main.go").Code)
}
