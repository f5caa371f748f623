package importer

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
)

var (
	sysctlLine   = regexp.MustCompile(`^-?((?:abi|debug|dev|fs|kernel|net|sunrpc|user|vm)[./][^\s=]+)\s*=\s*(.*)$`)
	moduleLine   = regexp.MustCompile(`^[-\w]+$`)
	releaseLine  = regexp.MustCompile(`^(ID|VERSION_ID)=["']?([\w.-]+)["']?$`)
	proxySetting = regexp.MustCompile(`(?i)[="' ](https?|no)_proxy=([^"'\s]*)`)
)

// IsHostFile reports whether a document is one of a machine's own files that [Import] reads: containerd's, a static
// pod, os-release, a list of modules or sysctls, or a unit's proxy settings.
func IsHostFile(document source.Document) bool {
	return containerd.Recognise(document) != "" || hostReader(document) != nil
}

// hostReader returns the method that imports a document, or nil.
func hostReader(document source.Document) func(*importer, source.Document) {
	lines := settingLines(document).Strings()
	all := func(pattern *regexp.Regexp) bool {
		return len(lines) > 0 &&
			!slices.ContainsFunc(lines, func(line string) bool { return !pattern.MatchString(line) })
	}
	switch {
	case all(sysctlLine):
		return (*importer).sysctls
	case all(moduleLine) && strings.Contains(document.Path, "modules"):
		return (*importer).modules
	case slices.ContainsFunc(lines, releaseLine.MatchString) && strings.Contains(document.Path, "os-release"):
		return (*importer).distribution
	case slices.Contains(lines, "[Service]") && slices.ContainsFunc(lines, proxySetting.MatchString):
		return (*importer).httpProxy
	case podIn(document) != nil:
		return (*importer).staticPod
	}
	return nil
}

// settingLines returns the lines that are neither empty nor comments, each with its place.
func settingLines(document source.Document) *tree.Node {
	lines := tree.NewList(nil)
	for i, line := range strings.Split(string(load.Text(document.Data)), "\n") {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && line[0] != ';' {
			at := &tree.Origin{File: document.Name, Value: tree.Span{Line: int32(i + 1), Column: 1}}
			lines.Items = append(lines.Items, tree.NewString(line, at))
		}
	}
	return lines
}

func podIn(document source.Document) *tree.Node {
	documents, _ := load.YAML(document.Name, document.Data, load.Kubernetes)
	if len(documents) == 1 && documents[0].Get("kind").Str() == "Pod" {
		return documents[0]
	}
	return nil
}

// hostFiles adds a machine's own files to the spec. They do not say whose they are, so every machine gets them.
func (im *importer) hostFiles(documents []source.Document) {
	var ofContainerd []source.Document
	for _, document := range documents {
		if containerd.Recognise(document) != "" {
			ofContainerd = append(ofContainerd, document)
		} else {
			hostReader(document)(im, document)
		}
	}
	if len(ofContainerd) > 0 {
		im.containerd(ofContainerd)
	}
	// The machines have their packages from somewhere already, which the user may or may not want to replace.
	if im.spec.Get("host") != nil {
		im.set(text("preinstalled"), "host", "packages")
	}
}

// derivedAnyway returns the modules and the sysctls that every `host` gets.
func derivedAnyway() (modules []string, sysctls *tree.Node) {
	for _, row := range cuefile.Data("host.cue", nil).Get("needs").List() {
		if row.Get("when").Str() == "always" {
			modules, sysctls = append(modules, row.Get("modules").Strings()...), tree.Merge(sysctls, row.Get("sysctls"))
		}
	}
	return modules, sysctls
}

// ensureHost gives the spec a `host`, even if all that a file holds is derived.
func (im *importer) ensureHost() {
	im.spec = im.spec.With("host", tree.Merge(tree.NewMap(nil), im.spec.Get("host")))
}

func (im *importer) sysctls(document source.Document) {
	im.ensureHost()
	_, derived := derivedAnyway()
	for _, line := range settingLines(document).Items {
		match := sysctlLine.FindStringSubmatch(line.Text)
		value := tree.NewString(match[2], line.Origin)
		if number, err := strconv.ParseInt(value.Text, 10, 64); err == nil &&
			strconv.FormatInt(number, 10) == value.Text {
			value.Kind = tree.Int
		}
		if !tree.Equal(value, derived.Get(match[1])) {
			im.set(value, "host", "sysctls", match[1])
		}
	}
}

