// Package follow does what a finding's help says, as a reader would who knows nothing else. It is for tests: it is
// the one place that parses a message, and it knows only the few ways in which helps are worded.
package follow

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
)

// Advice is one of the alternatives that a help gives.
type Advice struct {
	Words string
	steps []step
}

// step changes a text. It returns every way of doing so that the words allow, the likeliest first.
type step func(at place) []string

// Followed returns the texts that following the advice may give.
func (a Advice) Followed(d diag.Diagnostic, text string) []string { return a.from(placeOf(d, text)) }

func (a Advice) from(start place) []string {
	places := []place{start}
	for _, step := range a.steps {
		var next []place
		for _, at := range places {
			for _, changed := range step(at) {
				if !slices.ContainsFunc(next, func(p place) bool { return p.text == changed }) {
					next = append(next, at.in(changed))
				}
			}
		}
		places = next
	}
	var texts []string
	for _, at := range places {
		texts = append(texts, at.text)
	}
	return texts
}

var (
	code         = regexp.MustCompile("`[^`]*`")
	alternatives = regexp.MustCompile(`, or |; (or |otherwise )?`)
	steps        = regexp.MustCompile(`,? and ((?:remove|set|add) )`)
	// aside is what may stand around an instruction without changing it.
	aside = regexp.MustCompile(`^((for|from|to|if|before) [^,]*, |also )|, (unless|which|so that|if|with which) .*`)
	// blank marks what the reader has to fill in.
	blank = regexp.MustCompile(
		`…|\b(NAME|HOST|FLAG|VALUE|RESOURCE|POOL|TARGET|FILE|CERT)\b|\bkey ?[:=]|^name:value|GateA`)
	line = regexp.MustCompile(`^(- )?[\w./-]+(: | = )\S`)
)

// Read returns the alternatives of a help that name what to write or to remove.
func Read(help string) (all []Advice) {
	codes := code.FindAllString(help, -1)
	for _, words := range alternatives.Split(code.ReplaceAllString(help, "§"), -1) {
		advice, understood := Advice{}, true
		var parts []string
		for part := range strings.SplitSeq(steps.ReplaceAllString(words, "\n$1"), "\n") {
			own := codes[:strings.Count(part, "§")]
			codes = codes[len(own):]
			step := readStep(part, own)
			advice.steps, understood = append(advice.steps, step), understood && step != nil
			for _, code := range own {
				part = strings.Replace(part, "§", code, 1)
			}
			parts = append(parts, part)
		}
		if advice.Words = strings.Join(parts, ", and "); understood {
			all = append(all, advice)
		}
	}
	return all
}

// Lines returns the whole lines, such as `failSwapOn: false`, that some words name.
func Lines(words string) (lines []string) {
	for _, quoted := range code.FindAllString(words, -1) {
		if text := strings.Trim(quoted, "`"); line.MatchString(text) && !blank.MatchString(text) {
			lines = append(lines, text)
		}
	}
	return lines
}

// readStep reads one instruction, in which § stands for each of the codes. It returns nil for any other words.
func readStep(words string, quoted []string) step {
	skipped := 0
	if before := aside.FindStringIndex(words); before != nil && before[0] == 0 {
		skipped = strings.Count(words[:before[1]], "§")
	}
	words = aside.ReplaceAllString(words, "")
	var codes []string
	for _, text := range quoted[skipped:][:strings.Count(words, "§")] {
		codes = append(codes, strings.Trim(text, "`"))
	}
	if slices.ContainsFunc(codes, blank.MatchString) {
		return nil
	}
	for _, form := range forms {
		if match := form.words.FindStringIndex(words); match != nil {
			if step := form.read(codes[:strings.Count(words[:match[1]], "§")]); step != nil {
				return step
			}
		}
	}
	return nil
}
