package doctor

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// wantedPorts maps each port to the program that needs it. A machine that is no node yet may become a control plane.
func (e *examination) wantedPorts() map[string]string {
	kubelet := e.node.Kubelet.Effective
	wanted := map[string]string{
		cmp.Or(kubelet.Get("port").Str(), "10250"): "kubelet", cmp.Or(kubelet.Get("healthzPort").Str(),
			"10248"): "kubelet",
	}
	usual := map[string]string{replay.APIServer: "6443", replay.ControllerManager: "10257", replay.Scheduler: "10259"}
	if !e.joined && len(e.node.Servers) == 0 {
		for program, port := range usual {
			wanted[port] = program
		}
		wanted["2379"], wanted["2380"] = replay.Etcd, replay.Etcd
	}
	for _, server := range e.node.Servers {
		wanted[cmp.Or(replay.Last(server.Flags, "secure-port").Str(), usual[server.Name])] = server.Name
		for _, flag := range []string{"listen-client-urls", "listen-peer-urls"} {
			for address := range strings.SplitSeq(replay.Last(server.Flags, flag).Str(), ",") {
				if parsed, err := url.Parse(address); err == nil {
					wanted[parsed.Port()] = server.Name
				}
			}
		}
	}
	return wanted
}

// socketOwners maps each socket's inode to the id of a process that has it open.
func (d *disk) socketOwners() map[string]string {
	skipped := d.skipped // another user's process is unknown, and no file that was skipped
	owners := map[string]string{}
	for _, pid := range d.list("/proc") {
		if _, err := strconv.Atoi(pid); err != nil {
			continue
		}
		for _, fd := range d.list("/proc/" + pid + "/fd") {
			if inode, ok := strings.CutPrefix(d.link("/proc/"+pid+"/fd/"+fd), "socket:["); ok {
				owners[strings.TrimSuffix(inode, "]")] = pid
			}
		}
	}
	d.skipped = skipped
	return owners
}

// ports lists the wanted ports on which something else listens.
func (e *examination) ports() *tree.Node {
	const listening, inodeColumn = "0A", 9
	wanted, taken, rightful := e.wantedPorts(), map[string]*tree.Node{}, map[string]bool{}
	var owners map[string]string
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		for i, row := range e.rows(table) {
			if len(row) <= inodeColumn || row[3] != listening {
				continue
			}
			number, _ := strconv.ParseUint(row[1][strings.LastIndex(row[1], ":")+1:], 16, 16)
			port := strconv.FormatUint(number, 10)
			program := wanted[port]
			if program == "" {
				continue
			}
			if owners == nil {
				owners = e.socketOwners()
			}
			pid, holder := owners[row[inodeColumn]], ""
			if pid != "" {
				holder = e.text("/proc/" + pid + "/comm")
			}
			// The kernel cuts a name at 15 characters. On a node, a holder that is unknown is taken for the right one.
			isSetUp := e.joined || len(e.node.Servers) > 0
			rightful[port] = rightful[port] || holder == program[:min(len(program), 15)] || holder == "" && isSetUp
			taken[port] = record(e.at(table, i+1), "port", port, "program", program, "holder", holder, "pid", pid)
		}
	}
	var facts []*tree.Node
	for _, port := range slices.Sorted(maps.Keys(taken)) {
		if !rightful[port] {
			facts = append(facts, taken[port])
		}
	}
	return listOf(facts)
}

// resolver describes the file that the kubelet hands to CoreDNS.
func (e *examination) resolver() *tree.Node {
	const resolved = "/run/systemd/resolve/resolv.conf"
	place := "/etc/resolv.conf"
	if setting := e.node.Kubelet.Effective.Get("resolvConf"); setting != nil {
		place = setting.Str()
	} else if e.has(resolved) { // kubeadm picks that file by itself, or else the kubelet's is unknown
		return nil
	}
	var servers, loops []*tree.Node
	for i, row := range e.rows(place) {
		if len(row) > 1 && row[0] == "nameserver" {
			servers = append(servers, tree.NewString(row[1], e.at(place, i+1)))
			if address, _ := netip.ParseAddr(row[1]); address.IsLoopback() {
				loops = append(loops, servers[len(servers)-1])
			}
		}
	}
	return tree.NewMap(nil, tree.F("file", tree.NewString(place, nil)),
		tree.F("servers", listOf(servers)), tree.F("loops", listOf(loops)))
}

