package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
)

// maxSkippedLines keeps a repository's documentation from burying the findings.
const maxSkippedLines = 20

// printCoverage says what a run has skipped, and how much it has checked.
func printCoverage(out io.Writer, coverage diag.Coverage, passed bool) {
	for i, entry := range coverage.Skipped {
		if i == maxSkippedLines {
			fmt.Fprintf(out, "skipped %d more, which --format json lists\n", len(coverage.Skipped)-i)
			break
		}
		fmt.Fprintf(out, "skipped %s:%d: %s\n", printableName(entry.File), entry.Line, entry.Reason)
	}
	files := map[string]bool{}
	for _, entry := range coverage.Checked {
		files[entry.File] = true
	}
	if len(files)+len(coverage.Skipped) == 0 {
		if passed {
			fmt.Fprintln(out, "found no spec, and no node configuration")
		}
		return
	}
	summary := "checked " + counted(len(files), "file")
	if len(coverage.Checked) != len(files) {
		summary = "checked " + counted(len(coverage.Checked), "document") + " in " + counted(len(files), "file")
	}
	if len(coverage.Skipped) > 0 {
		summary += fmt.Sprintf(", skipped %d", len(coverage.Skipped))
	}
	if passed && len(files) > 0 {
		summary += ": no errors"
	}
	fmt.Fprintln(out, summary)
}

func counted(number int, noun string) string {
	if number == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", number, noun)
}

// printableName quotes a file name that holds characters which a terminal would act on.
func printableName(name string) string {
	if quoted := fmt.Sprintf("%q", name); len(quoted) != len(name)+len(`""`)+strings.Count(name, `\`) {
		return quoted
	}
	return name
}
