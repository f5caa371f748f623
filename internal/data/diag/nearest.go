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
	folded := fold(word)
	nearest, least := "", min(max(len(folded)/4, 1), 4)+1
	least = min(least, len(folded)) // something of the word must remain
	for _, candidate := range candidates {
		if candidate == word {
			continue
		}
		distance := slips(folded, fold(candidate))
		if distance < least || distance == least && nearest != "" && candidate < nearest {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

// Meant returns the candidate that word misspells beyond doubt, or "". It is stricter than [Nearest], because two
// letters side by side, or one digit, make another word: tls-max-version is no slip for tls-min-version.
func Meant(word string, candidates []string) string {
	nearest := Nearest(word, candidates)
	if nearest == "" {
		return ""
	}
	written, meant := fold(word), fold(nearest)
	distance := slips(written, meant)
	hasRival := slices.ContainsFunc(candidates, func(other string) bool {
		return other != nearest && slips(written, fold(other)) <= distance
	})
	a, b := differing(written, meant)
	const short, long, apart = 4, 12, 4
	isSlip := distance == 0 || distance == 1 && len(meant) >= short ||
		distance == 2 && len(meant) >= long && max(len(a), len(b)) >= apart
	if hasRival || !isSlip || strings.ContainsAny(a+b, "0123456789") {
		return ""
	}
	return nearest
}

func fold(text string) string { return separators.Replace(strings.ToLower(text)) }

// slips counts the letters that were added, dropped or changed. Two letters swapped are one slip.
func slips(a, b string) int {
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && sameLetters(a, b) {
		return 1
	}
	return distance
}

// differing returns two words without their common start and end.
func differing(a, b string) (string, string) {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

func sameLetters(a, b string) bool {
	x, y := []byte(a), []byte(b)
	slices.Sort(x)
	slices.Sort(y)
	return string(x) == string(y)
}
