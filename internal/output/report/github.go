package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
)

var (
	commands = map[diag.Severity]string{diag.Error: "error", diag.Warning: "warning", diag.Note: "notice"}

	// A workflow command ends at a line break, and one of its properties at a comma or a colon, so these are escaped.
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

func writeGitHub(out *bufio.Writer, found diag.List, options Options) {
	for _, d := range found {
		fmt.Fprintf(out, "::%s ", commands[d.Severity])
		message := FullMessage(d)
		if d.File != "" {
			d.File, _ = options.repositoryPath(d.File)
			fmt.Fprintf(out, "file=%s,", escapeProperty.Replace(d.File))
			if column := max(d.Column, 1); d.Line > 0 {
				fmt.Fprintf(out, "line=%d,col=%d,endColumn=%d,", d.Line, column, column+max(d.Width, 1)-1)
			}
			// A job's log shows only the message, so the message repeats the place.
			message = location(d) + ": " + message
		}
		fmt.Fprintf(out, "title=%s::%s\n", escapeProperty.Replace(d.Rule), escapeData.Replace(message))
	}
}
