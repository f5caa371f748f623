package containerd

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"

	oldtoml "github.com/pelletier/go-toml"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

var (
	bareReturn = regexp.MustCompile(`\r[^\n]`)
	oldPlace   = regexp.MustCompile(`(?s)^\((\d+), (\d+)\): (.*)`)
)

// readsTOML11 is the first minor whose own builds have a parser for TOML 1.1.
const readsTOML11 = 204

// checkSaved reports a file that nodecfg can read, but the release cannot.
func (r Release) checkSaved(f file, os kube.OS) diag.List {
	refuse := func(message, help string) diag.List {
		return diag.List{diag.Errorf("file-encoding", "%s", message).InFile(f.Name).Helpf("%s", help)}
	}
	switch {
	case bytes.IndexByte(f.Data, 0) >= 0:
		return refuse("containerd cannot read a file in UTF-16",
			"save it as UTF-8; in Windows PowerShell, write it with `Out-File -Encoding ascii`")
	case r.Minor >= version3 && bytes.HasPrefix(f.Data, []byte("\uFEFF")):
		return refuse("containerd 2 cannot read a file that starts with a byte order mark",
			"save it as UTF-8 without one")
	case r.Minor >= version3 && bareReturn.Match(f.Data):
		return refuse("containerd 2 cannot read lines that end in a bare carriage return", "save it with LF line ends")
	case r.Minor >= readsTOML11:
		return nil
	case r.Minor >= version3:
		what, at := load.NewerTOML(f.Name, f.Data)
		if what == "" {
			return nil
		}
		finding := diag.Errorf("syntax", "%s is TOML 1.1, which containerd's own builds read only from 2.4", what).
			AtOrigin(at).Helpf("write it as in TOML 1.0: an inline table on one line, and a path in single quotes")
		if os != kube.Windows { // Debian builds 2.1 with a later parser
			finding.Severity = diag.Warning
		}
		return diag.List{finding}
	}
	problem, at := ParseAsOld(string(load.Text(f.Data)))
	if problem == "" {
		return nil
	}
	return diag.List{diag.Errorf("syntax", "containerd 1 cannot read this TOML: %s", problem).
		AtOrigin(&tree.Origin{File: f.Name, Value: at}).
		Helpf("write tables as `[NAME]` and settings as `key = value`, one to a line")}
}

// ParseAsOld returns the complaint of the TOML parser that containerd 1 and kind use, or "", and its place.
func ParseAsOld(text string) (problem string, at tree.Span) {
	at = tree.Span{Line: 1, Column: 1}
	err := func() (err error) {
		defer func() {
			if recover() != nil { // it panics on some broken input
				err = errors.New("it cannot be parsed")
			}
		}()
		_, err = oldtoml.Load(text)
		return err
	}()
	if err == nil {
		return "", at
	}
	match := oldPlace.FindStringSubmatch(err.Error())
	if match == nil {
		return err.Error(), at
	}
	line, _ := strconv.ParseInt(match[1], 10, 32)
	column, _ := strconv.ParseInt(match[2], 10, 32)
	return match[3], tree.Span{Line: int32(line), Column: int32(column)}
}
