package follow

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/fix/yamledit"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// place is where a finding stands in a text.
type place struct {
	finding diag.Diagnostic
	text    string
	// path is nil outside YAML. If the finding lies in a block of YAML, it is the path there.
	path    yamledit.Path
	inBlock bool
}

func placeOf(d diag.Diagnostic, text string) place {
	at := place{finding: d, text: text}
	if parsed := yamledit.Parse(text); parsed != nil && filepath.Ext(d.File) != ".toml" {
		at.path = pathAt(parsed, d.Line, d.Column)
		if block := parsed.BlockAt(d.Line); block != nil {
			at.path, at.inBlock = pathAt(block.Text, d.Line-block.Above, d.Column-block.Indent), true
		}
	}
	return at
}

// pathAt also finds a list or a map by its bracket.
func pathAt(t *yamledit.Text, line, column int) yamledit.Path {
	if path := t.Find(line, column); path != nil {
		return path
	}
	for _, path := range below(t, nil) {
		if span := t.Get(path).Origin.Value; int(span.Line) == line && int(span.Column) == column {
			return path
		}
	}
	return nil
}

// below returns the path of every value inside another.
func below(t *yamledit.Text, path yamledit.Path) (paths []yamledit.Path) {
	keys := t.Get(path).Keys()
	for i := range t.Get(path).List() {
		keys = append(keys, strconv.Itoa(i))
	}
	for _, key := range keys {
		paths = append(append(paths, path.With(key)), below(t, path.With(key))...)
	}
	return paths
}

func (p place) in(text string) place {
	p.text = text
	return p
}

// keysUnder returns the finding's keys below one of them.
func (p place) keysUnder(key string) []string { return p.path[slices.Index(p.path, key)+1:] }

// edit makes each of some changes to the YAML, and returns the texts of those that work.
func (p place) edit(changes func(*yamledit.Text) []*yamledit.Text) (texts []string) {
	parsed := yamledit.Parse(p.text)
	if parsed == nil || p.path == nil {
		return nil
	}
	var all []*yamledit.Text
	if block := parsed.BlockAt(p.finding.Line); p.inBlock && block != nil {
		for _, inner := range changes(block.Text) {
			all = append(all, block.Outer(inner))
		}
	} else {
		all = changes(parsed)
	}
	for _, changed := range all {
		if changed != nil {
			texts = append(texts, changed.String())
		}
	}
	return texts
}

// homes returns the paths that a reader would try for a dotted key: where the text has it already, then in each map
// around the finding, also under a spec's `kubelet`, then inside the finding's value, and last in the other documents.
func (p place) homes(t *yamledit.Text, dotted string) (paths []yamledit.Path) {
	keys := strings.Split(dotted, ".")
	var holders []yamledit.Path
	if len(keys) > 2 { // so long a path most likely starts at the top
		holders = append(holders, p.path[:1])
	}
	for length := len(p.path); length > 0; length-- {
		holders = append(holders, p.path[:length])
	}
	if t.Get(yamledit.Path{"0", "apiVersion"}).Str() == "nodecfg/v1" {
		holders = append(holders, yamledit.Path{"0", "kubelet"})
	}
	holders = append(holders, below(t, p.path)...)
	for i := range t.Get(nil).Len() {
		holders = append(holders, yamledit.Path{strconv.Itoa(i)})
	}
	for _, holder := range slices.Concat(holders, below(t, nil)) {
		if len(keys) > 1 && t.Get(holder.With(dotted)) != nil { // a label
			paths = append(paths, holder.With(dotted))
		}
		if t.Get(holder.With(keys[0])) != nil {
			paths = append(paths, holder.With(keys...))
		}
	}
	for _, holder := range holders {
		if node := t.Get(holder); node == nil || node.Is(tree.Map) || isFlags(holder) {
			paths = append(paths, holder.With(keys...))
		}
	}
	return paths
}

func isFlags(path yamledit.Path) bool { return strings.HasSuffix(path.Key(), "xtraArgs") }

func valueOf(written string) *tree.Node {
	if documents, _ := load.YAML("help", []byte("a: "+written), load.Spec); len(documents) == 1 {
		return documents[0].Get("a")
	}
	return tree.NewString(written, nil)
}

// put merges a value into what a path holds. A flag goes into a list of flags as its `name` and `value`.
func put(t *yamledit.Text, path yamledit.Path, value *tree.Node) *yamledit.Text {
	if isFlags(path.Parent()) && value.IsScalar() {
		value = tree.NewString(value.Text, nil)
		if flags := t.Get(path.Parent()); flags.Is(tree.List) {
			i := slices.IndexFunc(flags.Items, func(n *tree.Node) bool { return n.Get("name").Str() == path.Key() })
			if i >= 0 {
				return t.Set(path.Parent().With(strconv.Itoa(i), "value"), value)
			}
			flag := tree.NewMap(nil, tree.F("name", tree.NewString(path.Key(), nil)), tree.F("value", value))
			return t.Set(path.Parent().With(strconv.Itoa(flags.Len())), flag)
		}
	}
	if !value.Is(tree.Map) || !t.Get(path).Is(tree.Map) {
		return t.Set(path, value)
	}
	for key, inner := range value.All() {
		if !tree.Equal(t.Get(path.With(key)), inner) {
			t = put(t, path.With(key), inner)
		}
	}
	return t
}

