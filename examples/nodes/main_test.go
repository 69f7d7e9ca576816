package main

import (
	"bytes"
	"encoding/xml"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachPanelShowsItsNodesAndEveryItem(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, run(&out))
	var svg struct {
		Panels []struct {
			Name  string `xml:"text"`
			Paths []struct {
				Data string `xml:"d,attr"`
			} `xml:"path"`
		} `xml:"g"`
	}
	require.NoError(t, xml.Unmarshal(out.Bytes(), &svg))
	var names []string
	for _, p := range svg.Panels {
		names = append(names, p.Name)
		require.Len(t, p.Paths, 3)
		require.NotEmpty(t, p.Paths[0].Data, "branches of %s", p.Name)
		require.NotEmpty(t, p.Paths[1].Data, "leaves of %s", p.Name)
		require.Equal(t, items, strings.Count(p.Paths[2].Data, "M"), "items of %s", p.Name)
	}
	require.Equal(t, []string{"BVH", "Loose quadtree", "Grid", "R-tree, item by item"}, names)
}
