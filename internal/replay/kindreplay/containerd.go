package kindreplay

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/pelletier/go-toml"

	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// maxTOML bounds a patch, and with it the depth to which the parser recurses.
const maxTOML = 64 << 10

var tomlPosition = regexp.MustCompile(`(?s)^\((\d+), \d+\): (.*)`)

// ContainerdPatch is one entry of containerdConfigPatches.
type ContainerdPatch struct {
	// Body has the tables as maps. It is nil if the patch does not parse.
	Body *tree.Node
	// Problem is the parser's complaint, placed at its line.
	Problem *tree.Node
}

// ContainerdPatches parses a file's TOML with the parser that kind uses, so that both accept the same.
func ContainerdPatches(config *tree.Node, source Source) (patches []ContainerdPatch) {
	for _, holder := range config.Get("containerdConfigPatches").List() {
		if !holder.Is(tree.String) || len(holder.Text) > maxTOML {
			continue
		}
		origins := map[int]*tree.Origin{}
		at := func(line int) *tree.Origin {
			if origins[line] == nil {
				origins[line] = load.Line(holder, source.of(holder), line)
			}
			return origins[line]
		}
		table, err := parseTOML(holder.Text)
		if err == nil {
			patches = append(patches, ContainerdPatch{Body: fromTOML(table, holder.Origin, at)})
			continue
		}
		problem := tree.NewString(err.Error(), holder.Origin)
		if match := tomlPosition.FindStringSubmatch(problem.Text); match != nil {
			line, _ := strconv.Atoi(match[1])
			problem = tree.NewString(match[2], at(line))
		}
		patches = append(patches, ContainerdPatch{Problem: problem})
	}
	return patches
}

// parseTOML guards against the panics with which the parser meets some broken input.
func parseTOML(text string) (table *toml.Tree, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it cannot be parsed")
		}
	}()
	return toml.Load(text)
}

func fromTOML(table *toml.Tree, origin *tree.Origin, at func(line int) *tree.Origin) *tree.Node {
	node := tree.NewMap(origin)
	for _, key := range slices.Sorted(slices.Values(table.Keys())) {
		place := at(table.GetPositionPath([]string{key}).Line)
		var entry *tree.Node
		switch value := table.GetPath([]string{key}).(type) {
		case *toml.Tree:
			entry = fromTOML(value, place, at)
		case []*toml.Tree:
			entry = tree.NewList(place)
		case []any:
			entry = tree.NewList(place)
			for _, item := range value {
				entry.Items = append(entry.Items, tree.NewString(fmt.Sprint(item), place))
			}
		case bool:
			entry = tree.NewBool(value, place)
		case int64:
			entry = tree.NewInt(value, place)
		case float64:
			entry = tree.NewFloat(value, place)
		default:
			entry = tree.NewString(fmt.Sprint(value), place)
		}
		node.Fields = append(node.Fields, tree.F(key, entry))
	}
	return node
}
