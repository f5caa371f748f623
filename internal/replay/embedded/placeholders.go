package embedded

import (
	"bytes"
	"regexp"
	"slices"
)

const (
	// braced is ${NAME}, with whatever envsubst, clusterctl or Terraform allow inside.
	braced = `\$\{(?:[^{}\n]|\{[^{}\n]*\})+\}`
	// ruby is what a Vagrantfile or a Chef recipe fills in.
	ruby = `#\{[^{}\n]+\}`
	// words are the forms that sed, autoconf or a person replace, a Go template with other delimiters, and Ruby's.
	words = `@@?[A-Za-z_]\w+@@?|__[A-Za-z]\w*__|_[A-Z]\w*[A-Za-z0-9]_\b|%%?[A-Z][A-Z0-9_]{2,}%%?|<[A-Za-z][\w .-]*>|` +
		`\[\[+ *\.[^\]\n]+\]\]+|` + ruby
	wordStarts = "@_%<[#"
)

var (
	bracedPattern = newScanner("$", `\$?`+braced)
	rubyPattern   = newScanner("#", ruby)
	wordsPattern  = newScanner(wordStarts, words)
	placeholder   = newScanner("$"+wordStarts,
		`\$?`+braced+`|\$\$?\((?:[^()\n]|\([^()\n]*\))+\)|\$\$?[A-Za-z_]\w*|`+words)
	// expandsItself matches systemd's files, in which $NAME is their own syntax.
	expandsItself = regexp.MustCompile(`\A(\s*([#;].*)?\n)*\s*(\[(Unit|Service|Install)\]|[A-Z_]+=)`)
	// noPlaceholder matches what people expect a program to expand, and PowerShell's variables. Rules judge those.
	noPlaceholder = regexp.MustCompile(`^\$(\{?(HOME|PWD|pwd)\}?|\(pwd\)|env|\(hostname\))$`)
)

// withHoles puts a hole for each placeholder that is no template tag. It reports whether there is any.
func withHoles(p part) (text, bool) {
	pattern := placeholder
	if expandsItself.Match(p.head()) {
		pattern = wordsPattern
	}
	isPlaceholder := func(match []int) bool {
		return !inComment(p.data, match[0]) && !noPlaceholder.Match(p.data[match[0]:match[1]])
	}
	if !slices.ContainsFunc(pattern.FindAllIndex(p.data, -1), isPlaceholder) && (p.asSaved || !p.guessed) {
		return p.text, false
	}
	return p.replace(pattern, byHole), true
}

func byHole(out *text, match text) { out.hole(match.at(0)) }

// withoutBraced does what Terraform does to a script or to YAML before its own program reads it.
func withoutBraced(t text) text {
	return t.replace(bracedPattern, func(out *text, match text) {
		if match.data[1] == '$' {
			out.append(match.cut(1, len(match.data)))
		} else {
			out.hole(match.at(0))
		}
	})
}

// inComment reports whether a `#` comment has begun on the line before an offset.
func inComment(data []byte, offset int) bool {
	const longestLine = 500
	line := data[max(offset-longestLine, 0):offset]
	line = line[bytes.LastIndexByte(line, '\n')+1:]
	return bytes.HasPrefix(line, []byte("#")) || bytes.Contains(line, []byte(" #"))
}
