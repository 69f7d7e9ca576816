package neon_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/arch/arm64/arm64asm"
)

func read(t *testing.T, pattern string) string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join("..", "..", "asm", pattern))
	require.NoError(t, err)
	require.NotEmpty(t, names)
	ofMeshes, err := filepath.Glob(filepath.Join("..", "..", "internal", "meshes", "asm", pattern))
	require.NoError(t, err)
	require.NotEmpty(t, ofMeshes)
	names = append(names, ofMeshes...)
	var all strings.Builder
	for _, name := range names {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		all.Write(text)
	}
	return all.String()
}

func TestWordsDecodeToTheirComments(t *testing.T) {
	source := read(t, "*_arm64.s")
	words := regexp.MustCompile(`WORD \$0x(\w{8}) +// (.+)`).FindAllStringSubmatch(source, -1)
	require.NotEmpty(t, words)
	require.Len(t, words, strings.Count(source, "WORD"))
	for _, word := range words {
		encoding, err := strconv.ParseUint(word[1], 16, 32)
		require.NoError(t, err)
		decoded, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, uint32(encoding)))
		require.NoError(t, err, word[0])
		require.Equal(t, word[2], strings.ReplaceAll(arm64asm.GNUSyntax(decoded), "#0x0", "#0"))
	}
}

func TestNoSpillsOrMoves(t *testing.T) {
	source := read(t, "*_arm64.s")
	assert.Empty(t, regexp.MustCompile(`.*\bR?SP\b.*`).FindAllString(source, -1), "a kernel uses the stack")
	source = regexp.MustCompile(`// A loop's cursor.\n\tMOVD R\d+, R\d+`).ReplaceAllString(source, "")
	assert.Empty(t, regexp.MustCompile(`(?m)(// mov |VMOV |FMOVD F\d+, F|MOVD R\d+, R).*$`).FindAllString(source, -1), "a kernel copies a register")
}
