// Package rules runs the CUE rules on views of what a machine will run.
//
// A rule sees only the paths that it names, is compiled when it is first needed, and is evaluated once per
// distinct input. That keeps a fault inside its rule, and the cost independent of the number of nodes.
package rules

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"cuelang.org/go/cue/ast"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
	"github.com/nodecfg/nodecfg/schema"
)

// Rule is one definition from schema/rules.
type Rule struct {
	ID string
	// Topic is the name of the rule's file.
	Topic    string
	Scope    string
	Severity diag.Severity
	Summary  string
	Upstream string
	OS       kube.OS
	Span     kube.Span
	// Outcome is what a kubelet does about an error of this rule. It is empty if the kubelet refuses to start.
	Outcome string
	// Mandatory rules cannot be ignored.
	Mandatory bool

	inputs []input
	file   *ruleFile
	// body is every declaration but the literals above.
	body      []ast.Decl
	evaluator evaluator
}

// input is one entry of a rule's needs, wants or each.
type input struct {
	name     string
	path     []string
	readers  []string
	optional bool
	// listed puts the input in got.each, so that the rule still runs on the others if this one is absent.
	listed bool
}

type ruleFile struct {
	text    []byte
	imports []*ast.ImportSpec
	// shared holds the file's other top-level declarations, by name.
	shared map[string]ast.Decl
}

type catalog struct {
	all     []*Rule
	byScope map[string][]*Rule
}

var loadCatalog = sync.OnceValue(func() catalog {
	c := catalog{byScope: map[string][]*Rule{}}
	for _, file := range cuefile.Parse("rules/*.cue") {
		c.all = append(c.all, readFile(file)...)
	}
	slices.SortFunc(c.all, func(a, b *Rule) int { return strings.Compare(a.ID, b.ID) })
	for _, rule := range c.all {
		c.byScope[rule.Scope] = append(c.byScope[rule.Scope], rule)
	}
	return c
})

// All returns every rule, in order of id.
func All() []*Rule { return loadCatalog().all }

// IDs returns every rule's id, in order.
func IDs() []string {
	var ids []string
	for _, rule := range All() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// Lookup returns the rule with this id, or nil.
func Lookup(id string) *Rule {
	byID := func(r *Rule, id string) int { return strings.Compare(r.ID, id) }
	if i, ok := slices.BinarySearchFunc(All(), id, byID); ok {
		return All()[i]
	}
	return nil
}

func readFile(syntax *ast.File) []*Rule {
	text, _ := fs.ReadFile(schema.Files(), syntax.Filename) // Parse has just read it
	file := &ruleFile{text: text, shared: map[string]ast.Decl{}}
	topic := strings.TrimSuffix(path.Base(syntax.Filename), ".cue")
	var found []*Rule
	for _, decl := range syntax.Decls {
		switch decl := decl.(type) {
		case *ast.ImportDecl:
			file.imports = append(file.imports, decl.Specs...)
		case *ast.LetClause:
			file.shared[decl.Ident.Name] = decl
		case *ast.Field:
			if cuefile.Label(decl) != "rules" {
				file.shared[cuefile.Label(decl)] = decl
				continue
			}
			for _, entry := range decl.Value.(*ast.StructLit).Elts {
				if field := entry.(*ast.Field); cuefile.Label(field) != "" {
					found = append(found, readRule(field, topic, file))
				}
			}
		}
	}
	return found
}

var literalFields = []string{
	"scope", "severity", "outcome", "summary", "upstream", "os", "since", "until", "mandatory",
	"needs", "wants", "each",
}

func readRule(definition *ast.Field, topic string, file *ruleFile) *Rule {
	rule := &Rule{ID: cuefile.Label(definition), Topic: topic, file: file}
	head := tree.NewMap(nil)
	for _, decl := range definition.Value.(*ast.StructLit).Elts {
		if field, ok := decl.(*ast.Field); ok && slices.Contains(literalFields, cuefile.Label(field)) {
			head.Fields = append(head.Fields, tree.F(cuefile.Label(field), cuefile.Literal(field.Value, nil)))
		} else {
			rule.body = append(rule.body, decl)
		}
	}
	rule.Scope, rule.Summary = head.Get("scope").Str(), head.Get("summary").Str()
	rule.Upstream = head.Get("upstream").Str()
	rule.Severity, rule.OS = diag.Severity(head.Get("severity").Str()), kube.OS(head.Get("os").Str())
	rule.Mandatory = head.Get("mandatory").True()
	rule.Outcome = head.Get("outcome").Str()
	since, _ := head.Get("since").Int()
	until, _ := head.Get("until").Int()
	rule.Span = kube.Span{Since: int(since), Until: int(until)}
	for _, list := range []string{"needs", "wants", "each"} {
		for name, text := range head.Get(list).All() {
			steps := strings.Split(strings.ReplaceAll(text.Text, " ", ""), "|")
			rule.inputs = append(rule.inputs, input{
				name: name, path: strings.Split(steps[0], "."), readers: steps[1:],
				optional: list == "wants", listed: list == "each",
			})
		}
	}
	return rule
}

// idents calls visit with the name of every identifier below node.
func idents(node ast.Node, visit func(name string)) {
	ast.Walk(node, func(n ast.Node) bool {
		if ident, ok := n.(*ast.Ident); ok {
			visit(ident.Name)
		}
		return true
	}, nil)
}

// source returns the rule as a CUE file of its own, with the imports and shared declarations that it uses.
func (r *Rule) source() string {
	used := map[string]bool{}
	var declarations strings.Builder
	var include func(decl ast.Decl)
	include = func(decl ast.Decl) {
		declarations.Write(r.file.text[decl.Pos().Offset():decl.End().Offset()])
		declarations.WriteByte('\n')
		idents(decl, func(name string) {
			if !used[name] {
				used[name] = true
				if shared := r.file.shared[name]; shared != nil {
					include(shared)
				}
			}
		})
	}
	for _, decl := range r.body {
		include(decl)
	}
	var imports strings.Builder
	for _, spec := range r.file.imports {
		if name := path.Base(strings.Trim(spec.Path.Value, `"`)); used[name] {
			imports.WriteString("import " + spec.Path.Value + "\n")
		}
	}
	return imports.String() + "got: _\n" + declarations.String()
}
