package spec

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/internal/spec/named"
)

// hostFiles reads the files of host.files, in order of their paths on the machine.
func (l *layers) hostFiles(m *cluster.Machine) (files []cluster.File) {
	generated := slices.Clone(m.Certificates)
	for name, registry := range m.Containerd.Get("registries").All() {
		place := path.Join(containerd.CertsFolder(kube.Linux), containerd.HostsFolder(name), containerd.HostsFile)
		generated = append(generated, cluster.File{Path: place, Origin: registry.Origin})
	}
	for place, entry := range m.Host.Get("files").Sorted().All() {
		if fault, help := misplaced(place); fault != "" {
			l.found.Add(diag.Errorf("host-file-misplaced", "%s %s", quoted(place), fault).
				AtKey(entry).Helpf("%s", help))
		} else if file := l.read(entry); file != nil && !l.collides(generated, place, entry.Origin) {
			files = l.place(files, *file, place)
		}
	}
	return files
}

// quoted puts a path into a message, with any control character made visible.
func quoted(place string) string {
	return "`" + strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(place) + "`"
}

// misplaced says why no file can be installed at a path. The path also becomes one in the output folder.
func misplaced(place string) (fault, help string) {
	unfit := func(part string) bool {
		return unportable.MatchString(part) || deviceName.MatchString(strings.ToLower(part)) ||
			strings.Contains(part, `\`) || len(part) > 255
	}
	switch {
	case !path.IsAbs(place):
		return "is not an absolute path", "the key is the path on the machine, and the value the file beside the spec"
	case strings.HasSuffix(place, "/"):
		return "names a folder", "write the file's whole path"
	case path.Clean(place) != place:
		return "is not a plain path", "write " + quoted(path.Clean(place))
	case slices.ContainsFunc(strings.Split(place[1:], "/"), unfit):
		return "cannot be checked out on every OS", "choose another name"
	case overlap(place, cluster.HostOf(kube.Linux).Folder):
		return "collides with the machine's folder, which holds only what nodecfg generates",
			"choose another folder, such as /etc/kubernetes"
	}
	for owned, help := range hostTables().Get("ownedPaths").All() {
		if overlap(place, owned) {
			return "collides with `" + owned + "`, which is not yours to write", help.Text
		}
	}
	return "", ""
}

// overlap reports whether two paths are the same, or one lies below the other, on a disk that ignores case.
func overlap(a, b string) bool {
	a, b = strings.ToLower(a)+"/", strings.ToLower(b)+"/"
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// collides reports a path that one of the files already takes.
func (l *layers) collides(files []cluster.File, place string, at *tree.Origin) bool {
	i := slices.IndexFunc(files, func(other cluster.File) bool { return overlap(other.Path, place) })
	if i >= 0 {
		l.found.Add(diag.Errorf("duplicate-name", "%s collides with %s on the machine",
			quoted(place), quoted(files[i].Path)).
			AtOrigin(at).Relate(files[i].Origin, "the other file").Helpf("rename or remove one of them"))
	}
	return i >= 0
}

func (l *layers) place(files []cluster.File, file cluster.File, place string) []cluster.File {
	if l.collides(files, place, file.Origin) {
		return files
	}
	file.Path = place
	return append(files, file)
}

// staticPods reads a machine's static pods, and adds kube-vip on a control plane. folder is the kubelet's
// staticPodPath, and others are the machine's other files.
func (l *layers) staticPods(m *cluster.Machine, folder *tree.Node, others []cluster.File) (pods []cluster.File) {
	manifests := path.Clean(cmp.Or(folder.Str(), "/etc/kubernetes/manifests"))
	add := func(file cluster.File) {
		place := path.Join(manifests, file.Name)
		if fault, help := misplaced(place); fault != "" {
			l.found.Add(diag.Errorf("host-file-misplaced", "the static pod %s %s", quoted(place), fault).
				AtOrigin(file.Origin).Helpf("%s", help))
		} else if !l.collides(others, place, file.Origin) {
			pods = l.place(pods, file, place)
		}
	}
	if m.Pool.IsControlPlane() && l.c.VirtualIP != nil {
		add(l.kubeVIP())
	}
	for _, entry := range m.StaticPodEntries.List() {
		file := l.read(entry)
		if file == nil {
			continue
		}
		// The kubelet reads every file in the folder, whatever its name ends in.
		if file.Documents == nil {
			var found diag.List
			file.Documents, found = load.YAML(named.Location(entry), file.Data, load.Kubernetes)
			if l.found.Add(found...); found.HasErrors() {
				continue
			}
		}
		l.found.Add(load.MistakenForJSON(named.Location(entry), file.Data)...)
		add(*file)
	}
	return pods
}