// cniFolders returns where the runtime looks for the network's configuration, and for its programs.
func (e *examination) cniFolders() (configs string, programs []string) {
	configs, programs = "/etc/cni/net.d", []string{"/opt/cni/bin"}
	if e.runtime == nil {
		return configs, programs
	}
	if one := e.runtime.Get("$cri.cni.bin_dir").Str(); one != "" {
		programs = []string{one}
	} else if several := e.runtime.Get("$runtime.cni.bin_dirs").Strings(); len(several) > 0 {
		programs = several
	}
	return cmp.Or(e.runtime.Get("$cri.cni.conf_dir").Str(), configs), programs
}

// networks returns the CNI configurations in order. The runtime uses the first.
func (e *examination) networks() (places []string) {
	folder, _ := e.cniFolders()
	for _, name := range e.list(folder) {
		if slices.Contains([]string{".conf", ".conflist", ".json"}, path.Ext(name)) {
			places = append(places, path.Join(folder, name))
		}
	}
	return places
}

// plugins returns the programs that a CNI configuration runs. ok is false if it is no JSON.
func (e *examination) plugins(place string) (types []*tree.Node, ok bool) {
	document, read := e.document(place)
	documents, _ := load.YAML(document.Name, document.Data, load.Kubernetes)
	network := tree.NewList(nil, documents...).Get("0")
	for _, plugin := range append(network.Get("plugins").List(), network) {
		for _, name := range []*tree.Node{plugin.Get("type"), plugin.Get("ipam", "type")} {
			if name.Str() != "" {
				types = append(types, name)
			}
		}
	}
	return types, !read || json.Valid(document.Data) && len(types) > 0
}

// mayBridge reports whether the pods' network is unknown, or is known to use a bridge.
func (e *examination) mayBridge() bool {
	networks := e.networks()
	if len(networks) == 0 {
		return true
	}
	types, _ := e.plugins(networks[0])
	return slices.ContainsFunc(types, func(name *tree.Node) bool {
		return slices.Contains([]string{"bridge", "flannel", "weave-net"}, name.Text)
	})
}

func (e *examination) cni() *tree.Node {
	folder, programs := e.cniFolders()
	networks := e.networks()
	if len(networks) == 0 {
		if _, err := e.ReadDir(e.name(folder)); e.joined && (e.live && err == nil || e.lacks(folder)) {
			return record(e.at(folder, 1), "none", folder)
		}
		return nil
	}
	types, ok := e.plugins(networks[0])
	if !ok {
		return record(e.at(networks[0], 1), "broken", networks[0])
	}
	// In a copy, a folder that has some programs is taken to have all of the machine's.
	known := e.live || !slices.ContainsFunc(programs, func(folder string) bool { return len(e.list(folder)) == 0 })
	var missing []*tree.Node
	for _, name := range types {
		holds := func(folder string) bool { return e.has(path.Join(folder, name.Text)) }
		elsewhere := slices.DeleteFunc([]string{"/opt/cni/bin", "/usr/lib/cni", "/usr/libexec/cni"},
			func(folder string) bool { return !holds(folder) })
		if (known || len(elsewhere) > 0 && e.runtime != nil) && !slices.ContainsFunc(programs, holds) {
			missing = append(missing, record(name.Origin, "name", name.Text, "folder", programs[0],
				"elsewhere", cmp.Or(append(elsewhere, "")...)))
		}
	}
	return tree.NewMap(nil, tree.F("missing", listOf(missing)))
}
