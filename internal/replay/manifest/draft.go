package manifest

import (
	"cmp"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// This file is for an editor, whose documents are drafts that it has read itself.

// Header is a document's apiVersion and kind.
type Header struct{ APIVersion, Kind string }

// KindHeader is that of kind's file.
var KindHeader = Header{"kind.x-k8s.io/v1alpha4", "Cluster"}

// Headers lists those of the kubeadm, kubelet and kube-proxy documents that a version reads, newest API first.
func Headers(version kube.Version) (headers []Header) {
	for _, kind := range kubeadmFamily {
		for _, api := range apisOf(kind) {
			if span, _ := servedSpan(api); span.Has(version.Table()) {
				headers = append(headers, Header{api, kind})
			}
		}
	}
	return headers
}

// Draft is what some documents say of themselves.
type Draft struct {
	// Known reports whether [Read] would take them.
	Known bool
	// Version is the one that they name, and Newest the newest that would read them.
	Version, Newest kube.Version
	// OS is empty unless a value gives it away.
	OS        kube.OS
	documents []*tree.Node
}

// NewDraft describes the documents of one file.
func NewDraft(documents []*tree.Node) Draft {
	file := &File{Documents: documents, reader: kubeadmReader{}}
	draft := Draft{Known: slices.ContainsFunc(documents, isKubeadmFamily), documents: documents}
	if slices.ContainsFunc(documents, isKind) {
		file.reader, draft.Known, draft.OS = kindReader{}, true, kube.Linux
	} else if draft.Known {
		draft.OS = inferOS(documents)
	}
	version, span := file.Versions()
	draft.Version, draft.Newest = version, kube.Version{Minor: span.Until, Patch: kube.AnyPatch}
	return draft
}

// Header returns the header that a document has, or is most likely meant to have. The kind is empty if that cannot be
// told yet, and ours is false for another program's document.
func (d Draft) Header(document *tree.Node, version kube.Version) (header Header, ours bool) {
	switch kinds := possibleKinds(document); {
	case isKind(document):
		return KindHeader, true
	case len(kinds) == 1:
		apis := possibleAPIs(kinds[0], document.Get("apiVersion").Str(), firstKubeadmAPI(d.documents),
			cmp.Or(version, d.Newest))
		return Header{apis[0], kinds[0]}, true
	default:
		return Header{}, len(kinds) > 0
	}
}
