package encode_test

import (
	"encoding/base64"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/encode"
)

func TestQuoting(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{encode.Shell("--config=/etc/a_b.yaml"), "--config=/etc/a_b.yaml"},
		{encode.Shell(""), "''"}, {encode.Shell("it's $x"), `'it'\''s $x'`}, {encode.Shell("~"), "'~'"},
		{encode.Shell("=ls"), "'=ls'"},
		{encode.PowerShell(""), "''"}, {encode.PowerShell("it's `$x"), "'it''s `$x'"},
		{encode.PowerShell("‘’‚‛“"), "'‘‘’’‚‚‛‛“'"},
		{encode.MarkdownCode("a*b"), "`a*b`"}, {encode.MarkdownCode("a``b"), "```a``b```"},
		{encode.MarkdownCode("`a"), "`` `a ``"},
		{encode.MarkdownCode(" a "), "`  a  `"}, {encode.MarkdownCode("a|b\r\nc"), "`a\\|b c`"},
		{encode.MarkdownCode(""), "` `"},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}

// survives has a real interpreter print each quoted text, and compares the result with the texts.
func survives(t *testing.T, command []string, statement, printed func(text string) string) {
	t.Helper()
	if _, err := exec.LookPath(command[0]); err != nil {
		t.Skip(command[0], "is not installed")
	}
	var script, want strings.Builder
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		text := randomText(random)
		script.WriteString(statement(text) + "\n")
		want.WriteString(printed(text))
	}
	file := filepath.Join(t.TempDir(), "script.ps1")
	if err := os.WriteFile(file, []byte(script.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := exec.Command(command[0], append(command[1:], file)...).Output()
	if err != nil || string(got) != want.String() {
		t.Errorf("%v: got %q, want %q", err, got, want.String())
	}
}

func TestAnyStringSurvivesTheShell(t *testing.T) {
	survives(t, []string{"sh"},
		func(text string) string { return "printf '[%s]' " + encode.Shell(text) },
		func(text string) string { return "[" + text + "]" })
}

func TestAnyStringSurvivesPowerShell(t *testing.T) {
	t.Setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
	t.Setenv("POWERSHELL_UPDATECHECK", "Off")
	survives(t, []string{"pwsh", "-NoProfile", "-File"},
		func(text string) string {
			return "[Console]::Write([Convert]::ToBase64String([Text.Encoding]::UTF8.GetBytes(" +
				encode.PowerShell(text) + ")) + ',')"
		},
		func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) + "," })
}
