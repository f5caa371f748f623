package view

import (
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
)

// hostFacts lists each mirror and each server of the hosts.toml files.
func hostFacts(config *containerd.Config) *tree.Node {
	var facts []*tree.Node
	for _, hosts := range config.Hosts {
		for address, host := range hosts.Table.Get("host").All() {
			facts = append(facts, hostFact(tree.NewString(address, host.Origin), host))
		}
		facts = append(facts, hostFact(hosts.Table.Get("server"), hosts.Table))
	}
	return listOf(facts)
}

func hostFact(address, host *tree.Node) *tree.Node {
	fact := tree.NewMap(nil, tree.F("capabilities", tree.NewList(nil, knownItems(host.Get("capabilities"))...)))
	if timeout := host.Get("dial_timeout"); timeout.Str() != "" {
		if _, err := time.ParseDuration(timeout.Text); err != nil {
			fact = fact.With("badTimeout", timeout)
		}
	}
	override := host.Get("override_path")
	if address.Str() == "" || load.HasHole(address.Text) || override.Is(tree.Unknown) || host.Is(tree.Unknown) {
		return fact
	}
	written := address.Text
	if !strings.HasPrefix(written, "http") {
		written = "https://" + written
	}
	parsed, err := url.Parse(written)
	valid := err == nil && parsed.Hostname() != "" && (parsed.Scheme == "http" || parsed.Scheme == "https") &&
		!strings.HasPrefix(parsed.Path, "//")
	facts := tree.NewMap(nil, tree.F("at", placeOnly(address)), tree.F("valid", tree.NewBool(valid, nil)),
		tree.F("override", tree.NewBool(override.True(), override.From())))
	if valid {
		facts = facts.With("path", text(strings.TrimSuffix(path.Clean("/"+parsed.Path), "/")))
	}
	return fact.With("url", facts)
}

func knownItems(list *tree.Node) (items []*tree.Node) {
	for _, item := range list.List() {
		if item.IsScalar() {
			items = append(items, item)
		}
	}
	return items
}

// withoutHostTable lists the hosts.toml files that have settings, but no `host` table.
func withoutHostTable(config *containerd.Config) *tree.Node {
	var files []*tree.Node
	for _, hosts := range config.Hosts {
		if hosts.Table.Get("host") == nil && hosts.Table.Len() > 0 {
			files = append(files, placeOnly(hosts.Table.Fields[0].Value))
		}
	}
	return listOf(files)
}
