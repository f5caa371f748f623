package systemd

import (
	"bytes"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
)

// Marks are words of which each file that [Recognise] gives to a program has one.
var Marks = []string{"KUBELET_", "/kubelet", "/kube-apiserver", "/kube-controller-manager", "/kube-scheduler"}

// Format is the format of a service's file.
type Format string

// The formats, as `checked` names them.
const (
	Unit            Format = "SystemdUnit"
	DropIn          Format = "SystemdDropIn"
	EnvironmentFile Format = "EnvironmentFile"
)

// Kubelet is the program of the kubelet's service.
const Kubelet = "kubelet"

var (
	unitStart   = regexp.MustCompile(`^(\[(?i:unit|service|install)\]|(Environment(File)?|ExecStart)=)`)
	started     = regexp.MustCompile(`(?m)^\s*ExecStart\s*=[\s\\]*[-@+!:]*"?(?:\S*/)?([^\s"\\]+)`)
	ofKubelet   = regexp.MustCompile(`\bKUBELET_\w*(ARG|OPT)`)
	assignment  = regexp.MustCompile(`^(export\s+)?(\w+)\s*=`)
	unitFolder  = regexp.MustCompile(`([\w-]+)\.service(\.d/[^/]*)?$`)
	ownSections = regexp.MustCompile(`(?m)^\s*(\[Install\]|Description=)`)
)

// firstLine returns the first line that is no comment.
func firstLine(data []byte) []byte {
	for line := range bytes.Lines(data) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' && line[0] != ';' {
			return line
		}
	}
	return nil
}

// Recognise tells a service's file by its content, and names the service's program. The format is empty for any other
// text, and the program is empty for a unit that does not say whose it is.
func Recognise(document source.Document) (format Format, program string) {
	data, place := load.Text(document.Data), filepath.ToSlash(document.Path)
	first, base := firstLine(data), path.Base(place)
	if bytes.HasPrefix(data, []byte("#!")) || slices.Contains([]string{".sh", ".bash", ".ps1", ".mk"}, path.Ext(base)) {
		return "", ""
	}
	inFolder := unitFolder.FindStringSubmatch(place)
	if !unitStart.Match(first) && (inFolder == nil || inFolder[2] == "" || !assignment.Match(first)) {
		named := strings.Contains(base, Kubelet) || strings.Contains(base, "kubeadm-flags")
		variable := assignment.FindSubmatch(first)
		// Under any other name, only a file with one of kubeadm's variables and nothing else is taken.
		alone := variable != nil && variable[1] == nil && slices.Contains(kubeadmVariables(), string(variable[2])) &&
			bytes.HasSuffix(bytes.TrimSpace(data), first)
		bareFlags := base == Kubelet && bytes.HasPrefix(first, []byte("--"))
		forKubelet := named && ofKubelet.Match(data) || base == Kubelet && holdsFlag.Match(data)
		if variable != nil && forKubelet || alone || bareFlags {
			return EnvironmentFile, Kubelet
		}
		return "", ""
	}
	format = DropIn
	if path.Ext(base) == ".service" || path.Ext(base) != ".conf" && ownSections.Match(data) {
		format = Unit
	}
	switch command := started.FindSubmatch(data); {
	case inFolder != nil && (inFolder[1] == Kubelet || command == nil):
		return format, inFolder[1]
	case command != nil && !load.HasHole(string(command[1])):
		return format, string(command[1])
	case ofKubelet.Match(data):
		return format, Kubelet
	}
	return format, ""
}

func kubeadmVariables() []string { return tables().Get("kubeadmVariables").Strings() }
