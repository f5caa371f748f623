package diag

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestWord bounds the cost of a comparison; no real name comes near it.
const longestWord = 253

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

// Nearest returns the candidate that word most likely misspells, or "". Case and separators count for nothing.
func Nearest(word string, candidates []string) string {
	if word == "" || len(word) > longestWord {
		return ""
	}
	fold := func(text string) string { return separators.Replace(strings.ToLower(text)) }
	folded := fold(word)
	nearest, least := "", min(max(len(folded)/4, 1), 4)+1
	least = min(least, len(folded)) // something of the word must remain
	for _, candidate := range candidates {
		if candidate == word {
			continue
		}
		distance := levenshtein.ComputeDistance(folded, fold(candidate))
		if distance == 2 && sameLetters(folded, fold(candidate)) {
			distance = 1 // two letters swapped are one slip
		}
		if distance < least || distance == least && nearest != "" && candidate < nearest {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

func sameLetters(a, b string) bool {
	x, y := []byte(a), []byte(b)
	slices.Sort(x)
	slices.Sort(y)
	return string(x) == string(y)
}
