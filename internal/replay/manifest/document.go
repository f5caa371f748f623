package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// KubeadmFile is a hand-written kubeadm, kubelet or kube-proxy file.
type KubeadmFile struct {
	Version   kube.Version
	OS        kube.OS
	Documents []Document
	// Commands are the kubeadm commands that find their own document in the file.
	Commands []string
}

// Document is one document of a KubeadmFile.
type Document struct {
	Written *tree.Node
	// Foreign marks a document of some other program.
	Foreign bool
	// APIVersion and Kind are what the header should be, and Checked is the document read as that type.
	// They are empty if that cannot be told.
	APIVersion, Kind string
	Checked          *tree.Node
	// Served is the range of minors that accept the apiVersion as written. It is nil for other APIs than kubeadm's.
	Served *kube.Span
	// ServedKinds are the kinds which that apiVersion has.
	ServedKinds []string
}

// unidentified stands for the kind of a kubeadm document whose kind cannot be told. Its value is unknown.
const unidentified = ""

// commandOf maps each kind of document to the kubeadm command that reads it.
var commandOf = map[string]string{
	"InitConfiguration": "init", "ClusterConfiguration": "init", "JoinConfiguration": "join",
	"UpgradeConfiguration": "upgrade", "ResetConfiguration": "reset",
}

// readDocuments type-checks a file's documents. It returns them all, and the first of each kind. A document with a
// faulty header is read as what it was probably meant to be, so that its other faults are found in the same run.
func readDocuments(file *File, options shape.Options, os kube.OS) (*KubeadmFile, map[string]*tree.Node, diag.List) {
	var found diag.List
	byKind := map[string]*tree.Node{}
	described := &KubeadmFile{Version: options.Version, OS: os}
	for _, written := range file.Documents {
		document := Document{Written: written, Foreign: !isKubeadmFamily(written)}
		if !document.Foreign {
			found.Add(identify(&document, options, firstKubeadmAPI(file.Documents))...)
			unknown := &tree.Node{Kind: tree.Unknown, Origin: written.Origin}
			byKind[document.Kind] = cmp.Or(byKind[document.Kind], document.Checked, unknown)
		}
		if more := written.Get(load.Hole); more != nil { // whatever adds keys may add documents too
			byKind[unidentified] = more
		}
		if command := commandOf[document.Kind]; command != "" && !slices.Contains(described.Commands, command) {
			described.Commands = append(described.Commands, command)
		}
		described.Documents = append(described.Documents, document)
	}
	return described, byKind, found
}

func firstKubeadmAPI(documents []*tree.Node) string {
	for _, document := range documents {
		if api := document.Get("apiVersion").Str(); strings.HasPrefix(api, kubeadmGroup) {
			return api
		}
	}
	return ""
}
