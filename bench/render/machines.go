package main

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// machinesTable says where each file was recorded.
func machinesTable(r *results) string {
	var machines []string
	backends, studies := map[string][]string{}, map[string][]string{}
	machineOf := func(f *file) string {
		version := strings.TrimPrefix(f.config["go"], "go")
		machine := plain(f.config["cpu"]) + " | " + plain(f.config["goarch"]) + " | " + plain(version)
		if !slices.Contains(machines, machine) {
			machines = append(machines, machine)
		}
		return machine
	}
	for _, f := range r.matrices {
		machine := machineOf(f)
		backends[machine] = append(backends[machine], plain(f.config["backend"]))
	}
	for _, name := range slices.Sorted(maps.Keys(r.studies)) {
		machine := machineOf(r.studies[name])
		studies[machine] = append(studies[machine], plain(strings.TrimSuffix(path.Base(name), ".txt")))
	}
	t := newTable(5, "CPU", "Architecture", "Go", "Back ends in the matrix", "Other results")
	for _, machine := range machines {
		t.row(machine, strings.Join(backends[machine], ", "), strings.Join(studies[machine], ", "))
	}
	return t.String()
}

// hardwareLine names the CPUs of the studies, so that a run on another CPU cannot appear under the old name.
func hardwareLine(r *results) string {
	cpus := map[string]bool{}
	for _, f := range r.studies {
		cpus[plain(f.config["cpu"])] = true
	}
	return "Timed on one core: " + strings.Join(slices.Sorted(maps.Keys(cpus)), " and ") + ".\n"
}
