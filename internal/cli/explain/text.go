package explain

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/nodecfg/nodecfg/internal/editor/inforce"
)

// widestColumn keeps one long value from pushing every origin off the screen.
const widestColumn = 60

// WriteText prints the explanation for people.
func (m *Machine) WriteText(w io.Writer) error {
	var rows [][2]string
	add := func(settings []inforce.Setting) {
		for _, setting := range settings {
			rows = append(rows, [2]string{setting.Field + ": " + setting.Text(), setting.Origin})
			for _, old := range setting.Overrides {
				rows = append(rows, [2]string{"  overrides " + old.Text(), old.Origin})
			}
		}
	}
	add(m.Settings)
	if len(m.LeftOut) > 0 {
		if len(rows) > 0 {
			rows = append(rows, [2]string{})
		}
		rows = append(rows, [2]string{"Left out, because " + m.OS + " lacks it:"})
		add(m.LeftOut)
	}
	width := 0
	for _, row := range rows {
		if length := utf8.RuneCountInString(row[0]); length <= widestColumn {
			width = max(width, length)
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s in %s: pool %s, %s, Kubernetes %s\n\n", m.Machine, m.Cluster, m.Pool, m.OS, m.Kubernetes)
	for _, row := range rows {
		text.WriteString(strings.TrimRight(fmt.Sprintf("%-*s  %s", width, row[0], row[1]), " ") + "\n")
	}
	_, err := io.WriteString(w, text.String())
	return err
}
