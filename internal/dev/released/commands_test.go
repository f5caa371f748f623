package released

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	commandList = regexp.MustCompile(`Available Commands:\n((?:  .*\n)+)`)
	// flagLine matches a flag in a help text: its short name, its long name, and the placeholder for its value.
	flagLine = regexp.MustCompile(`(?m)^  (?:(-\w),|   ) (--[\w-]+)( \S+)?  `)
)

// commandsAndFlags lists a command, its flags and all the commands below it, as their help texts give them.
func commandsAndFlags(t *testing.T, command string) []string {
	help, _ := nodecfg(t, command+" --help")
	name := "nodecfg" + command
	found := []string{name}
	for _, match := range flagLine.FindAllStringSubmatch(help, -1) {
		short, long, value := match[1], match[2], ""
		if match[3] != "" {
			value = " VALUE"
		}
		found = append(found, name+" "+long+value)
		if short != "" {
			found = append(found, name+" "+short+" is "+long)
		}
	}
	if list := commandList.FindStringSubmatch(help); list != nil {
		for line := range strings.Lines(list[1]) {
			found = append(found, commandsAndFlags(t, command+" "+strings.Fields(line)[0])...)
		}
	}
	return found
}

func TestCommandsAndFlags(t *testing.T) {
	wantSuperset(t, "commands.txt", commandsAndFlags(t, ""), *recordBinary != "")
	// No help text shows this flag, which editors pass. An unknown flag would fail even with --help.
	nodecfg(t, "lsp --clientProcessId 1 --help")
}

func TestRuleIDs(t *testing.T) {
	table, _ := nodecfg(t, "rules")
	var ids []string
	for line := range strings.Lines(table) {
		ids = append(ids, strings.Fields(line)[0])
	}
	wantSuperset(t, "rules.txt", ids, *recordBinary != "")
}

// freeForm names the JSON fields whose content is not part of a format: a setting's value, or a part of the schema.
var freeForm = []string{"value", "from", "to", "properties", "definitions", "allOf"}

// jsonFields lists the path and the type of everything in a JSON value.
func jsonFields(t *testing.T, path string, value json.RawMessage) []string {
	switch value[0] {
	case '{':
		var fields map[string]json.RawMessage
		must(t, json.Unmarshal(value, &fields))
		found := []string{path + " object"}
		for name, field := range fields {
			if slices.Contains(freeForm, name) {
				found = append(found, path+"."+name)
			} else {
				found = append(found, jsonFields(t, path+"."+name, field)...)
			}
		}
		return found
	case '[':
		var items []json.RawMessage
		must(t, json.Unmarshal(value, &items))
		found := []string{path + " array"}
		for _, item := range items {
			found = append(found, jsonFields(t, path+"[]", item)...)
		}
		return found
	case '"':
		return []string{path + " string"}
	case 't', 'f':
		return []string{path + " boolean"}
	case 'n':
		return []string{path + " null"}
	}
	return []string{path + " number"}
}

func git(t *testing.T, args ...string) {
	t.Helper()
	command := exec.Command("git", args...)
	command.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
	if said, err := command.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v: %s", args, err, said)
	}
}

// TestFormats runs each command in each of its formats, on input that fills the optional JSON fields too.
func TestFormats(t *testing.T) {
	enterCluster(t)
	git(t, "init")
	git(t, "add", "nodecfg.yaml", "audit.yaml")
	git(t, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message", "Add the spec")

	var today []string
	run := func(command string, formats ...string) {
		for _, format := range formats {
			line := strings.TrimSpace(command + " " + format)
			output, status := nodecfg(t, line)
			today = append(today, fmt.Sprintf("%s: exit status %d", line, status))
			if output = strings.TrimSpace(output); json.Valid([]byte(output)) {
				today = append(today, jsonFields(t, line+": $", json.RawMessage(output))...)
			}
		}
	}
	run("schema", "")
	run("explain nodes/w1 --format", "text", "json")
	run("explain pools/win --format", "json")

	editSpec(t, "maxPods: 60", "maxPods: 70")
	editSpec(t, "replicas: 1", "replicas: 2")
	run("diff --format", "text", "markdown", "json")

	editSpec(t, "maxPods: 70", "cpuManagerPolicy: static")
	run("check nodecfg.yaml --format", "text", "json", "sarif", "github")
	run("build --format", "text", "json", "sarif", "github")
	wantSuperset(t, "formats.txt", today, *recordBinary != "")
}
