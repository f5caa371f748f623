package kindreplay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Patch is one document of kubeadmConfigPatches, or one entry of kubeadmConfigPatchesJSON6902.
type Patch struct {
	// Node is the node that has the patch, or nil for the cluster.
	Node *Node
	// Head is the map that holds Kind and APIVersion, either of which may be nil.
	Head, Kind, APIVersion *tree.Node
	// Body is a map to merge, or a list of JSON operations.
	Body *tree.Node
	// Matched says that the patch found a document on some node, and Read that kubeadm reads that one there.
	Matched, Read bool
}

// Failure is a patch that stops kind.
type Failure struct {
	// Reason is shape, op, slash, parent, missing, index, test or size.
	Reason string
	// At is the value at fault, and Patch the JSON patch that holds it, if any.
	At    *tree.Node
	Patch *Patch
	Node  *Node
}

// Embed returns a patch as the string that a kind file holds. The replay reads body, so origins survive.
func Embed(text []byte, body *tree.Node) *tree.Node {
	return &tree.Node{Kind: tree.String, Text: string(text), Origin: body.Origin, Parts: body}
}

func embedded(holder *tree.Node, source Source) ([]*tree.Node, diag.List) {
	switch {
	case !holder.Is(tree.String):
		return nil, nil
	case holder.Parts != nil:
		return []*tree.Node{holder.Parts}, nil
	}
	return load.Embedded(holder, source.of(holder), load.Kubernetes)
}

func (s Source) of(holder *tree.Node) []byte {
	if origin := holder.Origin.Written(); origin != nil && s != nil {
		return s(origin.File)
	}
	return nil
}

// readPatches returns the patches of the cluster or of a node in the order that kind applies them.
func (c *Cluster) readPatches(owner *tree.Node, node *Node, source Source) (patches []*Patch, found diag.List) {
	for _, holder := range owner.Get("kubeadmConfigPatches").List() {
		documents, faults := embedded(holder, source)
		found.Add(faults...)
		for _, document := range documents {
			if !document.Is(tree.Map) {
				c.Failures = append(c.Failures, Failure{Reason: "shape", At: document})
				continue
			}
			patch := &Patch{Node: node, Head: document}
			patch.Kind, document = cutFolded(document, "kind")
			patch.APIVersion, patch.Body = cutFolded(document, "apiVersion")
			patches = append(patches, patch)
		}
	}
	for _, entry := range owner.Get("kubeadmConfigPatchesJSON6902").List() {
		documents, faults := embedded(entry.Get("patch"), source)
		found.Add(faults...)
		if len(documents) == 0 || entry.HasUnknown() {
			continue
		}
		patch := &Patch{
			Node: node, Head: entry, Kind: entry.Get("kind"), APIVersion: groupVersion(entry), Body: documents[0],
		}
		if !patch.Body.Is(tree.List) {
			c.Failures = append(c.Failures, Failure{Reason: "shape", At: patch.Body, Patch: patch})
			continue
		}
		patches = append(patches, patch)
	}
	c.Patches = append(c.Patches, patches...)
	return patches, found
}

// cutFolded takes a key out of a map in any spelling of case, as Go's JSON reader finds it.
func cutFolded(document *tree.Node, name string) (value, rest *tree.Node) {
	rest = document.Rewrite(func(key string, entry *tree.Node) *tree.Node {
		if !strings.EqualFold(key, name) {
			return entry
		}
		if entry.IsSet() {
			value = entry
		}
		return nil
	})
	return value, rest
}

func groupVersion(entry *tree.Node) *tree.Node {
	group, version := entry.Get("group"), entry.Get("version")
	if group.Str() == "" {
		return version
	}
	return tree.NewString(group.Text+"/"+version.Str(), cmp.Or(version, group).Origin)
}

// IsJSON reports whether the patch is a list of JSON 6902 operations.
func (p *Patch) IsJSON() bool { return p.Body.Is(tree.List) }

func (p *Patch) matches(document *tree.Node) bool {
	return p.Kind.Str() == document.Get("kind").Str() &&
		(p.APIVersion.Str() == "" || p.APIVersion.Str() == document.Get("apiVersion").Str())
}

// apply runs one level's patches on one document of a node. kind matches them all against the document as it came in.
func (c *Cluster) apply(node *Node, generated, start *tree.Node, patches []*Patch) *tree.Node {
	document, read := start, node.Reads(start.Get("kind").Str())
	for _, patch := range patches {
		if !patch.matches(start) {
			continue
		}
		patch.Matched, patch.Read = true, patch.Read || read
		if patch.IsJSON() {
			patched, failure := applyJSON(document, patch.Body)
			if failure != nil {
				failure.Patch, failure.Node = patch, node
				c.Failures = append(c.Failures, *failure)
			}
			if read && !slices.ContainsFunc(patch.Body.Items, asksForLoss) {
				steps := history{generated, start, document, patched}
				c.Overwrites = append(c.Overwrites, overwrites(steps, object())...)
			}
			document = patched
			continue
		}
		patched, drops := patch.merge(document)
		if read {
			c.Drops = append(c.Drops, drops...)
			c.Overwrites = append(c.Overwrites, overwrites(history{generated, start, document, patched}, patch.Body)...)
		}
		document = patched
	}
	return document
}

// Redundant reports whether the cluster has what a patch asks for anyway: from a copy of it for another API
// version, or from the same lines on the node that does read them.
func (c *Cluster) Redundant(patch *Patch) bool {
	if c.First == nil {
		return true
	}
	if patch.IsJSON() {
		return c.repeats(patch)
	}
	reader := c.First
	if i := slices.IndexFunc(c.Nodes, func(n *Node) bool { return n.Reads(patch.Kind.Str()) }); i >= 0 {
		reader = c.Nodes[i]
	}
	node, shared := cmp.Or(patch.Node, reader), reader.Document(patch.Kind.Str())
	for key, value := range withoutMetadata(patch.Body).All() {
		have := shared
		if key == "nodeRegistration" || key == "patches" {
			have = node.Own()
		}
		if !contains(flatten(have), flatten(object(tree.F(key, value)))) {
			return false
		}
	}
	return true
}

// repeats reports whether the same operations on one of the cluster's shared documents are read elsewhere.
func (c *Cluster) repeats(patch *Patch) bool {
	if kind := patch.Kind.Str(); kind == InitKind || kind == JoinKind {
		return false
	}
	for _, other := range c.Patches {
		if other.Read && other.Kind.Str() == patch.Kind.Str() && tree.Equal(other.Body, patch.Body) {
			return true
		}
	}
	return false
}
