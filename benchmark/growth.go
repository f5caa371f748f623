//go:build linux

package main

import (
	"fmt"
	"log"
	"path/filepath"
	"strings"
)

// axis is one way in which an input can grow.
type axis struct {
	what string
	size int
	// prepare writes an input of some size into a folder, and returns nodecfg's arguments.
	prepare func(dir string, size int) []string
	// says returns a text that is in the output of a run that did the whole work.
	says func(size int) string
}

var axes = []axis{
	{"join files to `import`", 200, joinFiles, func(size int) string { return fmt.Sprintf(" n%d:", size-1) }},
	{"taints in a pool", 1000, manyTaints, func(int) string { return "no errors" }},
	{"`ignore` entries", 500, manyIgnores, func(int) string { return "no errors" }},
	{"findings in one line of JSON", 1000, oneLineOfTypos,
		func(size int) string { return fmt.Sprint(size, " errors") }},
}

// growth compares processor time, which other load on the machine hardly changes.
func (b bench) growth() {
	for _, a := range axes {
		side := func(size int) func() cost {
			dir := b.folder()
			command := append([]string{b.nodecfg}, a.prepare(dir, size)...)
			return func() cost {
				spent, output, _ := attempt(dir, command...)
				if !strings.Contains(output, a.says(size)) {
					log.Fatalf("%s: no %q in\n%.2000s", a.what, a.says(size), output)
				}
				return cost{time: spent.cpu}
			}
		}
		m := race(min(b.rounds, 3), side(a.size), side(10*a.size))
		row(fmt.Sprint(10*a.size, " ", a.what), m[1].String()+" of processor time",
			fmt.Sprintf("%s for %d", m[0], a.size),
			fmt.Sprintf("%.1f times as long", m[1].over(m[0])), "12", m[1].over(m[0]) <= 12)
	}
}

// repeated joins one text for each number below count. The format has the number as %[1]d.
func repeated(count int, format, separator string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

func joinFiles(dir string, size int) []string {
	arguments := []string{"import", "--kubernetes", "1.34.3"}
	for i := range size {
		name := fmt.Sprintf("join%d.yaml", i)
		write(filepath.Join(dir, name), fmt.Sprintf(`apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery: {file: {kubeConfigPath: /etc/discovery.conf}}
nodeRegistration:
  name: n%d
  kubeletExtraArgs: [{name: node-ip, value: 172.16.%d.%d}, {name: max-pods, value: "%d"}]
`, i, i/250, i%250+1, 50+i%50))
		arguments = append(arguments, name)
	}
	return arguments
}

func manyTaints(dir string, size int) []string {
	taints := repeated(size, "      - example.com/t%[1]d=v:NoSchedule\n", "")
	write(filepath.Join(dir, "nodecfg.yaml"), head+"pools:\n  free: {}\n  tainted:\n    taints:\n"+taints)
	return []string{"check"}
}

func manyIgnores(dir string, size int) []string {
	nodes := repeated(size, "      n%[1]d: {kubelet: {patchedIn: 5}}\n", "")
	entries := repeated(size,
		"  - {rule: unknown-field, path: pools.a.nodes.n%[1]d.kubelet.patchedIn, reason: x}\n", "")
	write(filepath.Join(dir, "nodecfg.yaml"), head+"pools:\n  a:\n    nodes:\n"+nodes+"ignore:\n"+entries)
	return []string{"check"}
}

func oneLineOfTypos(dir string, size int) []string {
	nodes := repeated(size, `"n%[1]d": {"kubelet": {"maxPod": 5}}`, ", ")
	write(filepath.Join(dir, "nodecfg.json"),
		`{"apiVersion": "nodecfg/v1", "name": "big", "kubernetes": "1.34.3", "pools": {"a": {"nodes": {`+nodes+"}}}}")
	return []string{"check"}
}
