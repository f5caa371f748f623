package assist

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

const kubeletKind = "KubeletConfiguration"

// routes says where a spec has the fields of each kind of document. Hints and defaults are listed by those paths.
var routes = map[string][]string{
	kubeletKind: {"kubelet"}, "KubeProxyConfiguration": {"kubeProxy"}, manifest.KindHeader.Kind: {"kindCluster"},
	"ClusterConfiguration": {"kubeadm", "cluster"},
	"InitConfiguration":    {"kubeadm", "init"}, "JoinConfiguration": {"kubeadm", "join"},
}

// enterFile takes the cursor to be in a hand-written file. It leaves the root unset in another program's document.
func (s *site) enterFile(documents []*tree.Node) {
	draft := manifest.NewDraft(documents)
	s.version, s.os = cmp.Or(s.Kubernetes, draft.Version, draft.Newest), cmp.Or(s.OS, draft.OS)
	header, ours := draft.Header(s.document, s.version)
	isBlank := first([]*tree.Node{s.document}, "kind") == nil && s.document.Without("apiVersion", "kind").Len() == 0
	switch {
	case ours:
		s.root = s.documentTerm(header)
	case manifest.IsKubeletPatch(s.Path):
		s.root = s.documentTerm(manifest.Header{Kind: kubeletKind})
	case isBlank && (draft.Known || len(s.path) > 0): // an empty file may become anything, so it gets no keys
		s.root = s.documentTerm(manifest.Header{})
	}
}

// enterBlock moves into the `|` block around the cursor, which may hold one of kind's patches or a whole document.
func (s *site) enterBlock() {
	outer := s.path[:s.cursor.Embedded]
	s.inPatch = s.root.typ != nil && len(outer) >= 2 && outer[len(outer)-2] == "kubeadmConfigPatches"
	s.document, s.path, s.root = s.document.Get(outer...), s.path[len(outer):], term{}
	documents := []*tree.Node{s.document}
	switch header, ours := manifest.NewDraft(documents).Header(s.document, s.version); {
	case s.inPatch:
		if first(documents, "apiVersion") == nil && strings.HasPrefix(header.APIVersion, "kubeadm.") {
			header.APIVersion = kindreplay.KubeadmAPI(s.version)
		}
		s.os = kube.Linux
		s.root = s.documentTerm(header)
	case ours && !s.inSpec:
		s.enterFile(documents)
	}
}

// documentTerm returns the root of a hand-written document. Without a kind, it has the keys of the header alone.
func (s *site) documentTerm(header manifest.Header) term {
	root := term{typ: manifest.DocumentType(header.APIVersion, header.Kind), route: routes[header.Kind]}
	if header == manifest.KindHeader {
		root.typ = shape.Lookup("#KindCluster")
	}
	if header.Kind == kubeletKind {
		root.setting = root.route
	}
	if root.typ = cmp.Or(root.typ, &shape.Type{Kind: shape.Struct}); root.route == nil {
		root.route = []string{header.Kind}
	}

	headers := manifest.Headers(s.version)
	if s.inPatch {
		headers = slices.DeleteFunc(headers, func(h manifest.Header) bool { return routes[h.Kind] == nil })
	} else {
		headers = append(headers, manifest.KindHeader, manifest.Header{APIVersion: specAPI(), Kind: "Cluster"})
	}
	api := term{name: "apiVersion", typ: text, required: !s.inPatch, description: "The document's API and its version."}
	kind := term{name: "kind", typ: text, required: true, description: "What the document configures."}
	writtenAPI, writtenKind := s.document.Get("apiVersion").Str(), s.document.Get("kind").Str()
	anyAPI := !slices.ContainsFunc(headers, func(h manifest.Header) bool { return h.APIVersion == writtenAPI })
	anyKind := !slices.ContainsFunc(headers, func(h manifest.Header) bool { return h.Kind == writtenKind })
	for _, h := range headers {
		if (anyKind || h.Kind == writtenKind) && !slices.Contains(api.choices, h.APIVersion) {
			api.choices = append(api.choices, h.APIVersion)
		}
		if (anyAPI || h.APIVersion == writtenAPI) && !slices.Contains(kind.choices, h.Kind) {
			kind.choices = append(kind.choices, h.Kind)
		}
	}
	root.header = []term{api, kind}
	return root
}

func specAPI() string { return shape.Lookup("#Spec").Field("apiVersion").Type.Enum[0] }
