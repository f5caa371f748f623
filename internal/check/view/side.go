package view

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/side"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// sideReader is a program whose flags may name side files.
type sideReader struct {
	binary
	// pod is nil for a program that sees the machine's own files.
	pod     *staticPod
	version kube.Version
	stock   bool
	// probes is nil if they are unknown.
	probes *tree.Node
}

// sideFiles follows the flags of one machine's programs to their files.
type sideFiles struct {
	cluster *replay.Cluster
	node    *replay.Node
	read    map[*tree.Node]bool
	found   diag.List
}

// checkSideFiles checks the side files of each distinct machine.
func checkSideFiles(c *replay.Cluster) (found diag.List) {
	type distinct struct {
		kubelet *replay.Kubelet
		host    *tree.Node
	}
	if c.Tool == replay.Kind { // the twin has the same files, but not their places in the spec
		return nil
	}
	seen := map[distinct]bool{}
	for _, node := range c.Nodes {
		hasFiles := len(node.Files)+len(node.HostFiles)+len(node.Loose) > 0 || node.Open != nil
		if key := (distinct{node.Kubelet, node.Host}); hasFiles && !seen[key] {
			seen[key] = true
			found.Add(checkSideFilesOf(c.On(node), node).OrAffecting(c.Subject)...)
		}
	}
	return found
}

func checkSideFilesOf(c *replay.Cluster, node *replay.Node) diag.List {
	s := &sideFiles{cluster: c, node: node, read: map[*tree.Node]bool{}}
	readers := sideReaders(c, node)
	for _, reader := range readers {
		for flag := range reader.flags.All() {
			if kind := side.ForFlag(reader.name, flag); kind != "" {
				s.follow(reader, side.Opened{Path: replay.Last(reader.flags, flag), Kind: kind}, true)
			}
		}
	}
	for _, file := range slices.Concat(node.Loose, node.Files, node.HostFiles) {
		for _, document := range file.Documents {
			if kind := side.Identify(document); kind != "" && !s.read[document] {
				s.checkUnread(kind, document, readers)
			}
		}
	}
	return s.found
}

func sideReaders(c *replay.Cluster, node *replay.Node) (readers []sideReader) {
	planes := []*replay.Node{node}
	for _, server := range node.Servers {
		reader := sideReader{version: cmp.Or(server.Version, c.Version), stock: server.Stock, probes: tree.NewList(nil)}
		reader.binary = binary{name: server.Name, flags: server.Flags, partial: server.Open}
		if server.Volumes != nil {
			reader.pod = &staticPod{c, server.Component, planes}
		}
		for _, probe := range server.Probes {
			if path, _, _ := strings.Cut(probe.Get("path").Str(), "?"); !slices.Contains(reader.probes.Strings(),
				path) {
				reader.probes.Items = append(reader.probes.Items, text(path))
			}
		}
		readers = append(readers, reader)
	}
	for _, component := range c.Components {
		isWritten := func(server *replay.Server) bool { return server.Name == component.Name }
		if node.Role != replay.ControlPlane || slices.ContainsFunc(node.Servers, isWritten) {
			continue
		}
		reader := sideReader{pod: &staticPod{c, component, planes}, version: c.Version}
		patched := reader.pod.patched()
		reader.binary = binary{name: component.Name, flags: component.Flags, partial: patched.Get("command").
			Text != "no"}
		reader.stock = !node.PatchesUnknown && len(node.PodPatches) == 0
		if patched.Get("probes").Text == "no" {
			reader.probes = tree.NewStrings(nil, "/livez", "/readyz")
		}
		readers = append(readers, reader)
	}
	if node.Config != nil || node.ServiceFlags != nil {
		kubelet := kubeletBinary(&Group{Kubelet: node.Kubelet})
		readers = append(readers, sideReader{binary: kubelet, version: c.Version, stock: true})
	}
	return readers
}

// view returns the field `reader` of #SideView.
func (r sideReader) view() *tree.Node {
	line := readCommandLine(r.binary, r.version.Table(), "")
	flags := line.accepted.Rewrite(func(name string, _ *tree.Node) *tree.Node {
		return replay.Last(line.accepted, name)
	})
	view := tree.NewMap(nil, tree.F("flags", flags), tree.F("probes", r.probes))
	gates := readGates(r.binary, line)
	if view = view.With("gates", gates.chosen()); !gates.partial {
		view = view.With("stock", tree.NewBool(r.stock, nil))
	}
	if plugins := line.accepted.Get("enable-admission-plugins"); plugins != nil {
		view = view.With("enabled", flagEntries(upstream.Flags(r.name)["enable-admission-plugins"], plugins))
	}
	return view
}

