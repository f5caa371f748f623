package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/view"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// unidentified stands for the kind of a kubeadm document whose kind cannot be told. Its value is unknown.
const unidentified = ""

// commandOf names the kubeadm command that each kind makes a file fit for.
var commandOf = map[string]string{
	"InitConfiguration": "init", "ClusterConfiguration": "init", "JoinConfiguration": "join",
	"UpgradeConfiguration": "upgrade", "ResetConfiguration": "reset",
}

// readDocuments checks a file's documents, and returns the first of each kind. One with a faulty header
// is read as what it was meant to be, so that its other faults come in the same run.
func readDocuments(file *File, options shape.Options, os kube.OS) (map[string]*tree.Node, diag.List) {
	var found diag.List
	byKind := map[string]*tree.Node{}
	described := view.File{Version: options.Version, OS: os}
	for _, written := range file.Documents {
		document := view.Document{Written: written, Foreign: !isKubeadmFamily(written)}
		if !document.Foreign {
			found.Add(identify(&document, options, firstKubeadmAPI(file.Documents))...)
			byKind[document.Kind] = cmp.Or(byKind[document.Kind], document.Checked, &tree.Node{Kind: tree.Unknown, Origin: written.Origin})
		}
		if command := commandOf[document.Kind]; command != "" && !slices.Contains(described.Commands, command) {
			described.Commands = append(described.Commands, command)
		}
		described.Documents = append(described.Documents, document)
	}
	return byKind, append(found, view.CheckFile(described)...)
}

func firstKubeadmAPI(documents []*tree.Node) string {
	for _, document := range documents {
		if api := document.Get("apiVersion").Str(); strings.HasPrefix(api, kubeadmGroup) {
			return api
		}
	}
	return ""
}
