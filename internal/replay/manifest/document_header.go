package manifest

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

const (
	kubeadmGroup = "kubeadm.k8s.io/"
	kubeletGroup = "kubelet.config.k8s.io/"
	proxyGroup   = "kubeproxy.config.k8s.io/"

	kubeletKind = "KubeletConfiguration"
	proxyKind   = "KubeProxyConfiguration"
)

var (
	kubeadmKinds = []string{
		"InitConfiguration", "ClusterConfiguration", "JoinConfiguration", "UpgradeConfiguration", "ResetConfiguration",
	}
	kubeadmFamily = slices.Concat(kubeadmKinds, []string{kubeletKind, proxyKind})
	componentAPIs = map[string]string{kubeletKind: kubeletGroup + "v1beta1", proxyKind: proxyGroup + "v1alpha1"}
)

// isKubeadmFamily reports whether a document is meant for kubeadm, the kubelet or kube-proxy,
// even if its header is faulty.
func isKubeadmFamily(document *tree.Node) bool { return len(possibleKinds(document)) > 0 }

// possibleKinds returns the kinds that a document's header leaves open.
// Other programs use the same kinds in their own groups.
func possibleKinds(document *tree.Node) []string {
	api, kind := document.Get("apiVersion").Str(), document.Get("kind").Str()
	group, _, _ := strings.Cut(api, "/")
	switch group += "/"; {
	case slices.Contains(kubeadmFamily, kind):
		ourGroups := []string{kubeadmGroup, kubeletGroup, proxyGroup}
		if !strings.Contains(api, ".") || strings.Contains(api, ".k8s.io") || diag.Nearest(group, ourGroups) != "" {
			return []string{kind}
		}
	case group == kubeadmGroup:
		if nearest := diag.Nearest(kind, kubeadmFamily); nearest != "" {
			return []string{nearest}
		}
		return kubeadmKinds
	case group == proxyGroup:
		return []string{proxyKind}
	case group == kubeletGroup && (kind == "" || strings.HasPrefix(strings.ToLower(kind), "kub")):
		return []string{kubeletKind}
	}
	return nil
}

// servedSpan returns the minors in which kubeadm reads an apiVersion.
func servedSpan(apiVersion string) (kube.Span, bool) {
	name, ours := strings.CutPrefix(apiVersion, kubeadmGroup)
	span, known := upstream.KubeadmAPIs()[name]
	return span, ours && known
}

// apisOf returns every apiVersion that has the kind, newest first.
func apisOf(kind string) (apis []string) {
	if api, ok := componentAPIs[kind]; ok {
		return []string{api}
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(upstream.KubeadmAPIs()))) {
		if DocumentType(kubeadmGroup+name, kind) != nil {
			apis = append(apis, kubeadmGroup+name)
		}
	}
	return apis
}

// possibleAPIs returns the apiVersions that a document of this kind may be meant to have, the likeliest first.
func possibleAPIs(kind, written, usual string, version kube.Version) []string {
	apis := apisOf(kind)
	if slices.Contains(apis, written) {
		return []string{written}
	}
	rank := func(api string) int {
		switch span, _ := servedSpan(api); {
		case !span.Has(version.Table()):
			return 2
		case api != usual:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(apis, func(a, b string) int { return rank(a) - rank(b) })
	return apis
}

// otherLayout matches the APIs of before Kubernetes 1.15, whose fields have little in common with the known ones.
var otherLayout = regexp.MustCompile(`^kubeadm\.k8s\.io/v1alpha[1-3]$`)

// identify fills in a document with the type that fits it best, and returns its faults by that type.
// usual is the kubeadm API of the file's other documents.
func identify(document *Document, options shape.Options, usual string) (faults diag.List) {
	written := document.Written.Get("apiVersion").Str()
	if span, ok := servedSpan(written); ok {
		document.Served = &span
	}
	for _, kind := range kubeadmFamily {
		if slices.Contains(apisOf(kind), written) {
			document.ServedKinds = append(document.ServedKinds, kind)
		}
	}
	if otherLayout.MatchString(written) {
		return nil
	}
	// A header key in the wrong case is reported as missing, and not once more as unknown.
	body := document.Written.Rewrite(func(key string, value *tree.Node) *tree.Node {
		if strings.EqualFold(key, "apiVersion") || strings.EqualFold(key, "kind") {
			return nil
		}
		return value
	})
	kinds := possibleKinds(document.Written)
	for _, kind := range kinds {
		for _, api := range possibleAPIs(kind, written, usual, options.Version) {
			checked, found := DocumentType(api, kind).Check(body, options)
			fits := len(kinds) == 1 || len(found) == 0 && body.Len() > 0
			if fits && (document.Checked == nil || len(found) < len(faults)) {
				document.APIVersion, document.Kind, faults = api, kind, found
				document.Checked = checked.With("apiVersion", header(document.Written, "apiVersion", api)).
					With("kind", header(document.Written, "kind", kind))
			}
		}
	}
	return faults
}

// header returns what a header field should be, at the place where it is or would be.
func header(document *tree.Node, key, text string) *tree.Node {
	if written := document.Get(key); written != nil {
		return tree.NewString(text, written.Origin)
	}
	return tree.NewString(text, document.Origin)
}