// onMachine follows a path through the pod's volumes. It returns "" if that is not possible.
func (s *sideFiles) onMachine(reader sideReader, named *tree.Node, byFlag bool) string {
	if reader.pod == nil {
		return path.Clean(named.Text)
	}
	if !reader.pod.volumesKnown() {
		return ""
	}
	volume, within := reader.pod.volumeOf(path.Clean(named.Text))
	if volume != nil {
		return path.Join(volume.Get("hostPath").Text, within)
	}
	if patched := reader.pod.patched().Get("volumes").Text; !byFlag && patched != "yes" { // a flag's has its own rule
		finding := diag.Errorf("side-path-not-mounted",
			"no volume mounts `%s` into the pod of %s, which would not come up",
			named.Text, reader.name).At(named).Helpf("mount its folder, with `extraVolumes` or in the pod's manifest")
		if patched == "maybe" {
			finding.Severity = diag.Warning
		}
		s.found.Add(finding)
	}
	return ""
}

// follow checks a path that a flag or a side file names, and the file there if that is a side file.
func (s *sideFiles) follow(reader sideReader, opened side.Opened, byFlag bool) {
	named := opened.Path
	var file *replay.File
	if path.IsAbs(named.Str()) && !strings.HasPrefix(named.Text, "/@") { // which is a socket with no file
		place, missing := s.onMachine(reader, named, byFlag), false
		if place != "" {
			file, missing = s.node.Find(place)
		}
		shipped := strings.HasPrefix(place, cluster.HostOf(kube.Linux).Files()+"/") && !s.cluster.HandWritten()
		if file == nil && !byFlag && (missing || shipped) {
			s.found.Add(diag.Errorf("side-path-not-mounted",
				"`%s` would not be on the machine, so %s would not come up",
				place, reader.name).At(named).Helpf("put it there; a spec lists it in `controlPlane.files`"))
		}
	}
	document := s.document(file, opened, reader.name)
	if document == nil || s.read[document] {
		return
	}
	s.read[document] = true
	s.check(reader, opened.Kind, document, path.Dir(named.Str()))
}

func (s *sideFiles) check(reader sideReader, kind side.Kind, document *tree.Node, folder string) {
	options := side.Options{Version: reader.version, Reader: reader.view(), FromSpec: !s.cluster.HandWritten()}
	found, paths := side.Check(kind, document, options)
	s.found.Add(found...)
	for _, opened := range paths {
		if opened.Kind != "" && !path.IsAbs(opened.Path.Text) {
			opened.Path = tree.NewString(path.Join(folder, opened.Path.Text), opened.Path.Origin)
		}
		s.follow(reader, opened, false)
	}
}

// document returns the first document of a side file, which is all that its program reads.
func (s *sideFiles) document(file *replay.File, opened side.Opened, program string) *tree.Node {
	switch {
	case opened.Kind == "" || opened.Path.IsScalar() && opened.Path.Text == "":
		return nil
	case file == nil:
		return s.loose(opened)
	case len(file.Documents) > 0:
		return file.Documents[0]
	}
	documents, found := load.YAML(file.Source, file.Data, load.Kubernetes)
	if len(documents) == 0 && len(found) == 0 {
		s.found.Add(diag.Errorf("missing-field", "`%s` is empty; %s would exit at start", path.Base(file.Path),
			program).
			At(opened.Path).Helpf("write a %s there", opened.Kind))
	}
	// A spec has reported the faults of the files that it took for YAML by their name.
	if s.cluster.HandWritten() || !slices.Contains([]string{".yaml", ".yml", ".json"},
		strings.ToLower(path.Ext(file.Path))) {
		s.found.Add(found...)
	}
	return tree.NewList(nil, documents...).Get("0")
}

// loose picks the file with the name that the path has, or else one of the right kind.
func (s *sideFiles) loose(opened side.Opened) (ofKind *tree.Node) {
	for _, file := range s.node.Loose {
		for _, document := range file.Documents {
			if path.Base(file.Path) == path.Base(opened.Path.Str()) && len(file.Documents) == 1 && !s.read[document] {
				return document
			}
			if side.Identify(document) == opened.Kind {
				ofKind = cmp.Or(ofKind, document)
			}
		}
	}
	return ofKind
}

// checkUnread checks a side file that no flag was seen to name.
func (s *sideFiles) checkUnread(kind side.Kind, document *tree.Node, readers []sideReader) {
	found, _ := side.Check(kind, document, side.Options{Version: s.cluster.Version, FromSpec: !s.cluster.HandWritten()})
	s.found.Add(found...)
	for _, reader := range readers {
		// A spec has a warning of its own for a file that nothing names.
		lacksFlag := kind.Flag() != "" && reader.flags.Get(kind.Flag()) == nil && s.cluster.HandWritten()
		if reader.name == kind.Program() && lacksFlag && (!reader.partial || reader.pod == nil) {
			s.found.Add(diag.Warningf("side-file-unread", "%s does not get `--%s`, so it does not read this file",
				reader.name, kind.Flag()).At(document).Helpf("add that flag, with the file's path"))
		}
	}
}
