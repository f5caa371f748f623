package yamledit

import (
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// entry is where a map's key and value, or a list's item, stand in the text.
type entry struct {
	// start is at the key, or at the dash of an item. value is past the colon or the dash.
	start, keyEnd, value int
	// end is past the value. In a block it is the end of the last line, whose comment belongs to the entry.
	end int
	// inFlow is set between brackets.
	inFlow bool
}

// entry fails for a document, and for a value that comes through an alias or `<<`.
func (t *Text) entry(path Path) (e entry, ok bool) {
	node := t.Get(path)
	if len(path) < 2 || node == nil {
		return e, false
	}
	parent := t.Get(path.Parent())
	opening := t.content(parent)
	e.inFlow = t.isFlow(parent)
	if parent.Kind == tree.Map {
		e.start, e.keyEnd = t.offset(node.Origin.Key)
		rest, hasColon := strings.CutPrefix(strings.TrimLeft(t.source[e.keyEnd:], " \t"), ":")
		e.value, ok = len(t.source)-len(rest), hasColon
	} else {
		e.value, _ = t.offset(node.Origin.Value)
		e.start, ok = e.value, true
		if !e.inFlow {
			before, hasDash := strings.CutSuffix(strings.TrimRight(t.source[:e.value], " \t\n"), "-")
			e.start, e.value, ok = len(before), len(before)+1, hasDash
		}
		e.keyEnd = e.start
	}
	if !ok || e.start < opening || !t.isWrittenHere(path.Parent()) {
		return e, false
	}
	if e.inFlow {
		e.end = t.flowEnd(e.value, ",]}")
	} else {
		e.end = t.blockEnd(e, parent.Kind == tree.Map)
	}
	return e, true
}

// isWrittenHere tells a value from an alias, whose places are those of its anchor.
func (t *Text) isWrittenHere(path Path) bool {
	origin := t.Get(path).Origin
	return origin.Value.Line > origin.Key.Line ||
		origin.Value.Line == origin.Key.Line && origin.Value.Column > origin.Key.Column
}

// content returns where a value starts, past its anchor and tag.
func (t *Text) content(node *tree.Node) int {
	start, _ := t.offset(node.Origin.Value)
	return t.skipProperties(start)
}

// skipProperties passes over white space, comments, anchors and tags.
func (t *Text) skipProperties(i int) int {
	for i < len(t.source)-1 {
		switch t.source[i] {
		case ' ', '\t', '\n':
			i++
		case '#':
			i = t.lineEnd(i)
		case '&', '!':
			i += strings.IndexAny(t.source[i:], " \t\n")
		default:
			return i
		}
	}
	return i
}

func (t *Text) isFlow(node *tree.Node) bool {
	first := t.source[t.content(node)]
	return node.Kind == tree.Map && first == '{' || node.Kind == tree.List && first == '['
}

// blockEnd takes the lines that are indented below an entry. A key's list may also stand at the key's own depth.
func (t *Text) blockEnd(e entry, isKey bool) int {
	end, column := t.lineEnd(e.start), t.column(e.start)
	if first := t.skipProperties(e.value); first < end && strings.IndexByte(`{["'`, t.source[first]) >= 0 {
		return t.lineEnd(t.flowEnd(first, "\n"))
	}
	for next := end + 1; next < len(t.source); next = t.lineEnd(next) + 1 {
		line := t.source[next : t.lineEnd(next)+1]
		code := strings.TrimLeft(line, " ")
		indent := len(line) - len(code)
		isItem := strings.HasPrefix(code, "- ") || code == "-\n"
		switch {
		case strings.TrimSpace(code) == "":
		case indent > column, indent == column && isKey && isItem:
			end = t.lineEnd(next)
		case code[0] != '#':
			return end
		}
	}
	return end
}

// flowEnd returns the end of what stands between i and the first of the stops that is outside brackets and quotes.
func (t *Text) flowEnd(i int, stops string) (end int) {
	end = i
	for depth := 0; i < len(t.source)-1; i++ {
		switch c := t.source[i]; {
		case depth <= 0 && strings.IndexByte(stops, c) >= 0:
			return end
		case t.isComment(i):
			i = t.lineEnd(i) - 1
			continue
		case c == ' ' || c == '\t' || c == '\n':
			continue
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		default:
			i = t.skipQuoted(i)
		}
		end = i + 1
	}
	return end
}

func (t *Text) isComment(i int) bool {
	return t.source[i] == '#' && (i == 0 || strings.IndexByte(" \t\n", t.source[i-1]) >= 0)
}

// skipQuoted returns the closing quote of a string that opens at i. Otherwise it returns i.
func (t *Text) skipQuoted(i int) int {
	quote := t.source[i]
	if quote != '"' && quote != '\'' || i > 0 && strings.IndexByte(" \t\n[{,:", t.source[i-1]) < 0 {
		return i
	}
	for j := i + 1; j < len(t.source)-1; j++ {
		switch {
		case quote == '"' && t.source[j] == '\\', quote == '\'' && strings.HasPrefix(t.source[j:], "''"):
			j++
		case t.source[j] == quote:
			return j
		}
	}
	return i
}

// comments returns the comments between two offsets.
func (t *Text) comments(start, end int) (found []string) {
	for i := start; i < end; i++ {
		if t.isComment(i) {
			found = append(found, t.source[i:t.lineEnd(i)])
			i = t.lineEnd(i)
		} else {
			i = t.skipQuoted(i)
		}
	}
	return found
}

// startsLine reports whether only indentation stands before an offset.
func (t *Text) startsLine(offset int) bool {
	return strings.TrimSpace(t.source[t.lineStart(offset):offset]) == ""
}

// head returns the start of the comment lines right above an entry of a block, or else of the entry's own line.
// Comments that open the text are about the file.
func (t *Text) head(e entry) int {
	start, mark := t.lineStart(e.start), strings.Repeat(" ", t.column(e.start))+"#"
	for start > 0 && t.startsLine(e.start) && strings.HasPrefix(t.source[t.lineStart(start-1):], mark) {
		start = t.lineStart(start - 1)
	}
	if start == 0 {
		return t.lineStart(e.start)
	}
	return start
}

// step returns by how much the text indents a map below its key.
func (t *Text) step() int {
	const usual = 2
	nested := t.root.Find(func(n *tree.Node) bool {
		return n.Kind == tree.Map && n.Origin.Key.Line > 0 && n.Len() > 0 && !t.isFlow(n) &&
			n.Fields[0].Value.Origin.Key.Column > n.Origin.Key.Column
	})
	if nested == nil {
		return usual
	}
	return int(nested.Fields[0].Value.Origin.Key.Column - nested.Origin.Key.Column)
}

// shift moves every line but the first to the right, or with a negative distance to the left.
func shift(text string, distance int) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if code := strings.TrimLeft(line, " "); i > 0 && line != "" {
			lines[i] = spaces(len(line)-len(code)+distance) + code
		}
	}
	return strings.Join(lines, "\n")
}

func spaces(count int) string { return strings.Repeat(" ", max(count, 0)) }
