package view

import (
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

// checkHeaders runs the rules on the `apiVersion` and `kind` of a hand-written file's documents. It also checks the
// documents of `kubeadm upgrade` and `kubeadm reset`, which the replay does not read.
func checkHeaders(file *manifest.KubeadmFile) (found diag.List) {
	var kinds []string
	for _, document := range file.Documents {
		kinds = append(kinds, document.Kind)
	}
	shared := tree.NewMap(nil,
		tree.F("commands", tree.NewStrings(nil, file.Commands...)), tree.F("kinds", tree.NewStrings(nil, kinds...)))
	var firstAPI *tree.Node
	firstLine := map[string]*tree.Node{}
	for _, document := range file.Documents {
		view := tree.Merge(shared, documentView(document))
		if kind := document.Written.Get("kind").Str(); kind != "" && (!document.Foreign || len(file.Commands) > 0) {
			if view = view.With("earlierLine", firstLine[kind]); firstLine[kind] == nil {
				origin := document.Written.Get("kind").Origin
				firstLine[kind] = tree.NewInt(origin.Value.Line, origin)
			}
		}
		served := document.Served != nil && document.Served.Has(file.Version.Table())
		if served && document.APIVersion == view.Get("apiVersion").Str() {
			if view = view.With("firstAPIVersion", firstAPI); firstAPI == nil {
				firstAPI = text(document.APIVersion)
			}
		}
		found.Add(checkDocument("document", file, document, view)...)
		found.Add(checkMaintenance(file, document)...)
	}
	return found
}

func checkDocument(scope string, file *manifest.KubeadmFile, document manifest.Document, view *tree.Node) diag.List {
	return rules.Check(rules.Subject{
		Scope: scope, Version: file.Version, OS: file.OS, View: view, Anchor: document.Written.Origin,
		Affects: []diag.Subject{{Kind: diag.Document, Name: document.Kind}},
	})
}

// bodyFields names the field of the view that holds each kind's body.
var bodyFields = map[string]string{
	"ClusterConfiguration": "cluster",
	"UpgradeConfiguration": "upgrade",
	"ResetConfiguration":   "reset",
}

func documentView(d manifest.Document) *tree.Node {
	servedKinds := tree.NewStrings(nil, d.ServedKinds...).OrNil()
	view := tree.NewMap(nil, tree.F("foreign", onlyIf(d.Foreign)), tree.F("servedKinds", servedKinds))
	missing := tree.NewList(nil)
	for _, key := range []string{"apiVersion", "kind"} {
		if value := d.Written.Get(key); value.Str() != "" {
			view = view.With(key, tree.NewString(value.Text, value.Origin))
		} else if !load.IsHole(value) && d.Written.Get(load.Hole) == nil && !load.IsHole(d.Written) {
			missing.Items = append(missing.Items, text(key))
		}
	}
	if d.Checked != nil {
		meant := tree.NewMap(nil, tree.F("apiVersion", text(d.APIVersion)), tree.F("kind", text(d.Kind)))
		view = view.With("meant", meant)
	}
	if field := bodyFields[d.Kind]; field != "" {
		view = view.With(field, d.Checked)
	}
	if d.Kind == "UpgradeConfiguration" {
		view = view.With("exposed", upgradeExposures(d.Checked))
	}
	if d.Served != nil {
		view = view.With("served", spanView(*d.Served))
	}
	return view.With("missing", missing)
}

// spanView leaves out an end that is open.
func spanView(span kube.Span) *tree.Node {
	view := tree.NewMap(nil)
	if span.Since > kube.OldestMinor {
		view = view.With("since", tree.NewInt(span.Since, nil))
	}
	if span.Until != 0 {
		view = view.With("until", tree.NewInt(span.Until, nil))
	}
	return view
}

// checkMaintenance gives the settings of upgrade and reset the places that they have in init and join,
// so that the same rules of the node scope check them.
func checkMaintenance(file *manifest.KubeadmFile, document manifest.Document) (found diag.List) {
	check := func(command string, settings *tree.Node) {
		view := tree.NewMap(nil,
			tree.F("command", text(command)),
			tree.F("config", settings.With("nodeRegistration", settings)),
			tree.F("timeouts", document.Checked.Get("timeouts")))
		found.Add(checkDocument("node", file, document, view)...)
	}
	switch document.Kind {
	case "ResetConfiguration":
		check("reset", document.Checked)
	case "UpgradeConfiguration":
		for _, command := range []string{"apply", "node", "plan"} {
			check("upgrade "+command, document.Checked.Get(command))
		}
	}
	return found
}

// CheckRelease reports that a file's version lies outside the tables.
func CheckRelease(version kube.Version, at *tree.Origin) diag.List {
	view := tree.NewMap(nil, tree.F("release", tree.NewString(version.String(), at)))
	return rules.Check(rules.Subject{Scope: "document", Version: version, View: view, Anchor: at})
}

// onlyIf returns true or nil. A rule that lists such a fact under `needs` runs only when it is true.
func onlyIf(holds bool) *tree.Node {
	if !holds {
		return nil
	}
	return tree.NewBool(true, nil)
}
