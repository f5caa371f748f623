package systemd

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
)

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// parseEnvironment reads the value of a unit's Environment=. Values are never quoted: a proxy's may hold a password.
func parseEnvironment(line setting) (variables []setting, found diag.List) {
	words, closed := line.value.words(true)
	if !closed {
		found.Add(ignored(line.value, "a quote of this `Environment` is not closed, so systemd ignores the assignment").
			Helpf("close it; to go on in the next line, end this one with `\\`"))
		words = words[:len(words)-1]
	}
	for _, w := range words {
		resolved, bad := w.resolved()
		key, value, assigns := resolved.cut('=')
		switch {
		case len(found) > maxFindings || load.HasHole(key.String()):
		case w.strayBackslash:
			found.Add(ignored(line.value, "a backslash of this `Environment` starts no escape, "+
				"so systemd ignores the line from that word on").AtOrigin(w.origin("")).Helpf("write `\\\\`"))
			return variables, found
		case bad != nil:
			found.Add(diag.Errorf(ruleIgnored, "systemd takes this `%%` for a specifier that it does not know, "+
				"and ignores the assignment in `Environment`").AtOrigin(bad.origin("")).Helpf("write `%%%%`"))
		case assigns && variableName.MatchString(key.String()):
			variables = append(variables, setting{key, value})
		case strings.HasPrefix(key.String(), "-"):
			found.Add(ignored(w.text, "`Environment` splits at spaces, so systemd ignores `%s`", key).
				Helpf("put the whole assignment in quotes: `Environment=\"NAME=--one --two\"`"))
		case len(w.text) > 0:
			found.Add(ignored(w.text, "systemd ignores this word of `Environment`, which is no `NAME=VALUE`").
				Helpf("put the whole assignment in quotes, and a comment on a line of its own"))
		}
	}
	return variables, found
}

// parseEnvironmentFile reads an EnvironmentFile. It looks like shell, but nothing in it is expanded.
func parseEnvironmentFile(document source.Document) (variables []setting, found diag.List) {
	if found = readable(document); found != nil {
		return nil, found
	}
	marked := bytes.HasPrefix(document.Data, []byte("\uFEFF"))
	for rest := read(document).trimmed(); len(rest) > 0 && len(found) <= maxFindings; rest = rest.trimmed() {
		line, next, _ := rest.cut('\n')
		key, _, assigns := line.cut('=')
		if line[0].r == '#' || line[0].r == ';' || !assigns {
			if rest = next; line[0].r != '#' && line[0].r != ';' && !load.HasHole(line.String()) {
				found.Add(ignored(line, "systemd ignores this line, which is no `NAME=VALUE`").
					Helpf("put the flags in one variable: `KUBELET_EXTRA_ARGS=\"--one --two\"`"))
			}
			continue
		}
		var value text
		value, rest = cutValue(rest[len(key)+1:])
		switch name := key.trimmed().String(); {
		case load.HasHole(name):
		case marked && line[0].line == 1:
			found.Add(ignored(line, "systemd takes the byte order mark for part of the name `%s`, and ignores it",
				name).
				Helpf("save the file as UTF-8 without that mark"))
		case variableName.MatchString(name):
			variables = append(variables, setting{key.trimmed(), value})
		case strings.HasPrefix(name, "export "):
			found.Add(ignored(line, "systemd knows no `export`, and ignores `%s`",
				strings.TrimSpace(name[len("export"):])).
				Helpf("remove `export`"))
		default:
			found.Add(ignored(line, "systemd ignores this line, as `%s` is no variable's name", name).
				Helpf("put the flags in one variable: `KUBELET_EXTRA_ARGS=\"--one --two\"`"))
		}
	}
	return variables, found
}

// cutValue reads a value up to the end of its line. Quotes count only at its start, or right after other quotes.
func cutValue(t text) (value, rest text) {
	var quote rune
	bare, kept := false, 0
	for i := 0; i < len(t); i++ {
		switch c := t[i]; {
		case quote == 0 && c.r == '\n':
			return value[:kept], t[i:]
		case quote != 0 && c.r == quote:
			quote = 0
		case quote == 0 && !bare && (c.r == '"' || c.r == '\''):
			quote = c.r
		case quote == 0 && !bare && isSpace(c.r):
		case c.r == '\\' && quote != '\'' && i+1 < len(t):
			i++
			if quote != 0 && !strings.ContainsRune("\"\\`$\n", t[i].r) {
				value = append(value, c)
			}
			if t[i].r != '\n' {
				value = append(value, t[i])
			}
			bare, kept = quote == 0, len(value)
		default:
			if value, bare = append(value, c), quote == 0; quote != 0 || !isSpace(c.r) {
				kept = len(value)
			}
		}
	}
	return value[:kept], nil
}

// parseForWindows reads kubeadm-flags.env as the start scripts of a Windows kubelet do. A backslash is part of a path
// there, and what PowerShell would expand is unknown.
func parseForWindows(document source.Document) (variables []setting) {
	for rest := read(document); len(rest) > 0 && len(document.Data) <= maxFileSize; {
		var line, value text
		line, rest, _ = rest.cut('\n')
		key, written, assigns := line.cut('=')
		for _, c := range written {
			switch c.r {
			case '"', '\'':
			case '\\':
				value = append(value, c, c)
			case '$', '`':
				value = append(value, placed(load.Hole, c)...)
			default:
				value = append(value, c)
			}
		}
		if assigns {
			variables = append(variables, setting{key.trimmed(), value})
		}
	}
	return variables
}
