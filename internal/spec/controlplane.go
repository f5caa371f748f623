package spec

import (
	"path"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

var (
	filesFolder = cluster.HostOf(kube.Linux).Files()
	components  = []string{"apiServer", "controllerManager", "scheduler"}
)

// controlPlane turns audit, oidc and files into the components' flags and volumes.
func (r *resolver) controlPlane(section *tree.Node) {
	for _, entry := range section.Get("files").List() {
		r.shipFile(entry)
	}
	for _, entry := range section.Get("patches").List() {
		r.shipPatch(entry)
	}
	if address := section.Get("virtualIP"); address.Is(tree.Map) {
		r.c.VirtualIP = address
	}
	r.c.Components = tree.NewMap(section.From())
	for _, name := range components {
		component := section.Get(name)
		if !component.Is(tree.Map) {
			component = tree.NewMap(nil)
		}
		args := tree.Merge(nil, listValues(component.Get("extraArgs")))
		if name == "apiServer" {
			args = r.addFlags(args, "#Audit", section.Get("audit"))
			args = r.addFlags(args, "#OIDC", section.Get("oidc"))
			if log := replay.Last(args, "audit-log-path"); section.Get("audit").IsSet() && r.logNeedsVolume(log) {
				component = addVolume(component, "audit-log", path.Dir(log.Text), false, log.Origin)
			}
		}
		namesFile := args.Find(func(n *tree.Node) bool { return strings.Contains(n.Str(), filesFolder) }) != nil
		if len(r.c.Files) > 0 && (name == "apiServer" || namesFile) {
			component = addVolume(component, "nodecfg-files", filesFolder, true, r.c.Files[0].Origin)
		}
		r.c.Components = r.c.Components.With(name, component.With("extraArgs", args.OrNil()))
	}
	r.checkCertificates(section)
	r.trackFiles(section.Get("files"))
	slices.SortFunc(r.c.Files, func(a, b cluster.File) int { return strings.Compare(a.Name, b.Name) })
}

// logNeedsVolume reports whether the audit log's folder must be mounted into the API server's pod.
// It reports an error for a path at which the log would be lost.
func (r *resolver) logNeedsVolume(log *tree.Node) bool {
	text, fault := log.Str(), ""
	switch {
	case text == "" || text == "-":
		return false
	case !path.IsAbs(text):
		fault = "is a relative path, so the log would stay in the API server's container and go with it"
	case strings.HasSuffix(text, "/"):
		fault = "names a folder, and the API server needs a file"
	case path.Dir(path.Clean(text)) == "/":
		fault = "is in the root folder, which cannot be mounted over the API server's own"
	case strings.HasPrefix(path.Clean(text), cluster.HostOf(kube.Linux).Folder+"/"):
		fault = "is in the machine's folder, where every sync would delete the log"
	default:
		return true
	}
	r.found.Add(diag.Errorf("audit-log-misplaced", "the audit log `%s` %s", text, fault).At(log).
		Helpf("write a path such as `/var/log/kubernetes/audit.log`, or `\"-\"` for standard output"))
	return false
}

// addFlags adds the flags that the @flag attributes of a definition give a section's keys.
func (r *resolver) addFlags(args *tree.Node, definition string, section *tree.Node) *tree.Node {
	if !section.Is(tree.Map) {
		return args
	}
	for _, field := range shape.Lookup(definition).Fields {
		flag, value := field.Attributes["flag"], section.Get(field.Name)
		switch raw := args.Get(flag); {
		case value != nil && raw != nil:
			r.found.Add(diag.Errorf("raw-form",
				"`%s` is the raw form of `%s`, which is set too", flag, value.Origin.Path).
				AtKey(raw).Relate(value.Origin, "the same setting").Helpf("remove the flag"))
		case value != nil:
			if field.Has("file") {
				value = r.shipFile(value)
			}
			args = args.With(flag, flagValues(value))
		case raw == nil && field.Has("default"):
			origin := tree.Derived("the default of `"+field.Name+"`", section.Origin)
			args = args.With(flag, flagValues(tree.MustJSON(field.Attributes["default"], origin)))
		}
	}
	return args
}

// flagValues joins a list with commas, and repeats the flag for each entry of a map.
func flagValues(value *tree.Node) *tree.Node {
	values := tree.NewList(value.Origin)
	switch {
	case value.Is(tree.Map):
		for key, entry := range value.Sorted().All() {
			values.Items = append(values.Items, tree.NewString(key+"="+entry.Text, entry.Origin))
		}
	case value.Is(tree.List):
		values = tree.NewList(value.Origin, replay.Joined(value))
	case value.IsScalar():
		values.Items = append(values.Items, tree.NewString(value.Text, value.Origin))
	default:
		values.Items = append(values.Items, value)
	}
	return values.OrNil()
}

// addVolume mounts a host folder at its own path, unless the spec mounts something there itself.
func addVolume(component *tree.Node, name, folder string, readOnly bool, cause *tree.Origin) *tree.Node {
	volumes := component.Get("extraVolumes").List()
	mountsFolder := func(v *tree.Node) bool { return path.Clean(v.Get("mountPath").Str()) == folder }
	if slices.ContainsFunc(volumes, mountsFolder) {
		return component
	}
	// kubeadm keeps one volume of each name.
	for slices.ContainsFunc(volumes, func(v *tree.Node) bool { return v.Get("name").Str() == name }) {
		name = "nodecfg-" + name
	}
	at := tree.Derived("the volume for it", cause)
	volume := tree.NewMap(at,
		tree.F("name", tree.NewString(name, at)),
		tree.F("hostPath", tree.NewString(folder, at)),
		tree.F("mountPath", tree.NewString(folder, at)),
		tree.F("pathType", tree.NewString("DirectoryOrCreate", at)))
	if readOnly {
		volume = volume.With("pathType", tree.NewString("Directory", at)).With("readOnly", tree.NewBool(true, at))
	}
	return component.With("extraVolumes", tree.NewList(at, append(volumes, volume)...))
}

// trackFiles warns of a shipped file that no setting and no other shipped file names.
func (r *resolver) trackFiles(entries *tree.Node) {
	if entries.Len() == 0 {
		return
	}
	settings := r.c.Components.String() + r.c.Spec.Get("controlPlane").Without("files").String() +
		r.c.Spec.Without("controlPlane", "charts", "environments").String()
	shipped := slices.Concat(r.c.Files, r.c.Patches)
	for _, entry := range entries.List() {
		name := baseName(entry)
		named := strings.Contains(settings, "/"+name) || slices.ContainsFunc(shipped, func(other cluster.File) bool {
			return other.Name != name && strings.Contains(string(other.Data), name)
		})
		if r.shipped(name) != nil {
			unused := diag.Warningf("setting-unused", "no flag names the file `%s`", name).At(entry).
				Helpf("a flag under `extraArgs` reaches it as `%s/%s`", filesFolder, name)
			r.uses.track(r.c, entry, named, unused)
		}
	}
}
