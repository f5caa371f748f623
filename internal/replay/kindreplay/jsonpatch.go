package kindreplay

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// maxValues bounds a patched document: `copy` can double it with each operation.
const maxValues = 100_000

// applyJSON applies RFC 6902 operations as kind's library does, negative indexes included. That library works
// on bytes and would lose the origins. After a failure, the document is as it was before that operation.
func applyJSON(document, operations *tree.Node) (*tree.Node, *Failure) {
	for _, operation := range operations.Items {
		patched, failure := operate(document, operation)
		if failure != nil {
			return document, failure
		}
		document = patched
	}
	return document, nil
}

func operate(document, operation *tree.Node) (*tree.Node, *Failure) {
	op, path, from := operation.Get("op"), operation.Get("path"), operation.Get("from")
	value := cmp.Or(operation.Get("value"), tree.NewNull(operation.Origin))
	takesFrom := op.Str() == "move" || op.Str() == "copy"
	if !path.Is(tree.String) || takesFrom && !from.Is(tree.String) {
		return nil, &Failure{Reason: "op", At: operation}
	}
	if takesFrom {
		rest, failure := edit(document, from, func(parent *tree.Node, key string) (*tree.Node, string) {
			value = member(parent, key)
			return set(parent, key, nil)
		})
		if failure != nil {
			return nil, failure
		}
		if op.Text == "move" {
			document = rest
		} else if exceeds(document, maxValues) {
			return nil, &Failure{Reason: "size", At: op}
		}
	}
	switch op.Str() {
	case "add", "move", "copy":
		return edit(document, path, func(parent *tree.Node, key string) (*tree.Node, string) {
			return add(parent, key, value)
		})
	case "remove":
		return edit(document, path, func(parent *tree.Node, key string) (*tree.Node, string) {
			return set(parent, key, nil)
		})
	case "replace":
		if path.Text == "" && value.Is(tree.Map) {
			return value, nil
		}
		return edit(document, path, func(parent *tree.Node, key string) (*tree.Node, string) {
			return set(parent, key, value)
		})
	case "test":
		return edit(document, path, func(parent *tree.Node, key string) (*tree.Node, string) {
			have := cmp.Or(member(parent, key), tree.NewNull(nil))
			if have.Kind != tree.Unknown && !tree.Equal(have, value) {
				return nil, "test"
			}
			return parent, ""
		})
	}
	return nil, &Failure{Reason: "op", At: operation}
}

// asksForLoss reports whether an operation deliberately removes a key or an entry of a list.
func asksForLoss(operation *tree.Node) bool {
	op, pointer := operation.Get("op").Str(), operation.Get("path").Str()
	_, err := strconv.Atoi(pointer[strings.LastIndex(pointer, "/")+1:])
	return op == "remove" || op == "move" || op == "replace" && err == nil
}

func exceeds(document *tree.Node, limit int) bool {
	return document.Find(func(*tree.Node) bool { limit--; return limit < 0 }) != nil
}

// change edits one key of a map or list, or gives the reason why it cannot.
type change func(parent *tree.Node, key string) (edited *tree.Node, reason string)

func edit(document, pointer *tree.Node, apply change) (*tree.Node, *Failure) {
	edited, reason := editBelow(document, strings.Split(pointer.Text, "/")[1:], apply)
	if reason == "parent" && !strings.HasPrefix(pointer.Text, "/") {
		reason = "slash"
	}
	if reason != "" {
		return nil, &Failure{Reason: reason, At: pointer}
	}
	return edited, nil
}

func editBelow(node *tree.Node, steps []string, apply change) (*tree.Node, string) {
	switch {
	case node.Is(tree.Unknown):
		return node, ""
	case len(steps) == 0 || !node.Is(tree.Map) && !node.Is(tree.List):
		return nil, "parent"
	case len(steps) == 1:
		return apply(node, tree.PointerKey(steps[0]))
	}
	key := tree.PointerKey(steps[0])
	child, reason := editBelow(member(node, key), steps[1:], apply)
	if reason != "" {
		return nil, reason
	}
	return set(node, key, child)
}

// position reads an index into count places.
func position(key string, count int) (int, bool) {
	i, err := strconv.Atoi(key)
	if i < 0 {
		i += count
	}
	return i, err == nil && i >= 0 && i < count
}

func member(parent *tree.Node, key string) *tree.Node {
	if i, ok := position(key, len(parent.Items)); ok {
		return parent.Items[i]
	}
	return parent.Get(key)
}

// set replaces a member that exists, or removes it if value is nil.
func set(parent *tree.Node, key string, value *tree.Node) (*tree.Node, string) {
	if parent.Is(tree.Map) {
		if parent.Get(key) == nil {
			return nil, "missing"
		}
		return parent.With(key, value), ""
	}
	i, ok := position(key, len(parent.Items))
	if !ok {
		return nil, "index"
	}
	return tree.NewList(parent.Origin, slices.Replace(slices.Clone(parent.Items), i, i+1, value)...), ""
}

func add(parent *tree.Node, key string, value *tree.Node) (*tree.Node, string) {
	if parent.Is(tree.Map) {
		return parent.With(key, value.Over(parent.Get(key))), ""
	}
	if key == "-" {
		key = "-1"
	}
	i, ok := position(key, len(parent.Items)+1)
	if !ok {
		return nil, "index"
	}
	return tree.NewList(parent.Origin, slices.Insert(slices.Clone(parent.Items), i, value)...), ""
}
