package usage

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"text/template/parse"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
)

// analysis walks each template once. A named template has one place for its argument, whoever calls it.
type analysis struct {
	graph
	// values is the top chart's.
	values    *place
	arguments map[string]*place
	// computed holds the calls whose template's name is put together at run time.
	computed []computedCall
	// context is the argument of every text that `tpl` runs.
	context *place
	usesTpl bool
	// literals are the quoted texts of templates that may be templates themselves.
	literals []string
}

type computedCall struct {
	fragments []string
	argument  *place
}

// Analyze returns the reads of a chart's values. Subcharts must carry the names that their values go by.
// Snippets are texts from outside the chart's files that `tpl` may run.
func Analyze(chart *helmchart.Chart, snippets []string) *Reads {
	a := &analysis{graph: graph{edges: map[[2]*place]bool{}}, arguments: map[string]*place{}, context: &place{}}
	a.values = &place{}
	a.chart(chart, a.values)
	if a.usesTpl {
		for _, text := range slices.Concat(snippets, a.literals, templatedFiles(chart)) {
			a.file("", text, a.context)
		}
	}
	for _, call := range a.computed {
		for name, argument := range a.arguments {
			missing := func(fragment string) bool { return !strings.Contains(name, fragment) }
			if !slices.ContainsFunc(call.fragments, missing) {
				a.flow(call.argument, argument)
			}
		}
	}
	if !a.settle() {
		return &Reads{[]*place{{whole: true}}}
	}
	return &Reads{reach([]*place{a.values})}
}

// chart walks a chart whose values are at values, and returns the place of its `$`.
func (a *analysis) chart(chart *helmchart.Chart, values *place) *place {
	root := &place{}
	a.flow(values, root.field("Values"))
	for _, file := range chart.Templates {
		name := path.Join(chart.ChartFullPath(), file.Name)
		a.flow(root, a.argument(name))
		a.file(name, string(file.Data), a.argument(name))
	}
	for _, sub := range chart.Dependencies() {
		own := &place{}
		a.flow(values.field(sub.Name()), own)
		a.flow(values.field("global"), own.field("global"))
		a.flow(a.chart(sub, own), root.field("Subcharts").field(sub.Name()))
	}
	// Helm itself reads what switches a subchart on.
	for _, dependency := range chart.Metadata.Dependencies {
		for condition := range strings.SplitSeq(dependency.Condition, ",") {
			if condition = strings.TrimSpace(condition); condition != "" {
				descend(values, strings.Split(condition, "."))
			}
		}
		for _, tag := range dependency.Tags {
			a.values.field("tags").field(tag)
		}
	}
	return root
}

func templatedFiles(chart *helmchart.Chart) []string {
	var texts []string
	for _, file := range chart.Files {
		if bytes.Contains(file.Data, []byte("{{")) && path.Base(file.Name) != "README.md" {
			texts = append(texts, string(file.Data))
		}
	}
	for _, sub := range chart.Dependencies() {
		texts = append(texts, templatedFiles(sub)...)
	}
	return texts
}

func (a *analysis) argument(template string) *place {
	if a.arguments[template] == nil {
		a.arguments[template] = &place{}
	}
	return a.arguments[template]
}

// file walks a text and the templates that it defines. One that does not parse cannot run, and so reads nothing.
func (a *analysis) file(name, text string, dot *place) {
	trees := map[string]*parse.Tree{}
	parser := parse.New(name)
	parser.Mode = parse.SkipFuncCheck
	if _, err := parser.Parse(text, "", "", trees); err != nil {
		return
	}
	for defined, tree := range trees {
		argument := dot
		if defined != name {
			argument = a.argument(defined)
		}
		s := &scope{analysis: a, dot: argument, variables: []variable{{"$", argument}}}
		s.list(tree.Root)
	}
}

type variable struct {
	name  string
	place *place
}

