package main

import (
	"encoding/json"
	"maps"
	"path"
	"strings"
	"time"

	"github.com/nodecfg/nodecfg/schema/gen/internal/gosrc"
	"github.com/nodecfg/nodecfg/schema/gen/internal/interp"
)

// daemon is containerd, interpreted up to where it would read its configuration.
type daemon struct {
	*interp.Machine
	tree         *gosrc.Tree
	module, goos string
	// server is the default of what lies outside `plugins`.
	server *interp.Struct
	// plugins maps each plugin's full name to its default configuration, which is nil if it takes none.
	plugins  map[string]*interp.Struct
	timeouts document
}

func startDaemon(modules *gosrc.Modules, module, goos string) *daemon {
	d := &daemon{
		tree: modules.Tree(goos), module: module, goos: goos,
		plugins: map[string]*interp.Struct{}, timeouts: document{},
	}
	models := d.models()
	d.Machine = interp.New(func(id string) interp.Value { return models[id] }, opaque)
	for _, pkg := range d.tree.Linked(module + "/cmd/containerd") {
		if d.tree.InitMentions(pkg, "plugin.Registration{") || d.tree.InitMentions(pkg, "timeout.Set(") {
			d.Init(d.tree.Package(pkg))
		}
	}
	config := interp.Call(d.Global(d.find("/cmd/containerd/command.defaultConfig")))
	d.server = interp.Plain(config).(*interp.Struct)
	// The older releases register some plugins only here.
	load := d.find("/cmd/containerd/server.LoadPlugins", "/services/server.LoadPlugins")
	interp.Call(d.Global(load), nil, &interp.Cell{Value: config})
	return d
}

// find returns the first of these declarations, below containerd's module, that the release has.
func (d *daemon) find(ids ...string) *gosrc.Decl {
	for i := range ids {
		ids[i] = d.module + ids[i]
	}
	return need(d.tree, ids...)
}

func (d *daemon) models() map[string]interp.Value {
	models := standardModels()
	idle := methods{"StreamIdleTimeout": int64(4 * time.Hour)}
	maps.Copy(models, map[string]interp.Value{
		d.module + "/plugin.Register":                    interp.Func(d.register),
		"github.com/containerd/plugin/registry.Register": interp.Func(d.register),
		d.module + "/pkg/timeout.Set": interp.Func(func(args []interp.Value) interp.Value {
			d.timeouts[interp.Text(args[0])] = time.Duration(encode("a timeout", args[1]).(int64)).String()
			return nil
		}),
		"runtime.GOOS":       d.goos,
		"path/filepath.Join": interp.Func(d.join),
		"os.Getenv": interp.Func(func(args []interp.Value) interp.Value {
			folders := map[string]string{"programfiles": `C:\Program Files`, "programdata": `C:\ProgramData`}
			return folders[strings.ToLower(interp.Text(args[0]))]
		}),
		"os.Geteuid": returns(int64(0)),
		"os.Getegid": returns(int64(0)),
		"github.com/pelletier/go-toml.Load": interp.Func(func(args []interp.Value) interp.Value {
			return interp.Tuple{methods{"ToMap": returns(flatTOML(args[0]))}, interp.Nil{}}
		}),
		"github.com/pelletier/go-toml/v2.Unmarshal": interp.Func(func(args []interp.Value) interp.Value {
			args[1].(*interp.Cell).Value = flatTOML(args[0])
			return interp.Nil{}
		}),
		// Kubernetes' streaming library gives one default, and its modules are large.
		"k8s.io/kubelet/pkg/cri/streaming.DefaultConfig":   idle,
		"k8s.io/cri-streaming/pkg/streaming.DefaultConfig": idle,
	})
	return models
}

func (d *daemon) register(args []interp.Value) interp.Value {
	kind, id := interp.Text(d.Member(args[0], "Type")), interp.Text(d.Member(args[0], "ID"))
	if kind == "" || id == "" {
		return nil // a proxy plugin, which the configuration itself names
	}
	value := interp.Plain(d.Member(args[0], "Config"))
	config, isStruct := value.(*interp.Struct)
	if _, none := value.(interp.Nil); !isStruct && !none {
		panic(upstreamError("cannot work out the configuration of " + kind + "." + id))
	}
	d.plugins[kind+"."+id] = config
	return nil
}

func (d *daemon) join(args []interp.Value) interp.Value {
	var parts []string
	for _, arg := range args {
		part, known := interp.Plain(arg).(string)
		if !known {
			return nil
		}
		parts = append(parts, part)
	}
	if d.goos == "windows" {
		return strings.Join(parts, `\`)
	}
	return path.Join(parts...)
}

// flatTOML reads the `key = value` lines in which containerd spells out runc's default options.
func flatTOML(text interp.Value) *interp.Map {
	table := &interp.Map{Entries: map[string]*interp.Cell{}}
	for _, words := range records(interp.Text(text)) {
		var value any
		if len(words) != 3 || json.Unmarshal([]byte(words[2]), &value) != nil {
			panic(upstreamError("cannot read the default option " + strings.Join(words, " ")))
		}
		table.Entries[words[0]] = &interp.Cell{Value: value}
	}
	return table
}

func (d *daemon) pluginTypes() document {
	types := document{}
	for name, config := range d.plugins {
		if types[name] = (document{}); config != nil {
			types[name] = tomlType(config.Type)
		}
	}
	return types
}

// defaults returns what `containerd config default` prints, less the zero values. Every plugin has an entry.
func (d *daemon) defaults() document {
	plugins := document{}
	for name, config := range d.plugins {
		if plugins[name] = (document{}); config != nil {
			plugins[name] = tomlValue(name, config, false)
		}
	}
	defaults := tomlValue("the server", d.server, false).(document)
	preset, _ := defaults["plugins"].(document)
	for name, settings := range preset {
		maps.Copy(plugins[name].(document), settings.(document))
	}
	defaults["plugins"], defaults["timeouts"] = plugins, d.timeouts
	// A file with no version has version 1 whatever this says, so the table gives the newest that the release reads.
	if defaults["version"] == int64(1) {
		defaults["version"] = int64(2)
	}
	return defaults
}
