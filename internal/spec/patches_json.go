package spec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

var (
	patchOperations = []string{"add", "remove", "replace", "move", "copy", "test"}
	listPosition    = regexp.MustCompile(`^(-?[0-9]+|-)$`)
)

// checkOperation checks one operation of an RFC 6902 patch against the type of what it patches.
func (r *resolver) checkOperation(operation *tree.Node, target patchTarget) {
	op, needs := operation.Get("op"), []string{"op", "path"}
	switch op.Str() {
	case "add", "replace":
		needs = append(needs, "value")
	case "move", "copy":
		needs = append(needs, "from")
	}
	for _, key := range needs {
		if operation.Get(key) == nil {
			r.found.Add(diag.Errorf(rulePatch, "this operation has no `%s`", key).At(operation).
				Helpf("write one such as `{op: add, path: /metadata/labels/team, value: core}`"))
			return
		}
	}
	if !slices.Contains(patchOperations, op.Str()) {
		r.found.Add(diag.Errorf(rulePatch, "`%s` is no operation of a JSON patch; kubeadm would stop", op.Str()).At(op).
			Helpf("write one of `%s`", strings.Join(patchOperations, "`, `")).Suggest(op.Str(), patchOperations))
		return
	}
	if slices.Contains(needs, "from") {
		r.follow(operation.Get("from"), target.whole)
	}
	pointer := operation.Get("path")
	t := r.follow(pointer, target.whole)
	if t == nil || !slices.Contains(needs, "value") {
		return
	}
	value, found := t.Check(operation.Get("value"), patchOptions)
	r.found.Add(found...)
	switch rest, _ := strings.CutPrefix(pointer.Text, "/"+strings.Join(target.containers, "/")+"/0/"); {
	case rest == "command":
		r.checkCommand(value, target)
	case rest == "args":
		r.checkPatchedFlags(target, value.List()...)
	case strings.HasPrefix(rest, "command/"), strings.HasPrefix(rest, "args/"):
		r.checkPatchedFlags(target, value)
	}
}

// follow returns the type that a JSON pointer leads to, or nil after a finding.
func (r *resolver) follow(pointer *tree.Node, t *shape.Type) *shape.Type {
	steps := strings.Split(pointer.Str(), "/")
	if !pointer.Is(tree.String) || steps[0] != "" {
		r.found.Add(diag.Errorf(rulePatch, "a path of a JSON patch starts with `/`; kubeadm would stop").At(pointer).
			Helpf("write one such as `/spec/containers/0/resources`"))
		return nil
	}
	for i, step := range steps[1:] {
		next := t.At(tree.PointerKey(step))
		if next != nil && (t.Kind != shape.List || listPosition.MatchString(step)) {
			t = next
			continue
		}
		help := "end the path there; a `/` within a key is written `~1`"
		switch nearest := diag.Nearest(step, t.FieldNames()); {
		case nearest != "":
			help = "did you mean `" + nearest + "`?"
		case t.Kind == shape.List:
			help = "that is a list: write a position, such as `0`, or `-` for its end"
		case t.Kind == shape.Struct:
			help = "`kubectl explain` lists the fields"
		}
		r.found.Add(diag.Errorf(rulePatch,
			"`%s/` has no `%s`, so kubeadm would stop or drop the value", strings.Join(steps[:i+1], "/"), step).
			At(pointer).Helpf("%s", help))
		return nil
	}
	return t
}