func (im *importer) modules(document source.Document) {
	im.ensureHost()
	derived, _ := derivedAnyway()
	modules := im.spec.Get("host", "modules").Strings()
	for _, name := range settingLines(document).Strings() {
		if !slices.Contains(derived, name) && !slices.Contains(modules, name) {
			modules = append(modules, name)
		}
	}
	im.set(tree.NewStrings(nil, modules...), "host", "modules")
}

func (im *importer) distribution(document source.Document) {
	im.ensureHost()
	lines, fields := settingLines(document), map[string]string{}
	for _, line := range lines.Strings() {
		if match := releaseLine.FindStringSubmatch(line); match != nil {
			fields[match[1]] = match[2]
		}
	}
	for name, row := range cuefile.Data("host.cue", nil).Get("distributions").All() {
		if slices.Contains(row.Get("osIDs").Strings(), fields["ID"]) &&
			strings.HasPrefix(fields["VERSION_ID"]+".", row.Get("osVersion").Text+".") {
			im.set(text(name), "host", "distribution")
			return
		}
	}
	im.leaveOut(lines.Get("0"), "ID", "nodecfg does not know this distribution")
}

func (im *importer) httpProxy(document source.Document) {
	keys := map[string]string{"http": "http", "https": "https", "no": "noProxy"}
	for _, line := range settingLines(document).Items {
		for _, match := range proxySetting.FindAllStringSubmatch(line.Text, -1) {
			key, value := keys[strings.ToLower(match[1])], tree.NewString(match[2], line.Origin)
			if strings.Contains(value.Text, "@") {
				im.leaveOut(value, match[1]+"_PROXY", "it holds a credential, which does not belong in git")
			} else if value.Text != "" {
				im.set(value, "host", "proxy", key)
			}
		}
	}
}

func (im *importer) staticPod(document source.Document) {
	pod := podIn(document)
	name, container := pod.Get("metadata", "name"), pod.Get("spec", "containers", "0")
	own := []string{replay.APIServer, replay.ControllerManager, replay.Scheduler, replay.Etcd}
	switch {
	case slices.Contains(own, name.Str()):
		im.leaveOut(name, name.Text, "kubeadm writes this pod; what was added by hand belongs under `controlPlane`")
	case path.Base(strings.Split(container.Get("image").Str(), ":v")[0]) == "kube-vip" && im.virtualIP(container):
	case document.Embedded:
		im.leaveOut(pod, "Pod", "`staticPods` names files, and this is not one")
	default:
		pods := append(im.spec.Get("controlPlane", "staticPods").Strings(), filepath.ToSlash(document.Name))
		im.set(tree.NewStrings(nil, pods...), "controlPlane", "staticPods")
		im.note(pod, "Pod", "is given to the control planes; move it if it runs elsewhere")
	}
}

// virtualIP turns kube-vip's container into controlPlane.virtualIP, unless it does more than nodecfg's would.
func (im *importer) virtualIP(container *tree.Node) bool {
	env := tree.NewMap(nil)
	for _, variable := range container.Get("env").List() {
		env = env.With(variable.Get("name").Str(), variable.Get("value"))
	}
	for name, value := range env.All() {
		if strings.HasSuffix(name, "_enable") && name != "cp_enable" && value.Str() == "true" {
			return false
		}
	}
	address := env.Get("address")
	if address == nil {
		address = env.Get("vip_address")
	}
	if address == nil || env.Get("vip_arp").Str() != "true" || env.Get("cp_enable").Str() != "true" {
		return false
	}
	im.set(address, "controlPlane", "virtualIP", "address")
	if device := env.Get("vip_interface"); device.Str() != "" {
		im.set(device, "controlPlane", "virtualIP", "interface")
	}
	usual := tree.MustJSON(shape.Lookup("#VirtualIP").Field("image").Attributes["default"], nil)
	if image := container.Get("image"); !tree.Equal(image, usual) {
		im.set(image, "controlPlane", "virtualIP", "image")
	}
	im.note(address, "kube-vip", "becomes `controlPlane.virtualIP`, with nodecfg's own pod and lease times")
	return true
}
