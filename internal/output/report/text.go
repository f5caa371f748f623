package report

import (
	"bufio"
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
)

// Terminal styles, as SGR parameters.
const (
	bold   = "1"
	margin = "1;34"
)

var severityStyles = map[diag.Severity]string{diag.Error: "1;31", diag.Warning: "1;33", diag.Note: "1;36"}

type textWriter struct {
	Options
	out   *bufio.Writer
	files map[string][][]byte
	// withheld holds the lines that have a secret. They are never quoted, since the output may go to a CI log.
	withheld map[fileLine]bool
	// last is the line that was quoted last. In a file of one long line, every finding quotes it.
	last     fileLine
	lastText []rune
}

type fileLine struct {
	file string
	line int
}

func writeText(out *bufio.Writer, found diag.List, options Options) {
	if len(found) == 0 {
		return
	}
	w := textWriter{Options: options, out: out, files: map[string][][]byte{}, withheld: map[fileLine]bool{}}
	for _, d := range found {
		if strings.Contains(d.Rule, "secret") {
			w.withheld[fileLine{d.File, d.Line}] = true
		}
	}
	for _, d := range found {
		w.finding(d)
	}
	fmt.Fprintln(out, w.paint(bold, tally(found)))
}

func tally(found diag.List) string {
	var counts []string
	for _, severity := range []diag.Severity{diag.Error, diag.Warning, diag.Note} {
		if number := found.Count(severity); number > 0 {
			counts = append(counts, count(number, string(severity)))
		}
	}
	return strings.Join(counts, ", ")
}

func (w *textWriter) finding(d diag.Diagnostic) {
	style := severityStyles[d.Severity]
	number := fmt.Sprintf("%2d", d.Line)
	gutter := strings.Repeat(" ", len(number))
	heading := fmt.Sprintf("%s[%s]", d.Severity, d.Rule)
	fmt.Fprintf(w.out, "%s%s\n", w.paint(style, heading), w.paint(bold, ": "+printable(d.Text())))
	if d.File != "" {
		fmt.Fprintf(w.out, "%s%s %s\n", gutter, w.paint(margin, "-->"), printable(location(d)))
	}
	if line, ok := w.line(d); ok {
		e := newExcerpt(line, d.Column, d.Width)
		bar := w.paint(margin, "|")
		fmt.Fprintf(w.out, "%s %s\n", gutter, bar)
		fmt.Fprintln(w.out, strings.TrimRight(w.paint(margin, number+" |")+" "+e.text, " "))
		underline := strings.Repeat(" ", e.indent) + w.paint(style, strings.Repeat("^", e.carets))
		fmt.Fprintf(w.out, "%s %s %s\n", gutter, bar, underline)
	}
	for _, n := range notesOf(d) {
		indent := "\n" + gutter + strings.Repeat(" ", len(" = : ")+len(n.label))
		lines := strings.Split(strings.TrimRight(n.text, "\n"), "\n")
		for i := range lines {
			lines[i] = printable(lines[i])
		}
		label := w.paint(margin, "=") + " " + w.paint(bold, n.label+":")
		fmt.Fprintf(w.out, "%s %s %s\n", gutter, label, strings.Join(lines, indent))
	}
	fmt.Fprintln(w.out)
}

func location(d diag.Diagnostic) string {
	if d.Line < 1 {
		return d.File
	}
	return d.File + ":" + strconv.Itoa(d.Line) + ":" + strconv.Itoa(max(d.Column, 1))
}

func (w *textWriter) line(d diag.Diagnostic) ([]rune, bool) {
	if w.Files == nil || d.File == "" || d.Line < 1 || w.withheld[fileLine{d.File, d.Line}] {
		return nil, false
	}
	lines, read := w.files[d.File]
	if !read {
		if data, err := w.Files.ReadFile(d.File); err == nil && len(data) > 0 {
			lines = bytes.SplitN(load.Text(data), []byte("\n"), quotableLines+1)
		}
		w.files[d.File] = lines
	}
	if d.Line > min(len(lines), quotableLines) {
		return nil, false
	}
	if at := (fileLine{d.File, d.Line}); at != w.last {
		w.last, w.lastText = at, bytes.Runes(lines[d.Line-1])
	}
	return w.lastText, true
}

// quotableLines bounds the memory of a file's line index.
const quotableLines = 2_000_000

func (w *textWriter) paint(style, text string) string {
	if !w.Color {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}
