// Package policy checks what each node will run against the user's own CUE constraints.
package policy

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/constraint"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// root is the field of a policy that the view is put at.
const root = "node"

// Check applies a cluster's policies to its machines, or to its kind twin if it has no kubeadm target.
func Check(ctx context.Context, built *build.Cluster) (found diag.List) {
	pools := map[string]*tree.Origin{}
	for _, pool := range built.Pools {
		pools[pool.Name] = pool.Unnamed.Origin
	}
	for _, entry := range built.Spec.Get("policies").List() {
		if !entry.IsScalar() || ctx.Err() != nil {
			continue
		}
		file, faults := constraint.Open(built.Named, entry, root)
		if found.Add(faults...); file != nil && len(built.Replays) > 0 {
			p := policy{
				File: file, entry: entry, cluster: built.Replays[0],
				version: built.Spec.Get("kubernetes").From(), pools: pools,
			}
			p.reads = file.References(root)
			for _, finding := range p.check() {
				found.Add(built.Named.ScreenUnder(entry, finding))
			}
		}
	}
	return found
}

type policy struct {
	*constraint.File
	entry   *tree.Node
	cluster *replay.Cluster
	version *tree.Origin
	// reads is what the policy refers to. A policy whose constraints are all under an `if` may constrain
	// no field of some machine, and still check something.
	reads []constraint.Field
	// pools holds each pool's place in the spec, for findings about values that nobody wrote.
	pools map[string]*tree.Origin
}

func (p policy) check() (found diag.List) {
	outcomes := map[string]constraint.Outcome{}
	for _, node := range p.cluster.Nodes {
		view := p.view(node)
		if node.Alternate || view.HasUnknown() {
			continue
		}
		key := view.String()
		outcome, known := outcomes[key]
		if !known {
			var faults diag.List
			if outcome, faults = p.Check(root, view); len(faults) == 0 {
				faults = p.mistakes(outcome, view)
			}
			if len(faults) > 0 {
				return faults
			}
			outcomes[key] = outcome
		}
		for _, violation := range outcome.Violations {
			found.Add(p.finding(violation, view, node).Affecting(node.Subject))
		}
	}
	return found
}

// view returns #PolicyNode. What the policy never mentions is left out, so that nodes which differ
// only in that are evaluated once.
func (p policy) view(node *replay.Node) *tree.Node {
	text := func(value string) *tree.Node { return tree.NewString(value, nil) }
	view := tree.NewMap(nil,
		tree.F("cluster", text(p.cluster.Subject.Cluster)),
		tree.F("kubernetes", tree.NewString(p.cluster.Version.String(), p.version)),
		tree.F("os", text(string(node.OS))),
		tree.F("role", text(node.Role)),
		tree.F("pool", text(node.Subject.Pool)),
		tree.F("kubelet", node.Kubelet.Effective),
		tree.F("flags", cmp.Or(replay.SingleValues(node.Kubelet.Flags), tree.NewMap(nil))),
		tree.F("labels", cmp.Or(node.Labels, tree.NewMap(nil))),
		tree.F("taints", cmp.Or(node.Taints, tree.NewList(nil))),
		tree.F("staticPods", tree.NewList(nil)))
	for name, section := range node.HostSettings().All() {
		view = view.With(name, section)
	}
	if strings.Contains(p.Text, "containerd") {
		view = view.With("containerd", node.EffectiveContainerd())
	}
	return view.Rewrite(func(key string, value *tree.Node) *tree.Node {
		if !strings.Contains(p.Text, key) {
			return nil
		}
		return value
	})
}

