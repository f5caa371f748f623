package spec

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

const rulePatch = "patch-not-applied"

// patchName matches target[suffix][+type].extension.
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/util/patches/patches.go
var patchName = regexp.MustCompile(`^(etcd|kube-apiserver|kube-controller-manager|kube-scheduler|` +
	`corednsdeployment|kubeproxydaemonset)[^.+]*(?:\+(merge|strategic|json))?\.(yaml|json)$`)

// addonPatches gives the first minor whose kubeadm patches each add-on.
var addonPatches = map[string]int{"corednsdeployment": 31, "kubeproxydaemonset": 37}

// shipPatch adds a patch to every control plane's patches/.
func (r *resolver) shipPatch(entry *tree.Node) {
	file := r.read(entry)
	if file == nil {
		return
	}
	refuse := func(help, format string, args ...any) {
		r.found.Add(diag.Errorf(rulePatch, format, args...).At(entry).Helpf("%s", help))
	}
	match := patchName.FindStringSubmatch(file.Name)
	switch {
	case strings.HasPrefix(file.Name, "kubeletconfiguration"):
		r.found.Add(diag.Errorf("raw-form",
			"a `kubeletconfiguration` patch is the raw form of the spec's `controlPlane.kubelet`").
			At(entry).Helpf("move its settings to `controlPlane.kubelet`"))
	case match == nil:
		refuse("name it TARGET[SUFFIX][+merge|+strategic|+json].yaml, where TARGET is "+
			"`kube-apiserver`, `kube-controller-manager`, `kube-scheduler`, `etcd`, `corednsdeployment` or "+
			"`kubeproxydaemonset`",
			"kubeadm would not apply a patch named `%s`", file.Name)
	case r.c.Version.Table() < addonPatches[match[1]]:
		refuse("remove it for this cluster", "kubeadm patches `%s` only from 1.%d", match[1], addonPatches[match[1]])
	case match[1] == "etcd" && r.c.Spec.Get("kubeadm", "cluster", "etcd", "external") != nil:
		refuse("remove it for this cluster", "with an external etcd there is no pod for `%s` to patch", file.Name)
	case len(file.Documents) == 0 && !r.found.HasErrors():
		refuse("fill it, or remove it from the list", "the patch `%s` is empty", file.Name)
	default:
		for _, document := range file.Documents {
			switch {
			case document.Is(tree.List) != (match[2] == "json") || document.IsScalar():
				refuse("a list of operations needs `+json` in the file's name, and a map must not have it",
					"the patch `%s` is %s, which its name does not fit", file.Name, document.Kind)
			case document.Is(tree.Map):
				r.checkPatch(document, targetNamed(match[1]), match[2] == "merge")
			default:
				for _, operation := range document.Items {
					r.checkOperation(operation, targetNamed(match[1]))
				}
			}
		}
		// The patch is encoded again, because kubeadm fails on a comment that stands before a leading `---`.
		if match[3] == "yaml" {
			file.Data = encode.File(artifact.YAML(file.Name, file.Documents...))
		}
		r.add(&r.c.Patches, file, entry)
	}
}

var (
	podType        = sync.OnceValue(shape.Of[corev1.Pod])
	deploymentType = sync.OnceValue(shape.Of[appsv1.Deployment])
	daemonSetType  = sync.OnceValue(shape.Of[appsv1.DaemonSet])
	patchOptions   = shape.Options{Dialect: load.Kubernetes, KeepNull: true}
)

// patchTarget is what a patch applies to.
type patchTarget struct {
	whole *shape.Type
	// container is the name of the target's only container, and containers is the path of the list that holds it.
	container  string
	containers []string
}

func targetNamed(name string) patchTarget {
	if name == "corednsdeployment" {
		return patchTarget{deploymentType(), "coredns", []string{"spec", "template", "spec", "containers"}}
	}
	if name == "kubeproxydaemonset" {
		return patchTarget{daemonSetType(), "kube-proxy", []string{"spec", "template", "spec", "containers"}}
	}
	return patchTarget{podType(), name, []string{"spec", "containers"}}
}

// checkPatch checks a strategic or merge patch against what it patches. kubeadm checks neither.
func (r *resolver) checkPatch(patch *tree.Node, target patchTarget, replacesLists bool) {
	container := target.container
	if !replacesLists {
		patch = withoutDirectives(patch)
	}
	patch, found := target.whole.Check(patch, patchOptions)
	r.found.Add(found...)
	for _, entry := range patch.Get(target.containers...).List() {
		if entry.Get("name").Str() == container {
			r.checkCommand(entry.Get("command"), target)
			r.checkPatchedFlags(target, entry.Get("args").List()...)
		}
		switch name := entry.Get("name"); {
		case entry.Get("image") != nil || entry.Len() == 0:
		case replacesLists:
			r.found.Add(diag.Errorf(rulePatch,
				"a `+merge` patch replaces the whole list of containers, and this one has no image").
				At(entry).Helpf("take `+merge` out of the file's name: a strategic patch merges containers by name"))
		case name.Str() != container:
			finding := diag.Errorf(rulePatch,
				"the pod has no container `%s`, so this would add one without an image", name.Str()).At(entry)
			if name != nil {
				finding = finding.At(name).Replace(container)
			}
			r.found.Add(finding.Helpf("write `name: %s`", container))
		}
	}
}

// checkCommand checks a command that a patch puts in the place of kubeadm's.
func (r *resolver) checkCommand(command *tree.Node, target patchTarget) {
	switch first := command.Get("0"); {
	case strings.HasPrefix(first.Str(), "-"):
		r.found.Add(diag.Errorf(rulePatch,
			"this list replaces the whole command of %s, and names no program", target.container).
			At(first).Helpf("a flag goes under the component's `extraArgs`, or under the container's `args`"))
	case path.Base(first.Str()) == target.container:
		r.checkPatchedFlags(target, command.List()...)
	}
}

// checkPatchedFlags reports the arguments that name a flag which the component lacks.
func (r *resolver) checkPatchedFlags(target patchTarget, arguments ...*tree.Node) {
	if !upstream.FlagsExact(target.container, r.c.Version.Minor) {
		return
	}
	flags := maps.Clone(upstream.Flags(target.container))
	maps.DeleteFunc(flags, func(_ string, flag upstream.Flag) bool { return !flag.Span.Has(r.c.Version.Minor) })
	for _, argument := range arguments {
		written, isFlag := strings.CutPrefix(argument.Str(), "--")
		name, _, _ := strings.Cut(written, "=")
		if _, known := flags[strings.ReplaceAll(name, "_", "-")]; known || !isFlag {
			continue
		}
		finding := diag.Errorf("flag-unknown",
			"%s has no flag `%s` in this release, and would exit at start", target.container, name).
			At(argument).Helpf("remove it")
		if nearest := diag.Nearest(name, slices.Sorted(maps.Keys(flags))); nearest != "" {
			finding = finding.Helpf("did you mean `%s`?", nearest)
		}
		r.found.Add(finding)
	}
}

// withoutDirectives drops the keys of a strategic patch that are instructions and not fields, such as $patch.
func withoutDirectives(node *tree.Node) *tree.Node {
	if node.Is(tree.List) {
		list := tree.NewList(node.Origin)
		for _, item := range node.Items {
			list.Items = append(list.Items, withoutDirectives(item))
		}
		return list
	}
	return node.Rewrite(func(key string, value *tree.Node) *tree.Node {
		if strings.HasPrefix(key, "$") {
			return nil
		}
		return withoutDirectives(value)
	})
}
