package load

import (
	"bytes"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// These bound the depth to which the parser recurses, and the keys that it compares with each other.
// containerd's default configuration has 10 KiB and some 250 values.
const (
	maxTOML       = 256 << 10
	maxTOMLValues = 5000
)

// TOML returns the table that a file holds, or nil and the reason. A date is read as text.
func TOML(file string, data []byte) (*tree.Node, diag.List) {
	if len(data) > maxTOML {
		return nil, diag.List{diag.Errorf(ruleLimit, "the TOML file is larger than %d KiB", maxTOML>>10).InFile(file).
			Helpf("check that this is the file you meant")}
	}
	r := &tomlReader{reader: newReader(file, Text(data), Spec), keys: map[*tree.Node]map[string]*tree.Node{}}
	if !r.checkCharacters() {
		return nil, r.found
	}
	table := r.read()
	if r.broken {
		return nil, r.found
	}
	return table, r.found
}

// tomlReader builds a tree from the parser's expressions. The library's decoder gives no places for values, and none
// for a key that is defined twice.
type tomlReader struct {
	*reader
	parser unstable.Parser
	keys   map[*tree.Node]map[string]*tree.Node
	// last is the place of the latest key, for a fault that the library gives no place for.
	last   tree.Span
	values int
}

// count accounts for one value or table.
func (r *tomlReader) count() {
	if r.values++; r.values > maxTOMLValues {
		r.fail(diag.Errorf(ruleLimit, "the TOML file holds more than 5,000 values").
			Helpf("check that this is the file you meant"), r.last)
	}
}

func (r *tomlReader) read() *tree.Node {
	root := tree.NewMap(&tree.Origin{File: r.file, Value: tree.Span{Line: 1, Column: 1}})
	table, headers := root, map[*tree.Node]bool{}
	for r.parser.Reset(r.text); !r.stopped && r.parser.NextExpression(); {
		switch expression := r.parser.Expression(); expression.Kind {
		case unstable.KeyValue:
			r.assign(table, expression, 0)
		case unstable.Table, unstable.ArrayTable:
			table = r.header(root, expression, headers)
		}
	}
	if r.stopped {
		return nil
	}
	// The decoder has the last word on what is valid.
	var decoded map[string]any
	if err := toml.Unmarshal(r.text, &decoded); err != nil {
		r.explainTOML(err)
	}
	return root
}

func (r *tomlReader) explainTOML(err error) {
	span, text := r.last, []byte(nil)
	if located := (*toml.DecodeError)(nil); errors.As(err, &located) {
		row, column := located.Position()
		start := 0
		for range row - 1 {
			start += bytes.IndexByte(r.text[start:], '\n') + 1
		}
		offset := min(start+column-1, len(r.text))
		span, text = r.span(offset, offset+1), r.lineAt(offset).text
	}
	reason := strings.TrimPrefix(err.Error(), "toml: ")
	help := "write tables as `[plugins.\"NAME\"]` and settings as `key = \"value\"`, one to a line"
	switch {
	case bytes.ContainsRune(text, '\\') && bytes.ContainsRune(text, '"'):
		help = "between double quotes a backslash starts an escape: use single quotes, as in `'C:\\opt'`, or double it"
	case bytes.ContainsAny(text, "“”‘’"):
		help = "replace the curly quotes by straight ones"
	case bytes.ContainsRune(text, '\u00a0'):
		help = "replace the no-break space by a plain one"
	}
	r.fail(r.syntaxf("this is not valid TOML: %s", reason).Helpf("%s", help), span)
}

// walk follows a dotted key, and makes the tables on its way. It returns the last of them, and the last key.
func (r *tomlReader) walk(table *tree.Node, keys unstable.Iterator) (*tree.Node, string, *tree.Origin) {
	for depth := 0; keys.Next(); depth++ {
		key := string(keys.Node().Data)
		r.last = r.rangeSpan(keys.Node().Raw)
		origin := &tree.Origin{
			File: r.file, Path: tree.KeyPath(table.Origin.Path, encode.TOMLKey(key)), Key: r.last, Value: r.last,
		}
		if !r.afford(origin.Path, "", depth, r.last) {
			break
		}
		if keys.IsLast() {
			return table, key, origin
		}
		inner := r.keys[table][key]
		if inner == nil {
			inner = r.put(table, key, tree.NewMap(origin))
		}
		if items := inner.List(); len(items) > 0 {
			inner = items[len(items)-1]
		}
		if !inner.Is(tree.Map) {
			r.twice("key", origin, inner)
			break
		}
		table = inner
	}
	return nil, "", nil
}

func (r *tomlReader) put(table *tree.Node, key string, value *tree.Node) *tree.Node {
	if r.keys[table] == nil {
		r.keys[table] = map[string]*tree.Node{}
	}
	r.keys[table][key] = value
	table.Fields = append(table.Fields, tree.F(key, value))
	return value
}

func (r *tomlReader) twice(what string, origin *tree.Origin, first *tree.Node) {
	r.add(diag.Errorf(ruleDuplicate, "the %s `%s` is defined twice, which TOML forbids", what, origin.Path).
		AtOrigin(origin).Relate(first.Origin, "the first definition").
		Helpf("keep one, with all its settings; the other is at line %d", first.Origin.Value.Line))
	r.broken, r.stopped = true, true
}

// header returns the table that a [header] or a [[header]] opens. headers holds those that one has opened before.
func (r *tomlReader) header(root *tree.Node, expression *unstable.Node, headers map[*tree.Node]bool) *tree.Node {
	parent, key, origin := r.walk(root, expression.Key())
	if parent == nil {
		return nil
	}
	r.count()
	table, old := tree.NewMap(origin), r.keys[parent][key]
	switch listed := expression.Kind == unstable.ArrayTable; {
	case listed && old == nil:
		r.put(parent, key, tree.NewList(origin, table))
	case listed && old.Is(tree.List):
		old.Items = append(old.Items, table)
	case old == nil:
		r.put(parent, key, table)
	case !listed && old.Is(tree.Map) && !headers[old]:
		table, old.Origin = old, origin
	default:
		r.twice("table", origin, old)
	}
	headers[table] = true
	return table
}

func (r *tomlReader) assign(table *tree.Node, pair *unstable.Node, depth int) {
	parent, key, origin := r.walk(table, pair.Key())
	switch {
	case parent == nil:
	case r.keys[parent][key] != nil:
		r.twice("key", origin, r.keys[parent][key])
	default:
		r.put(parent, key, r.value(pair.Value(), origin, depth))
	}
}

func (r *tomlReader) value(syntax *unstable.Node, origin *tree.Origin, depth int) *tree.Node {
	text := string(syntax.Data)
	node := tree.NewString(text, origin)
	if r.count(); !r.afford(origin.Path, text, depth, r.last) {
		return node
	}
	switch syntax.Kind {
	case unstable.Array:
		node = tree.NewList(origin)
		for items := syntax.Children(); items.Next() && !r.stopped; {
			at := &tree.Origin{File: r.file, Path: tree.IndexPath(origin.Path, node.Len()), Value: origin.Value}
			node.Items = append(node.Items, r.value(items.Node(), at, depth+1))
		}
		return node
	case unstable.InlineTable:
		node = tree.NewMap(origin)
		for pairs := syntax.Children(); pairs.Next() && !r.stopped; {
			r.assign(node, pairs.Node(), depth+1)
		}
		return node
	case unstable.String:
		origin.Value = r.rangeSpan(syntax.Raw)
		return node
	case unstable.Bool:
		node.Kind = tree.Bool
	case unstable.Integer:
		number, _ := strconv.ParseInt(text, 0, 64) // the decoder reports what does not parse
		node = tree.NewInt(number, origin)
	case unstable.Float:
		if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(number, 0) && !math.IsNaN(number) {
			node = tree.NewFloat(number, origin)
		}
	}
	origin.Value, origin.Plain = r.rangeSpan(r.parser.Range(syntax.Data)), text
	return node
}

func (r *tomlReader) rangeSpan(raw unstable.Range) tree.Span {
	return r.span(int(raw.Offset), int(raw.Offset+raw.Length))
}