func (p place) set(key, written string) []string {
	if p.path == nil {
		return p.setInTOML(key, written)
	}
	return p.edit(func(t *yamledit.Text) (all []*yamledit.Text) {
		for _, path := range p.homes(t, key) {
			all = append(all, put(t, path, valueOf(written)))
		}
		header := valueOf("{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration}")
		kubelet, path := t.AddDocument(header)
		if kubelet != nil {
			all = append(all, kubelet.Set(path.With(strings.Split(key, ".")...), valueOf(written)))
		}
		return all
	})
}

// setInTOML replaces a line that has the key, or adds one below the finding's or at the top.
func (p place) setInTOML(key, written string) (texts []string) {
	if valueOf(written).Is(tree.String) && written[0] != '"' {
		written = strconv.Quote(written)
	}
	assignment, lines := key+" = "+written, strings.Split(p.text, "\n")
	for i, line := range lines {
		if strings.HasPrefix(strings.TrimSpace(line), key+" =") {
			texts = append(texts, strings.Join(slices.Replace(slices.Clone(lines), i, i+1, assignment), "\n"))
		}
	}
	return append(texts, strings.Join(slices.Insert(lines, p.finding.Line, assignment), "\n"), assignment+"\n"+p.text)
}

// append adds an item to the list at a key or, with no key, to the finding's own. A flag's list has commas.
func (p place) append(key, written string) []string {
	return p.edit(func(t *yamledit.Text) (all []*yamledit.Text) {
		paths := []yamledit.Path{p.path, p.path.Parent()}
		if key != "" {
			paths = p.homes(t, key)
		}
		for _, path := range paths {
			switch list := t.Get(path); {
			case list.Is(tree.List):
				all = append(all, t.Set(path.With(strconv.Itoa(list.Len())), valueOf(written)))
			case list.IsScalar():
				all = append(all, t.Set(path, tree.NewString(list.Text+","+written, nil)))
			case list == nil:
				all = append(all, t.Set(path, tree.NewList(nil, valueOf(written))))
			}
		}
		return all
	})
}

// entry returns the finding's setting as a whole, which for a flag in a list is the item.
func (p place) entry(t *yamledit.Text) yamledit.Path {
	if holder := p.path.Parent(); len(holder) > 2 && t.Get(holder.Parent()).Is(tree.List) && isFlags(holder.Parent()) {
		return holder
	}
	return p.path
}

// remove takes out a key, a flag or an item of this name or, with no name, the finding's own.
func (p place) remove(name string) []string {
	if p.path == nil {
		lines := strings.Split(p.text, "\n")
		i := p.finding.Line - 1
		if name != "" {
			i = slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(strings.TrimSpace(l), name) })
		}
		if i < 0 {
			return nil
		}
		return []string{strings.Join(slices.Delete(lines, i, i+1), "\n")}
	}
	return p.edit(func(t *yamledit.Text) (all []*yamledit.Text) {
		own := p.entry(t)
		if node := t.Get(own); name == "" || node.Str() == name || node.Get("name").Str() == name {
			all = append(all, t.Remove(own))
			for name == "" && len(own) > 2 { // `it` may be the item that the value stands in
				if own = own.Parent(); t.Get(own.Parent()).Is(tree.List) {
					return append(all, t.Remove(own))
				}
			}
			return all
		}
		for _, path := range p.homes(t, name) {
			all = append(all, t.Remove(path))
		}
		for _, path := range below(t, nil) {
			if t.Get(path).Str() == name {
				all = append(all, t.Remove(path))
			}
		}
		return all
	})
}

// move takes the finding's key below another, with as many of the keys around it as that takes.
func (p place) move(under string) []string {
	return p.edit(func(t *yamledit.Text) (all []*yamledit.Text) {
		for _, home := range p.homes(t, under) {
			for kept := 1; kept <= min(2, len(p.path)-1); kept++ {
				all = append(all, t.Move(p.path, home.With(p.path[len(p.path)-kept:]...), nil))
			}
		}
		return all
	})
}

// replace writes a text in place of the word on the finding's line that is nearest to it, of the finding's span, or
// of a value there.
func (p place) replace(written string) (texts []string) {
	lines := strings.Split(p.text, "\n")
	own, _, _ := strings.Cut(lines[p.finding.Line-1], " # ")
	for _, pattern := range []string{`[\w.-]+`, `[\w-]+`} {
		for _, word := range regexp.MustCompile(pattern).FindAllString(own, -1) {
			if diag.Nearest(word, []string{written}) != "" {
				lines[p.finding.Line-1] = strings.Replace(own, word, written, 1)
				texts = append(texts, strings.Join(lines, "\n"))
			}
		}
	}
	if runes, start := []rune(own), p.finding.Column-1; start+p.finding.Width <= len(runes) {
		quote := ""
		if p.finding.Width > 0 && runes[start] == '"' && written[0] != '"' {
			quote = `"`
		}
		rest := string(runes[start+p.finding.Width:])
		lines[p.finding.Line-1] = string(runes[:start]) + quote + written + quote + rest
		texts = append(texts, strings.Join(lines, "\n"))
	}
	return append(texts, p.edit(func(t *yamledit.Text) (all []*yamledit.Text) {
		entry := p.entry(t)
		for _, path := range slices.Concat([]yamledit.Path{p.path, entry.Parent()}, below(t, entry)) {
			if len(path) > 1 {
				all = append(all, t.Set(path, valueOf(written)))
			}
		}
		return all
	})...)
}
