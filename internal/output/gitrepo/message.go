package gitrepo

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/output/outdir"
)

const (
	plainSubject = "Update node configuration"
	lineWidth    = 72
	// maxNames bounds each list of names, for changes to thousands of nodes.
	maxNames = 50
)

// part is a pool, a node, or another file or folder of a cluster.
type part struct{ cluster, kind, name string }

var kinds = []string{"pool", "node", "file"}

func partOf(file string) (part, bool) {
	if machine := outdir.MachineOf(path.Dir(file)); machine != "" {
		names := strings.Split(machine, "/")
		return part{names[0], strings.TrimSuffix(names[1], "s"), names[2]}, true
	}
	cluster, rest, ok := strings.Cut(file, "/")
	if strings.HasPrefix(rest, "kind/") {
		rest = "kind/"
	}
	return part{cluster, "file", rest}, ok
}

// verbsOf says what happened to each part that changed. files are all that the build gives.
func verbsOf(changes outdir.Changes, files []artifact.File) map[part]string {
	// balance is the number of files that a part had before.
	verbs, balance, size := map[part]string{}, map[part]int{}, map[part]int{}
	for _, file := range files {
		p, _ := partOf(file.Path)
		size[p]++
	}
	for step, paths := range map[int][]string{-1: changes.Added, 0: changes.Modified, 1: changes.Removed} {
		for _, file := range paths {
			if p, ok := partOf(file); ok {
				balance[p] += step
			}
		}
	}
	for p, step := range balance {
		switch {
		case size[p] == 0:
			verbs[p] = "Remove"
		case size[p]+step == 0:
			verbs[p] = "Add"
		default:
			verbs[p] = "Update"
		}
	}
	return verbs
}

// describe writes a commit message that names the pools and nodes that changed.
func describe(changes outdir.Changes, files []artifact.File) string {
	verbs := verbsOf(changes, files)
	if len(verbs) == 0 {
		return plainSubject
	}
	parts := slices.SortedFunc(maps.Keys(verbs), func(a, b part) int {
		return cmp.Or(
			strings.Compare(a.cluster, b.cluster),
			slices.Index(kinds, a.kind)-slices.Index(kinds, b.kind),
			strings.Compare(a.name, b.name),
		)
	})
	kept := map[string]bool{}
	for _, file := range files {
		cluster, _, _ := strings.Cut(file.Path, "/")
		kept[cluster] = true
	}
	var body strings.Builder
	for _, cluster := range clustersOf(parts) {
		fmt.Fprintf(&body, "\n\n%s:", cluster)
		for _, kind := range kinds {
			for _, verb := range []string{"Add", "Update", "Remove"} {
				names := namesOf(parts, func(p part) bool {
					return p.cluster == cluster && p.kind == kind && verbs[p] == verb
				})
				if len(names) > 0 {
					body.WriteString("\n" + wrap(fmt.Sprintf("- %s %s", verb, listOf(kind, names))))
				}
			}
		}
		if names := removedFromMachines(cluster, changes.Removed, verbs); len(names) > 0 {
			body.WriteString("\n" + wrap("- Remove from machines that stay: "+listOf("file", names)))
		}
	}
	return subjectWithRemovals(parts, verbs, kept) + body.String()
}

// removedFromMachines names the files that leave the folder of a pool or node which itself stays.
func removedFromMachines(cluster string, removed []string, verbs map[part]string) []string {
	names := map[string]bool{}
	for _, file := range removed {
		if p, _ := partOf(file); p.cluster == cluster && p.kind != "file" && verbs[p] != "Remove" {
			names[strings.TrimPrefix(file, outdir.MachineOf(file)+"/")] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// subjectWithRemovals puts the clusters, pools and nodes that are removed first, so that no other change hides them.
func subjectWithRemovals(parts []part, verbs map[part]string, kept map[string]bool) string {
	var gone, removed, rest []part
	for _, p := range parts {
		switch {
		case !kept[p.cluster]:
			gone = append(gone, p)
		case p.kind != "file" && verbs[p] == "Remove":
			removed = append(removed, p)
		default:
			rest = append(rest, p)
		}
	}
	var subject string
	switch clusters := clustersOf(gone); {
	case len(gone) > 0:
		if subject, rest = "Remove "+listOf("cluster", clusters), append(removed, rest...); len(subject) > lineWidth {
			subject = fmt.Sprint("Remove ", len(clusters), " ", plural("cluster", len(clusters)))
		}
	case len(removed) > 0:
		// A cluster's README changes with every machine.
		subject, rest = subjectOf(removed, verbs),
			slices.DeleteFunc(rest, func(p part) bool { return p.kind == "file" })
	default:
		return subjectOf(parts, verbs)
	}
	if len(rest) > 0 {
		others := subjectOf(rest, verbs)
		for _, more := range []string{"; " + strings.ToLower(others[:1]) + others[1:], ", and more"} {
			if len(subject+more) <= lineWidth {
				return subject + more
			}
		}
	}
	return subject
}

// subjectOf returns the most detailed subject that fits on a line: with names, with counts, or with clusters only.
func subjectOf(parts []part, verbs map[part]string) string {
	verb := verbs[parts[0]]
	differs := func(p part) bool { return p.kind != "file" && verbs[p] != verb }
	if slices.ContainsFunc(parts, differs) || parts[0].kind == "file" {
		verb = "Update"
	}
	var named, counted []string
	for _, kind := range kinds[:2] {
		if names := namesOf(parts, func(p part) bool { return p.kind == kind }); len(names) > 0 {
			counted = append(counted, fmt.Sprint(len(names), " ", plural(kind, len(names))))
			slices.Sort(names)
			named = append(named, listOf(kind, slices.Compact(names)))
		}
	}
	clusters := " in " + strings.Join(clustersOf(parts), ", ")
	for _, what := range []string{strings.Join(named, " and "), strings.Join(counted, " and "), "node configuration"} {
		if subject := verb + " " + what + clusters; what != "" && len(subject) <= lineWidth {
			return subject
		}
	}
	return verb + " node configuration"
}

func clustersOf(parts []part) []string {
	clusters := make([]string, len(parts))
	for i, p := range parts {
		clusters[i] = p.cluster
	}
	return slices.Compact(clusters)
}

func namesOf(parts []part, keep func(part) bool) []string {
	var names []string
	for _, p := range parts {
		if keep(p) {
			names = append(names, p.name)
		}
	}
	return names
}

func listOf(kind string, names []string) string {
	list := plural(kind, len(names)) + " " + strings.Join(names[:min(len(names), maxNames)], ", ")
	if len(names) > maxNames {
		list += fmt.Sprintf(" and %d more", len(names)-maxNames)
	}
	return list
}

func plural(noun string, count int) string {
	if count == 1 {
		return noun
	}
	return noun + "s"
}

// wrap breaks a list item at spaces.
func wrap(item string) string {
	lines := []string{""}
	for word := range strings.FieldsSeq(item) {
		if len(lines[len(lines)-1])+1+len(word) > lineWidth {
			lines = append(lines, " ")
		}
		lines[len(lines)-1] += " " + word
	}
	return strings.Join(lines, "\n")[1:]
}
