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
	"sync"

	"github.com/nodecfg/nodecfg/internal/check/constraint"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/named"
)

// root is the field of a policy that the view is put at.
const root = "node"

// Check applies the policies that a cluster's spec names.
func Check(ctx context.Context, built *build.Cluster) diag.List {
	return apply(ctx, built.Named, built.Spec.Get("policies").List(), func() []machine { return ofSpec(built) })
}

// Imposed applies the request's own policies, which no spec can change, to a cluster.
func Imposed(request build.Request, built *build.Cluster) (found diag.List) {
	for _, finding := range imposed(request, func() []machine { return ofSpec(built) }) {
		found.Add(built.Named.Screen(finding))
	}
	return found
}

// OnFiles applies the request's policies to what hand-written files come to. version is where they name their release.
func OnFiles(request build.Request, cluster *replay.Cluster, version *tree.Origin) diag.List {
	return imposed(request, func() []machine { return ofFiles(cluster, version) })
}

// OnContainerd applies the request's policies to a hand-written config.toml.
func OnContainerd(request build.Request, config *containerd.Config) diag.List {
	if config.Effective == nil || len(config.Files) == 0 {
		return nil
	}
	return imposed(request, func() []machine { return []machine{ofContainerd(config, request.Kubernetes)} })
}

// Compiles reports each of the request's policies that cannot be read or compiled.
func Compiles(request build.Request) diag.List {
	return imposed(request, func() []machine { return nil })
}

func imposed(request build.Request, machines func() []machine) diag.List {
	var entries []*tree.Node
	for _, file := range request.Policies {
		// The entry stands for the policy itself, so that a finding about the whole policy lands on its first line.
		file = filepath.Clean(file)
		entries = append(entries, tree.NewString(filepath.Base(file),
			&tree.Origin{File: file, Value: tree.Span{Line: 1, Column: 1}}))
	}
	return apply(request.Ctx(), named.Trusting(request.Files), entries, machines)
}

func apply(ctx context.Context, files *named.Reader, entries []*tree.Node, machines func() []machine) diag.List {
	var found diag.List
	machines = sync.OnceValue(machines)
	for _, entry := range entries {
		if !entry.IsScalar() || ctx.Err() != nil {
			continue
		}
		file, faults := constraint.Open(files, entry, root)
		if found.Add(faults...); file != nil {
			for _, finding := range (policy{file, entry, file.References(root)}).check(machines()) {
				found.Add(files.ScreenUnder(entry, finding))
			}
		}
	}
	return found
}

type policy struct {
	*constraint.File
	entry *tree.Node
	// reads is what the policy refers to. A policy whose constraints are all under an `if` may constrain
	// no field of some machine, and still check something.
	reads []constraint.Field
}

func (p policy) check(machines []machine) (found diag.List) {
	outcomes := map[string]constraint.Outcome{}
	for _, m := range machines {
		m = m.seenBy(p.Text)
		key := m.view.String()
		outcome, known := outcomes[key]
		if !known {
			var faults diag.List
			if outcome, faults = p.Check(root, m.view); len(faults) == 0 {
				faults = p.mistakes(outcome, m.view)
			}
			if len(faults) > 0 {
				return faults
			}
			outcomes[key] = outcome
		}
		for _, violation := range outcome.Violations {
			if m.breaks(violation, p.reads) {
				found.Add(p.finding(violation, m).Affecting(m.subject))
			}
		}
	}
	return found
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

func (p policy) finding(violation constraint.Violation, m machine) diag.Diagnostic {
	where := path.Base(filepath.ToSlash(p.Name))
	if violation.Origin != nil {
		where = fmt.Sprintf("%s:%d", where, violation.Origin.Value.Line)
	}
	if len(violation.Path) < 2 || violation.Path[0] != root {
		return diag.Errorf("policy-violation", "these nodes fail the check `%s` of the policy (%s)",
			strings.Join(violation.Path, "."), where).
			AtOrigin(m.anchor).
			Helpf("%s", cmp.Or(violation.Reason, "change their settings, or the policy")).
			Relate(violation.Origin, "the policy's check")
	}
	field := violation.Path[1:]
	name, value := strings.Join(field, "."), m.view.Get(field...)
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
		finding, help = finding.AtOrigin(m.anchor), "set it for these nodes, or change the policy"
	}
	if value.From().InFile() {
		finding = finding.Replace(violation.Only)
	}
	if violation.Reason != "" {
		help += "; the policy says: " + violation.Reason
	}
	return finding.Helpf("%s", help).Relate(violation.Origin, "the policy's constraint")
}
