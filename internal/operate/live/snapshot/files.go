package snapshot

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// printedMark matches the start of an object that kubectl prints, and of a kubelet's answer, at the top of a document.
var printedMark = regexp.MustCompile(`(?m)(^kind|"kind") *: *"?(\w*List|Node|ConfigMap|DaemonSet|Deployment)\b` +
	`|"kubeletconfig" *:|^kubeletconfig:|kubernetes\.io/config\.mirror`)

// Files collects the objects that `kubectl get` has printed, in YAML or JSON.
type Files struct {
	objects, kubelets []*tree.Node
}

// Add takes a file if it holds only such objects, or what `kubectl get --raw` prints for a node's /configz.
func (f *Files) Add(file source.Document) (taken bool, found diag.List) {
	if !printedMark.Match(load.Text(file.Data)) {
		return false, nil
	}
	documents, found := load.YAML(file.Name, file.Data, load.Kubernetes)
	if slices.ContainsFunc(documents, func(document *tree.Node) bool { return !isPrinted(document) }) {
		return false, nil
	}
	for _, document := range documents {
		switch kind, isList := strings.CutSuffix(document.Get("kind").Str(), "List"); {
		case document.Get("kubeletconfig") != nil:
			f.kubelets = append(f.kubelets, document)
		case isList:
			for _, item := range document.Get("items").List() { // those of a NodeList have no kind of their own
				f.objects = append(f.objects, item.With("kind", cmp.Or(item.Get("kind"), tree.NewString(kind, nil))))
			}
		default:
			f.objects = append(f.objects, document)
		}
	}
	return true, found
}

// isPrinted tells an object from a kubeadm document, and a mirror pod from the file of a static pod.
func isPrinted(document *tree.Node) bool {
	if document.Get("kind").Str() == "Pod" {
		return document.Get("metadata", "annotations", corev1.MirrorPodAnnotationKey) != nil ||
			document.Get("metadata", "uid") != nil
	}
	return document.Get("kubeletconfig") != nil || slices.Contains([]string{"v1", "apps/v1"},
		document.Get("apiVersion").Str())
}

// Empty reports whether no file had an object.
func (f *Files) Empty() bool { return len(f.objects)+len(f.kubelets) == 0 }

// Cluster returns the cluster that the files show. Objects of other kinds are passed over.
func (f *Files) Cluster() (*Cluster, error) {
	c := newCluster()
	for _, name := range ConfigMaps {
		c.Configs[name] = Config{Failure: notGiven}
	}
	for _, object := range f.objects {
		var err error
		switch object.Get("kind").Str() {
		case "Node":
			err = decode(object, c.addNode)
		case "Pod":
			err = decode(object, c.addPod)
		case "ConfigMap":
			err = decode(object, c.addConfigMap)
		}
		if err != nil {
			return nil, err
		}
	}
	c.sort()
	known := newConfigs()
	for _, answer := range f.kubelets {
		node := c.nodeOf(answer.Origin.File)
		if node == nil {
			return nil, fmt.Errorf("%s does not say which node it is from: name the file for one of the Nodes given",
				answer.Origin.File)
		}
		if err := decode(answer, func(config *configz, _ *tree.Origin) { known.give(node, *config) }); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func decode[T any](object *tree.Node, add func(*T, *tree.Origin)) error {
	var decoded T
	if json.Unmarshal(object.AppendJSON(nil), &decoded) != nil { // the error could quote a secret
		return fmt.Errorf("%s: this is not an object as Kubernetes prints it", object.Origin)
	}
	add(&decoded, object.Origin)
	return nil
}

func (c *Cluster) addConfigMap(object *configMapObject, _ *tree.Origin) {
	for _, name := range ConfigMaps {
		if object.Metadata.Name == name.Name && cmp.Or(object.Metadata.Namespace, System) == System {
			c.Configs[name] = Config{Text: object.Data[name.Key]}
		}
	}
}

// nodeOf returns the node whose name is in a file's name, or else in its folder's: the longest, if there are several.
func (c *Cluster) nodeOf(file string) (found *Node) {
	if len(c.Nodes) == 1 {
		return c.Nodes[0]
	}
	for _, name := range []string{filepath.Base(file), filepath.Base(filepath.Dir(file))} {
		for _, node := range c.Nodes {
			if hasWord(name, node.Name) && (found == nil || len(node.Name) > len(found.Name)) {
				found = node
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// hasWord reports whether a text has a word with no letter or digit beside it, so that node10.json is not node1's.
func hasWord(text, word string) bool {
	before, after, found := strings.Cut(text, word)
	const inWord = "abcdefghijklmnopqrstuvwxyz0123456789"
	return found && strings.TrimRight(before, inWord) == before && strings.TrimLeft(after, inWord) == after
}
