package replay

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

var (
	shortVerbosity = regexp.MustCompile(`^-v(=|\d|$)`)
	secondFlag     = regexp.MustCompile(`\s(--[a-z][\w-]*)`)
	unitKey        = regexp.MustCompile(`^(Restart|Exec|Environment|Limit|Kill|Start|Timeout|Type|User|Working)\w*=`)
	flagStart      = regexp.MustCompile(`^[^\w\s]*[A-Za-z][\w-]*`)
)

// ParseArguments reads a program's command line into a map of lists, as its flag parser would. It reports the words
// that are no flag. open is set if a word is unknown, and so may be any flag.
func ParseArguments(program string, arguments []*tree.Node) (flags *tree.Node, open bool, found diag.List) {
	stray := func(at *tree.Node, what, help string) {
		found.Add(diag.Errorf("argument-stray", "%s; %s would exit at start", what, program).At(at).Helpf("%s", help))
	}
	list := tree.NewList(nil)
	for i := 0; i < len(arguments); i++ {
		argument := arguments[i]
		word := argument.Str()
		if shortVerbosity.MatchString(word) {
			word = strings.TrimSuffix("--v="+strings.TrimPrefix(word[2:], "="), "=")
		} else if program == Etcd && strings.HasPrefix(word, "-") { // Go's own parser takes one dash too
			word = "--" + strings.TrimLeft(word, "-")
		}
		name, text, assigns := strings.Cut(strings.TrimPrefix(word, "--"), "=")
		value := tree.NewString(text, argument.Origin)
		flag, listed := upstream.Flags(program)[strings.ReplaceAll(name, "_", "-")]
		switch bare := flagStart.FindString(word); {
		case !argument.IsScalar() || load.HasHole(name) || strings.HasPrefix(word, "$("):
			open = true
			continue
		case word == "--" || word == "" && program != "kubelet":
			continue
		case !strings.HasPrefix(word, "--") && bare != "" && (word[0] == '-' || word[0] >= 0x80):
			stray(argument, "`"+bare+"` does not start with two plain dashes", "write `--` before the flag's name")
			continue
		case unitKey.MatchString(word):
			stray(argument, "`"+bare+"` is an argument here", "remove the `\\` that ends the line above")
			continue
		case !strings.HasPrefix(word, "--"):
			if last := list.Items[max(list.Len()-1, 0):]; len(last) == 0 || last[0].Get("value").IsSet() {
				stray(argument, strayWord(last), "write each flag as `--name=value`, with no space; "+
					"a comment needs a line of its own, and an empty `${NAME}` is a word too")
			}
			continue
		case strings.ContainsAny(name, " \t"):
			stray(argument, "`"+bare+"` and its value are one argument, with a space between them",
				"join them with `=`")
			continue
		case secondFlag.MatchString(text):
			stray(argument, "`"+secondFlag.FindStringSubmatch(text)[1]+"` is part of the value of `--"+name+"`",
				"give each flag an argument of its own; "+
					"in `ExecStart`, `$NAME` is split at spaces, but `${NAME}` is not")
			value = unknownAt(argument)
		case assigns:
		case flag.Type == "bool" || name == "version" ||
			!listed && (i+1 == len(arguments) || strings.HasPrefix(arguments[i+1].Str(), "-")):
			value.Text = "true"
		case i+1 == len(arguments):
			stray(argument, "`--"+name+"` has no value", "write `--"+name+"=VALUE`")
			continue
		default:
			i++
			value = arguments[i]
		}
		if load.HasHole(value.Text) {
			value = unknownAt(value)
		}
		list.Items = append(list.Items, tree.NewMap(argument.Origin,
			tree.F("name", tree.NewString(name, argument.Origin)), tree.F("value", value)))
	}
	flags = dashed(program, FlagMap(list))
	return flags, open, append(found, overridden(program, flags)...)
}

// overridden reports a flag that takes one value, and is given another in the same file. A later file is the usual way
// to override one.
func overridden(program string, flags *tree.Node) (found diag.List) {
	for name, values := range flags.All() {
		first, last := values.Items[0], Last(flags, name)
		single := slices.Contains([]string{"string", "bool", "int", "int32", "int64", "duration", "ip", "portRange"},
			upstream.Flags(program)[name].Type)
		if single && first.IsScalar() && last.IsScalar() && first.Text != last.Text &&
			first.Origin.File == last.Origin.File {
			found.Add(diag.Warningf("argument-overridden", "`--%s` is given again, and only the last value counts",
				name).
				At(first).Relate(last.Origin, "the value that counts").Helpf("remove one"))
		}
	}
	return found
}

// strayWord names the place of a word that is no flag. It does not quote the word, which may be part of a secret.
func strayWord(before []*tree.Node) string {
	if len(before) == 0 {
		return "this word is no flag"
	}
	return "this word after `--" + before[0].Get("name").Text + "` is neither a flag nor its value"
}
