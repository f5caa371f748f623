package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
)

// InitCommand is the first line of a command that was cut out of a script. Each further line is one argument.
const InitCommand = "kubeadm init"

var initFlags = sync.OnceValue(func() *tree.Node { return cuefile.Data("kubeadm_init.cue", nil).Get("initFlags") })

// ReadCommand turns the flags of `kubeadm init` into the documents that kubeadm makes of them.
// It returns no file for a command with --config, and the zero verdict for any other text.
func ReadCommand(text source.Document) (*File, diag.Verdict) {
	if !text.Embedded || !strings.HasPrefix(strings.TrimSpace(string(text.Data)), InitCommand+"\n") &&
		strings.TrimSpace(string(text.Data)) != InitCommand {
		return nil, diag.Verdict{}
	}
	var words []*tree.Node
	for i, line := range strings.Split(string(text.Data), "\n") {
		if line != "" {
			span := tree.Span{Line: int32(i + 1), Column: 1, Width: int32(utf8.RuneCountInString(line))}
			words = append(words, tree.NewString(line, &tree.Origin{File: text.Name, Value: span}))
		}
	}
	start := words[0].Origin
	if len(words) > 1 && words[1].Text == "phase" {
		return nil, diag.Verdict{}
	}
	flags, found := parseFlags(words[1:])
	verdict := diag.Judged(text.Name, int(start.Value.Line), InitCommand, found)
	if flags.Get("config") != nil {
		verdict.Findings.Add(mixedWithConfig(flags)...)
		return nil, verdict
	}
	return &File{Name: text.Name, Data: text.Data, Documents: initDocuments(flags, start),
		reader: kubeadmReader{}}, verdict
}

// parseFlags returns each flag's values. The key [load.Hole] stands for arguments that may be any flags.
func parseFlags(words []*tree.Node) (flags *tree.Node, found diag.List) {
	for i := 0; i < len(words); i++ {
		word := words[i]
		written, _, hasValue := strings.Cut(word.Text, "=")
		name := strings.TrimPrefix(written, "--")
		switch {
		case load.HasHole(written):
			flags = flags.With(load.Hole, load.NewHole(word.Origin))
			continue
		case !strings.HasPrefix(written, "--"): // -v, a value of it, or one of Ansible's `creates=`
			continue
		}
		origin := *word.Origin
		origin.Path, origin.Key = written, tree.Span{Line: origin.Value.Line, Column: 1, Width: int32(len(written))}
		value := &tree.Node{Kind: tree.String, Origin: &origin}
		switch flag := initFlags().Get(name); {
		case flag == nil:
			found.Add(unknownFlag(written, &origin))
			flags = flags.With(load.Hole, load.NewHole(word.Origin))
			continue
		case hasValue:
			value.Text = word.Text[len(written)+1:]
			origin.Value.Column += origin.Key.Width + 1
			origin.Value.Width -= origin.Key.Width + 1
		case flag.Get("form").Str() != "switch" && i+1 < len(words):
			i++
			value.Text, origin.Value = words[i].Text, words[i].Origin.Value
		}
		flags = flags.With(name, tree.NewList(&origin, append(flags.Get(name).List(), value)...))
	}
	return flags, found
}

func unknownFlag(written string, at *tree.Origin) diag.Diagnostic {
	var known []string
	for name := range initFlags().All() {
		known = append(known, "--"+name)
	}
	return diag.Errorf("init-flag-unknown", "`kubeadm init` has no flag `%s`, and would exit", written).AtOrigin(at).
		Helpf("`kubeadm init --help` lists its flags").Suggest(written, known)
}

func mixedWithConfig(flags *tree.Node) (found diag.List) {
	for name, values := range flags.All() {
		if flag := initFlags().Get(name); flag.Get("field") != nil && !flag.Get("withConfig").True() {
			_, field, _ := strings.Cut(flag.Get("field").Text, ".")
			found.Add(diag.Errorf("init-flag-beside-config", "kubeadm refuses `--%s` together with `--config`", name).
				AtOrigin(values.Origin).Relate(flags.Get("config").Origin, "the file is given here").
				Helpf("remove the flag, and set `%s` in the file", field))
		}
	}
	return found
}

// initDocuments returns an InitConfiguration and a ClusterConfiguration. Their API version is left open,
// since flags work on every release.
func initDocuments(flags *tree.Node, start *tree.Origin) []*tree.Node {
	document := func(kind string) *tree.Node {
		return tree.NewMap(start, tree.F("apiVersion", load.NewHole(start)),
			tree.F("kind", tree.NewString(kind, start)),
			tree.F(load.Hole, flags.Get(load.Hole)))
	}
	parts := map[string]*tree.Node{"init": document("InitConfiguration"), "cluster": document("ClusterConfiguration")}
	for name, values := range flags.All() {
		flag := initFlags().Get(name)
		if path := strings.Split(flag.Get("field").Str(), "."); len(path) > 1 {
			parts[path[0]] = withField(parts[path[0]], path[1:], flagValue(flag.Get("form").Str(), values), flags)
		}
	}
	if token := parts["token"]; token != nil {
		parts["init"] = parts["init"].With("bootstrapTokens", tree.NewList(token.Origin, token))
	}
	return []*tree.Node{parts["init"], parts["cluster"]}
}

// withField sets a nested field. Each map on the way may have more fields if the command may have more flags.
func withField(parent *tree.Node, path []string, value, flags *tree.Node) *tree.Node {
	if len(path) == 0 {
		return value
	}
	parent = cmp.Or(parent, tree.NewMap(value.Origin, tree.F(load.Hole, flags.Get(load.Hole))))
	return parent.With(path[0], withField(parent.Get(path[0]), path[1:], value, flags))
}

func flagValue(form string, values *tree.Node) *tree.Node {
	last := values.Items[len(values.Items)-1]
	var parts []string
	for _, value := range values.Items {
		parts = append(parts, strings.FieldsFunc(value.Text, func(c rune) bool { return c == ',' })...)
	}
	number, err := strconv.ParseInt(last.Text, 0, 64)
	switch {
	case slices.ContainsFunc(parts, load.HasHole):
		return load.NewHole(last.Origin)
	case form == "number" && err == nil:
		return tree.NewInt(number, last.Origin)
	case form == "list":
		return tree.NewStrings(last.Origin, parts...)
	case form == "gates":
		gates := tree.NewMap(last.Origin)
		for _, part := range parts {
			name, text, _ := strings.Cut(part, "=")
			value := tree.NewString(text, last.Origin)
			if on, err := strconv.ParseBool(strings.TrimSpace(text)); err == nil {
				value = tree.NewBool(on, last.Origin)
			}
			gates = gates.With(strings.TrimSpace(name), value)
		}
		return gates
	}
	return last
}
