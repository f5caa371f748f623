package encode

import "strings"

// Shell returns the word as one argument of a POSIX shell command, quoted only if it needs to be.
func Shell(word string) string {
	special := func(r rune) bool {
		letterOrDigit := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
		return !letterOrDigit && !strings.ContainsRune("_@%+=:,./-", r)
	}
	// zsh expands a leading = to a command's path.
	if word != "" && word[0] != '=' && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// PowerShell ends a single-quoted string at a typographic quote too.
var powerShellQuotes = strings.NewReplacer("'", "''",
	"‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")

// PowerShell returns the text as a single-quoted literal, in which nothing is expanded.
func PowerShell(text string) string { return "'" + powerShellQuotes.Replace(text) + "'" }

var markdownCell = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ", "|", `\|`)

// MarkdownCode returns the text as an inline code span that is safe in a table cell. Line breaks become spaces.
// A | is escaped, as a cell needs even inside code; outside a table that backslash shows.
func MarkdownCode(text string) string {
	text = markdownCell.Replace(text)
	if text == "" {
		return "` `"
	}
	longest, run := 0, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	// A reader strips one space from each end, unless there is nothing else.
	if strings.Trim(text, "` ") != text && strings.Trim(text, " ") != "" {
		text = " " + text + " "
	}
	fence := strings.Repeat("`", longest+1)
	return fence + text + fence
}
