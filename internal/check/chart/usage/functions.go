package usage

import (
	"regexp"
	"strings"
	"text/template/parse"
	"unicode"
)

// operand is a function's argument. For one that is piped in, node is the command before.
type operand struct {
	node  parse.Node
	place *place
}

// key returns the operand's text if it is a constant, and else anyKey.
func (o operand) key() string {
	if text, ok := o.node.(*parse.StringNode); ok {
		return text.Text
	}
	return anyKey
}

func useWhole(operands []operand) {
	for _, o := range operands {
		o.place.whole = true
	}
}

// plainName turns mustMerge into merge.
func plainName(function string) string {
	if rest, ok := strings.CutPrefix(function, "must"); ok && rest != "" {
		return string(unicode.ToLower(rune(rest[0]))) + rest[1:]
	}
	return function
}

// call follows the functions that pass values on, or look at a part of one. Any other reads all of its arguments.
func (s *scope) call(function string, operands []operand) *place {
	result := &place{}
	if len(operands) == 0 {
		return result
	}
	first, last := operands[0].place, operands[len(operands)-1].place
	switch plainName(function) {
	case "not", "empty", "kindIs", "kindOf", "typeIs", "typeOf", "typeIsLike", "all", "any":
	case "len", "keys":
		for _, o := range operands {
			o.place.field(anyKey)
		}
	case "default", "coalesce", "ternary", "required", "or", "and", "deepCopy", "omit", "pick", "unset",
		"concat", "rest", "initial", "reverse", "compact", "slice":
		s.gather(operands, result)
	case "merge", "mergeOverwrite":
		s.gather(operands, first)
		s.flow(first, result)
	case "list", "tuple":
		s.gather(operands, result.field(anyKey))
	case "append", "prepend", "push":
		s.flow(first, result)
		s.flow(last, result.field(anyKey))
	case "dict":
		for i := 0; i+1 < len(operands); i += 2 {
			s.flow(operands[i+1].place, result.field(operands[i].key()))
		}
	case "set":
		if len(operands) == 3 {
			s.flow(last, first.field(operands[1].key()))
		}
		s.flow(first, result)
	case "first", "last":
		return first.field(anyKey)
	case "index", "get":
		return descend(first, keys(operands[1:]))
	case "hasKey":
		descend(first, keys(operands[1:]))
	case "dig":
		if end := len(operands) - 2; end > 0 {
			s.flow(descend(last, keys(operands[:end])), result)
			s.flow(operands[end].place, result)
		}
	case "include":
		s.include(operands[0], last)
	case "tpl":
		first.whole, s.usesTpl = true, true
		s.flow(last, s.context)
	default:
		useWhole(operands)
	}
	return result
}

func (s *scope) gather(operands []operand, into *place) {
	for _, o := range operands {
		s.flow(o.place, into)
	}
}

func keys(operands []operand) []string {
	texts := make([]string, len(operands))
	for i, o := range operands {
		texts[i] = o.key()
	}
	return texts
}

var formatVerb = regexp.MustCompile(`%[^a-zA-Z]*[a-zA-Z]`)

func (s *scope) include(name operand, argument *place) {
	if name.key() != anyKey {
		s.flow(argument, s.argument(name.key()))
		return
	}
	call := computedCall{argument: argument}
	if pipe, ok := name.node.(*parse.PipeNode); ok && len(pipe.Cmds) == 1 {
		if words := pipe.Cmds[0].Args; words[0].String() == "print" || words[0].String() == "printf" {
			for _, word := range words[1:] {
				if text, ok := word.(*parse.StringNode); ok {
					call.fragments = append(call.fragments, formatVerb.Split(text.Text, -1)...)
				}
			}
		}
	}
	s.computed = append(s.computed, call)
}

// escape counts what a command puts into a map as read in full. A bare `$` or `.` is spared: it is how charts
// hand their context on, and would hide every unread value.
func (s *scope) escape(command *parse.CommandNode) {
	name := plainName(command.Args[0].String())
	if len(command.Args) < 3 || name != "set" && !strings.HasPrefix(name, "merge") {
		return
	}
	for _, node := range command.Args[2:] {
		if text := node.String(); text != "$" && text != "." {
			s.operand(node).whole = true
		}
	}
}
