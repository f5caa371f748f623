package kindreplay

import (
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
)

// maxTOML bounds a patch, and with it the depth to which the parser recurses.
const maxTOML = 64 << 10

// ContainerdPatch is one entry of containerdConfigPatches.
type ContainerdPatch struct {
	// Body has the tables as maps. It is nil if the patch does not parse.
	Body *tree.Node
	// Problem is the parser's complaint, placed at its line.
	Problem *tree.Node
}

// ContainerdPatches parses a file's TOML. The parser that kind uses says what is valid, so that both accept the same.
func ContainerdPatches(config *tree.Node, source Source) (patches []ContainerdPatch) {
	for _, holder := range config.Get("containerdConfigPatches").List() {
		if !holder.Is(tree.String) || len(holder.Text) > maxTOML {
			continue
		}
		origins := map[int32]*tree.Origin{}
		at := func(span tree.Span) *tree.Origin {
			if origins[span.Line] == nil {
				origins[span.Line] = load.Line(holder, source.of(holder), int(span.Line))
			}
			return origins[span.Line]
		}
		if problem, span := containerd.ParseAsOld(holder.Text); problem != "" {
			patches = append(patches, ContainerdPatch{Problem: tree.NewString(problem, at(span))})
		} else if body, _ := load.TOML("", []byte(holder.Text)); body != nil {
			body = relocated(load.Holes(body), at)
			body.Origin = holder.Origin
			patches = append(patches, ContainerdPatch{Body: body})
		}
	}
	return patches
}

// relocated returns a value with each place moved to the file that holds the patch.
func relocated(value *tree.Node, at func(tree.Span) *tree.Origin) *tree.Node {
	moved := &tree.Node{Kind: value.Kind, Text: value.Text, Origin: at(value.Origin.Value)}
	for _, item := range value.Items {
		moved.Items = append(moved.Items, relocated(item, at))
	}
	for key, entry := range value.All() {
		moved.Fields = append(moved.Fields, tree.F(key, relocated(entry, at)))
	}
	return moved
}
