package encode

import "strings"

// ShellWords returns the words as the arguments of a POSIX shell command.
func ShellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Shell(word)
	}
	return strings.Join(quoted, " ")
}