// scope is the dot and the variables at one point of a template.
type scope struct {
	*analysis
	dot       *place
	variables []variable
}

func (s *scope) inner() *scope {
	return &scope{s.analysis, s.dot, slices.Clip(s.variables)}
}

func (s *scope) list(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			if value := s.pipeline(node.Pipe); len(node.Pipe.Decl) == 0 {
				value.whole = true
			}
		case *parse.IfNode:
			inner := s.inner()
			inner.pipeline(node.Pipe)
			inner.branches(&node.BranchNode, s.dot)
		case *parse.WithNode:
			inner := s.inner()
			inner.branches(&node.BranchNode, inner.pipeline(node.Pipe))
		case *parse.RangeNode:
			inner := s.inner()
			item := inner.commands(node.Pipe).field(anyKey)
			for i, declared := range node.Pipe.Decl {
				if i == len(node.Pipe.Decl)-1 {
					inner.assign(node.Pipe, declared, item)
				} else {
					inner.assign(node.Pipe, declared, &place{})
				}
			}
			inner.branches(&node.BranchNode, item)
		case *parse.TemplateNode:
			if node.Pipe != nil {
				s.flow(s.pipeline(node.Pipe), s.argument(node.Name))
			}
		}
	}
}

func (s *scope) branches(node *parse.BranchNode, dot *place) {
	body := s.inner()
	body.dot = dot
	body.list(node.List)
	s.inner().list(node.ElseList)
}

func (s *scope) pipeline(pipe *parse.PipeNode) *place {
	value := s.commands(pipe)
	for _, declared := range pipe.Decl {
		s.assign(pipe, declared, value)
	}
	return value
}

func (s *scope) assign(pipe *parse.PipeNode, declared *parse.VariableNode, value *place) {
	name := declared.Ident[0]
	if !pipe.IsAssign {
		s.variables = append(s.variables, variable{name, &place{}})
	}
	s.flow(value, s.lookup(name))
	// A result that is thrown away was computed for its effect on a map, which any holder of that map may then read.
	if name == "$_" && len(pipe.Cmds) > 0 {
		s.escape(pipe.Cmds[len(pipe.Cmds)-1])
	}
}

func (s *scope) lookup(name string) *place {
	for _, v := range slices.Backward(s.variables) {
		if v.name == name {
			return v.place
		}
	}
	return &place{}
}

func (s *scope) commands(pipe *parse.PipeNode) *place {
	var piped []operand
	for _, command := range pipe.Cmds {
		var operands []operand
		for _, node := range command.Args[1:] {
			operands = append(operands, operand{node, s.operand(node)})
		}
		operands = append(operands, piped...)
		var result *place
		if function, ok := command.Args[0].(*parse.IdentifierNode); ok {
			result = s.call(function.Ident, operands)
		} else {
			result = s.operand(command.Args[0])
			useWhole(operands) // a method's arguments
		}
		piped = []operand{{command, result}}
	}
	if piped == nil {
		return &place{}
	}
	return piped[0].place
}

func (s *scope) operand(node parse.Node) *place {
	switch node := node.(type) {
	case *parse.DotNode:
		return s.dot
	case *parse.FieldNode:
		return descend(s.dot, node.Ident)
	case *parse.VariableNode:
		return descend(s.lookup(node.Ident[0]), node.Ident[1:])
	case *parse.ChainNode:
		return descend(s.operand(node.Node), node.Field)
	case *parse.PipeNode:
		return s.pipeline(node)
	case *parse.StringNode:
		if strings.Contains(node.Text, "{{") {
			s.literals = append(s.literals, node.Text)
		}
	}
	return &place{}
}

// methods are those of Helm's type for values.
var methods = []string{"AsMap", "YAML", "Table", "PathValue", "Encode"}

func descend(from *place, keys []string) *place {
	for _, key := range keys {
		if slices.Contains(methods, key) {
			from.whole = true
		}
		from = from.field(key)
	}
	return from
}
