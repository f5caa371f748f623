package view

import (
	"path"
	"regexp"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// pathFlag matches the flags that take a path.
var pathFlag = regexp.MustCompile(`(file|config|certificate|key|authority)$`)

// paths follows each absolute path in the pod's flags to the volume that supplies it.
func (p staticPod) paths(written *tree.Node) *tree.Node {
	if !p.volumesKnown() {
		return nil
	}
	var paths []*tree.Node
	for name, values := range p.Flags.All() {
		own := p.Extra.Get(name) == nil
		if !own {
			values = written.Get(name)
		}
		for _, value := range values.List() {
			for _, file := range namedPaths(name, value.Str()) {
				facts := tree.NewMap(nil,
					tree.F("flag", text(name)), tree.F("path", tree.NewString(file, value.Origin)),
					tree.F("own", tree.NewBool(own, nil)))
				if !own {
					paths = append(paths, p.withSource(facts, file))
				} else if by := p.displacer(file); by != nil {
					paths = append(paths, facts.With("displacedBy", by))
				}
			}
		}
	}
	return listOf(paths)
}

// volumesKnown is false if a volume is too broken to tell what it mounts; another rule says so.
func (p staticPod) volumesKnown() bool {
	for _, volume := range p.Volumes.List() {
		if volume.Get("mountPath").Str() == "" || volume.Get("hostPath").Str() == "" {
			return false
		}
	}
	return p.Volumes.Is(tree.List)
}

func namedPaths(flag, value string) (paths []string) {
	candidates := []string{value}
	if flag == "tls-sni-cert-key" {
		pair, _, _ := strings.Cut(value, ":")
		candidates = strings.Split(strings.ReplaceAll(pair, " ", ""), ",")
	}
	for _, candidate := range candidates {
		if path.IsAbs(candidate) {
			paths = append(paths, path.Clean(candidate))
		}
	}
	return paths
}

// below returns what is left of file after a volume's mountPath.
func below(volume *tree.Node, file string) (rest string, ok bool) {
	mount := path.Join("/", volume.Get("mountPath").Str())
	rest, ok = strings.CutPrefix(file+"/", strings.TrimSuffix(mount, "/")+"/")
	return strings.TrimSuffix(rest, "/"), ok && volume != nil
}

// volumeOf returns the innermost volume that holds a file, and the file's path within it.
func (p staticPod) volumeOf(file string) (holder *tree.Node, within string) {
	for _, volume := range p.Volumes.List() {
		if rest, ok := below(volume, file); ok && (holder == nil || len(rest) <= len(within)) {
			holder, within = volume, rest
		}
	}
	return holder, within
}

// displacer names the extra volume that replaced kubeadm's volume for a file, leaving the file unmounted.
func (p staticPod) displacer(file string) *tree.Node {
	if holder, _ := p.volumeOf(file); holder != nil {
		return nil
	}
	for _, volume := range p.Volumes.List() {
		if _, held := below(volume.Overrode, file); held {
			return volume.Get("name")
		}
	}
	return nil
}

func (p staticPod) withSource(facts *tree.Node, file string) *tree.Node {
	onHost := file
	if volume, within := p.volumeOf(file); volume != nil {
		onHost = path.Join(volume.Get("hostPath").Text, within)
		facts = facts.With("volume", tree.NewMap(nil,
			tree.F("name", text(volume.Get("name").Str())), tree.F("whole", tree.NewBool(within == "", nil)),
			tree.F("readOnly", tree.NewBool(volume.Get("readOnly").True(), nil)),
			tree.F("pathType", text(volume.Get("pathType").Str()))))
	}
	if facts.Get("volume") != nil && len(p.planes) > 0 {
		if _, missing := p.planes[0].Find(onHost); missing {
			facts = facts.With("missing", text(onHost))
		}
	}
	name, ours := strings.CutPrefix(onHost, cluster.HostOf(kube.Linux).Files()+"/")
	if !ours || p.cluster.HandWritten() || len(p.planes) == 0 {
		return facts
	}
	shipped := tree.NewMap(nil, tree.F("name", text(name)), tree.F("found", tree.NewBool(false, nil)))
	others := tree.NewList(nil)
	for _, candidate := range p.planes[0].Files {
		if candidate.Path == onHost {
			shipped = shipped.With("found", tree.NewBool(true, nil))
		} else {
			others.Items = append(others.Items, text(path.Base(candidate.Path)))
		}
	}
	return facts.With("shipped", shipped.With("others", others))
}

func (p staticPod) doubleMounts() *tree.Node {
	var doubles []*tree.Node
	for _, extra := range p.Volumes.List() {
		for _, own := range p.Volumes.List() {
			if extra.Origin.Written() != nil && own.Origin.Written() == nil && extra.Get("mountPath").IsScalar() &&
				tree.Equal(extra.Get("mountPath"), own.Get("mountPath")) {
				doubles = append(doubles, tree.NewMap(nil,
					tree.F("mountPath", extra.Get("mountPath")), tree.F("name", own.Get("name")),
					tree.F("sure", tree.NewBool(own.Origin != replay.IfPresent, nil))))
			}
		}
	}
	return listOf(doubles)
}
