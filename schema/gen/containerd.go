package main

import (
	_ "embed"
	"fmt"
	"maps"
	"strings"

	"github.com/nodecfg/nodecfg/schema/gen/internal/gosrc"
	"github.com/nodecfg/nodecfg/schema/gen/internal/interp"
)

//go:embed containerd.txt
var containerdPins string

// containerdParts are the modules, beside containerd's own, that hold a plugin, a setting or a default.
var containerdParts = []string{
	"github.com/containerd/aufs", "github.com/containerd/containerd/api", "github.com/containerd/nri",
	"github.com/containerd/plugin", "github.com/containerd/zfs", "github.com/containerd/zfs/v2",
	"github.com/opencontainers/image-spec",
}

// containerdFacts is all that we take from one minor of containerd.
type containerdFacts struct {
	// types describes config.toml as both operating systems read it, hosts.toml, and runc's options.
	types          document
	linux, windows document
}

// generateContainerd returns the body of containerd.cue. A minor is keyed as 100 * major + minor.
func generateContainerd() (body string, err error) {
	defer catch(&err, "containerd")
	var all series[containerdFacts]
	for _, words := range records(containerdPins) {
		module, version, _ := strings.Cut(words[0], "@")
		var major, minor int
		if _, err := fmt.Sscanf(version, "v%d.%d.", &major, &minor); err != nil {
			return "", fmt.Errorf("containerd.txt: %q is not a module with its version", words[0])
		}
		modules, err := gosrc.DownloadWith(words[0], containerdParts...)
		if err != nil {
			return "", err
		}
		modules.Cgo = true // for the btrfs snapshotter
		all = append(all, at[containerdFacts]{100*major + minor, readContainerd(modules, module)})
	}
	pauses, err := pauseVersions()
	if err != nil {
		return "", err
	}
	var minors []int
	for _, release := range all {
		minors = append(minors, release.minor)
	}
	return "containerdMinors: " + literal(minors, ", ") + "\n\n" +
		patches("containerdTypes", pick(all, func(f containerdFacts) document { return f.types })) +
		patches("linuxContainerdDefaults", pick(all, func(f containerdFacts) document { return f.linux })) +
		patches("windowsContainerdDefaults", pick(all, func(f containerdFacts) document { return f.windows })) +
		patches("kubeadmPause", pauses), nil
}

// pauseVersions returns the tag of the pause image that each minor's kubeadm pulls.
func pauseVersions() (series[document], error) {
	pinned, err := parsePins(pins)
	if err != nil {
		return nil, err
	}
	var all series[document]
	for _, pin := range pinned {
		modules, err := gosrc.Download(pin.modules[0])
		if err != nil {
			return nil, err
		}
		constant := need(modules.Tree("linux"), commands+"kubeadm/app/constants.PauseVersion")
		tag := interp.New(func(string) interp.Value { return nil }, opaque).Global(constant)
		all = append(all, at[document]{pin.minor, document{"tag": encode(constant.ID(), tag)}})
	}
	return all, nil
}

func readContainerd(modules *gosrc.Modules, module string) containerdFacts {
	linux, windows := startDaemon(modules, module, "linux"), startDaemon(modules, module, "windows")
	config := tomlType(linux.server.Type).(document)
	plugins := windows.pluginTypes()
	maps.Copy(plugins, linux.pluginTypes())
	config["plugins"] = plugins
	return containerdFacts{
		types: document{
			"config": config,
			"host": tomlType(linux.find("/core/remotes/docker/config.hostFileConfig",
				"/remotes/docker/config.hostFileConfig")),
			"runc": tomlType(need(linux.tree, module+"/runtime/v2/runc/options.Options",
				"github.com/containerd/containerd/api/types/runc/options.Options")),
		},
		linux:   linux.defaults(),
		windows: windows.defaults(),
	}
}