// mistakes finds what would make the policy check nothing (no `node`, or a field that the view lacks),
// or fail whatever the spec says.
func (p policy) mistakes(outcome constraint.Outcome, view *tree.Node) (found diag.List) {
	for _, violation := range outcome.Violations {
		if len(violation.Path) < 2 || violation.Path[0] != root {
			continue
		}
		last := len(violation.Path) - 1
		field := violation.Path[1:]
		onEveryMachine := len(field) == 1 || field[0] == "kubelet" && view.Get(field...).From().Written() == nil
		switch {
		case violation.Closed && onEveryMachine:
			return diag.List{diag.Errorf("policy-invalid",
				"the policy `%s` closes `%s`, so it forbids even the fields that every machine has",
				p.entry.Text, strings.Join(violation.Path[:last], ".")).
				At(p.entry).Helpf("end its definition with `...`, which allows the other fields")}
		case violation.NumberForText:
			found.Add(diag.Errorf("policy-invalid",
				"`%s` is text to a policy, so a constraint on numbers can never hold",
				strings.Join(violation.Path, ".")).
				AtOrigin(cmp.Or(violation.Origin, p.entry.Origin)).
				Helpf("list the texts that are fine, as in `\"1\" | \"2\"`, or give a pattern, as in `=~\"^[1-4]$\"`"))
		}
	}
	constrains := slices.ContainsFunc(outcome.Fields, func(field constraint.Field) bool { return len(field.Path) > 1 })
	if !constrains && len(outcome.Violations) == 0 && len(p.reads) == 0 {
		return diag.List{diag.Errorf("policy-invalid",
			"the policy `%s` says nothing about `node`, so it checks nothing", p.entry.Text).
			At(p.entry).Helpf("constrain a field below `node`, as in `node: kubelet: maxPods: <=200`")}
	}
	for _, field := range slices.Concat(outcome.Fields, p.reads) {
		if len(field.Path) < 2 {
			continue
		}
		last := len(field.Path) - 1
		parent, name := shape.Lookup("#PolicyNode").At(field.Path[1:last]...), field.Path[last]
		if parent == nil || parent.At(name) != nil {
			continue
		}
		// No replacement is offered, because the origin does not span the misspelt name.
		help := "docs/guide/policies.md lists what it sees"
		if nearest := diag.Nearest(name, parent.FieldNames()); nearest != "" {
			help = "did you mean `" + nearest + "`?"
		}
		found.Add(diag.Errorf("policy-invalid", "a policy sees no `%s`", strings.Join(field.Path, ".")).
			AtOrigin(field.Origin).Helpf("%s", help))
	}
	return found
}

func (p policy) finding(violation constraint.Violation, view *tree.Node, node *replay.Node) diag.Diagnostic {
	where := path.Base(filepath.ToSlash(p.Name))
	if violation.Origin != nil {
		where = fmt.Sprintf("%s:%d", where, violation.Origin.Value.Line)
	}
	if len(violation.Path) < 2 || violation.Path[0] != root {
		return diag.Errorf("policy-violation", "these nodes fail the check `%s` of the policy (%s)",
			strings.Join(violation.Path, "."), where).
			AtOrigin(p.pools[node.Subject.Pool]).
			Helpf("%s", cmp.Or(violation.Reason, "change their settings, or the policy")).
			Relate(violation.Origin, "the policy's check")
	}
	field := violation.Path[1:]
	name, value := strings.Join(field, "."), view.Get(field...)
	state := "not set"
	if value != nil {
		state = "`" + encode.Flow(value) + "`"
		if reason := value.From(); reason != nil && !reason.InFile() {
			state += " (" + reason.Reason + ")"
		}
	}
	finding := diag.Errorf("policy-violation", "`%s` is %s, but by the policy (%s) it must %s",
		name, state, where, violation.Demand)
	help := "change it, or the policy"
	if value.From().Written() != nil {
		finding = finding.At(value)
	} else {
		finding, help = finding.AtOrigin(p.pools[node.Subject.Pool]), "set it for these nodes, or change the policy"
	}
	if value.From().InFile() {
		finding = finding.Replace(violation.Only)
	}
	if violation.Reason != "" {
		help += "; the policy says: " + violation.Reason
	}
	return finding.Helpf("%s", help).Relate(violation.Origin, "the policy's constraint")
}
