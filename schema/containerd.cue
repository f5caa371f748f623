package schema

// What nodecfg knows of containerd beyond upstream/containerd.cue, which is generated.
// A minor of containerd is given as 100 * major + minor: 107 is 1.7.

// The release that a Linux machine gets, from each Kubernetes minor on. Each is in containerd's support matrix, and is
// packaged as containerd.io. Windows has its own, in powershell.cue.
linuxContainerd: {"26": "1.7.29", "35": "2.2.6", "36": "2.3.6"}

// The first release of each minor that containerd supports with a Kubernetes minor, from that minor on.
// https://github.com/containerd/containerd/blob/main/RELEASES.md#kubernetes-support
supportedContainerd: {
	"26": ["1.6.15", "1.7.0"]
	"30": ["1.6.28", "1.7.13", "2.0.0", "2.1.0"]
	"31": ["1.6.34", "1.7.20", "2.0.0", "2.1.0"]
	"32": ["1.6.36", "1.7.24", "2.0.1", "2.1.0"]
	"33": ["1.6.36", "1.7.24", "2.0.4", "2.1.0"]
	"34": ["1.6.39", "1.7.28", "2.0.6", "2.1.3"]
	"35": ["1.7.28", "2.1.5", "2.2.0"]
	"36": ["2.2.0", "2.3.0"]
	"37": ["2.3.0", "2.4.0"]
}

// Where a distribution's own package of the CNI plugins puts them. A network plugin installs into /opt/cni/bin.
packagedCNI: {debian: "/usr/lib/cni", ubuntu: "/usr/lib/cni", rhel: "/usr/libexec/cni"}

// The plugins that the paths below start with.
containerdPlugins: {
	$cri:       "io.containerd.grpc.v1.cri"
	$runtime:   "io.containerd.cri.v1.runtime"
	$images:    "io.containerd.cri.v1.images"
	$bolt:      "io.containerd.metadata.v1.bolt"
	$task:      "io.containerd.runtime.v2.task"
	$shim:      "io.containerd.shim.v1.manager"
	$cgroups1:  "io.containerd.monitor.v1.cgroups"
	$cgroups2:  "io.containerd.monitor.task.v1.cgroups"
	$restart1:  "io.containerd.internal.v1.restart"
	$restart2:  "io.containerd.monitor.container.v1.restart"
	$grpc:      "io.containerd.server.v1.grpc"
	$tcp:       "io.containerd.server.v1.grpc-tcp"
	$ttrpc:     "io.containerd.server.v1.ttrpc"
	$debug:     "io.containerd.server.v1.debug"
	$metrics:   "io.containerd.server.v1.metrics"
	$histogram: "io.containerd.metrics.v1.grpc-prometheus"
}

// The settings that have moved, in the order in which containerd migrates an older file. A * stands for any one key.
// The same table puts a spec's settings where its release reads them, whichever names the spec uses.
//
//	since    the first minor with the new place
//	keep     a value at the new place stays; otherwise the old one replaces it
//	needs    containerd drops the setting unless the file also has this table
//	list     the new place takes a list
//	becomes  what `true` turns into
//	retired  the old place is still accepted
//	manual   containerd does not migrate it
//
// https://github.com/containerd/containerd/blob/v2.3.4/plugins/cri/images/plugin.go
// https://github.com/containerd/containerd/blob/v2.3.4/plugins/cri/runtime/plugin.go
// https://github.com/containerd/containerd/blob/v2.3.4/cmd/containerd/server/config/config.go
containerdMoves: [
	{since: 200, from: "$cri.sandbox_image", to: "$images.pinned_images.sandbox"},
	{since: 200, from: "$cri.registry", to: "$images.registry"},
	{since: 200, from: "$cri.image_decryption", to: "$images.image_decryption"},
	{since: 200, from: "$cri.max_concurrent_downloads", to: "$images.max_concurrent_downloads"},
	{since: 200, from: "$cri.image_pull_progress_timeout", to: "$images.image_pull_progress_timeout"},
	{since: 200, from: "$cri.image_pull_with_sync_fs", to: "$images.image_pull_with_sync_fs"},
	{since: 200, from: "$cri.stats_collect_period", to: "$images.stats_collect_period"},
	{since: 200, from: "$cri.containerd.snapshotter", to: "$images.snapshotter", needs: "$cri.containerd.runtimes"},
	{
		since: 200, from: "$cri.containerd.disable_snapshot_annotations", to: "$images.disable_snapshot_annotations"
		needs: "$cri.containerd.runtimes"
	},
	{
		since: 200, from: "$cri.containerd.discard_unpacked_layers", to: "$images.discard_unpacked_layers"
		needs: "$cri.containerd.runtimes"
	},
	{since: 201, from: "$cri.cni.bin_dir", to: "$runtime.cni.bin_dirs", list: true},
	{since: 201, from: "$cri.cni.*", to: "$runtime.cni.*", keep: true},
	{since: 200, from: "$cri.containerd.*", to: "$runtime.containerd.*", keep: true},
	{since: 200, from: "$cri.*", to: "$runtime.*", keep: true},
	{
		since: 200, from: "$runtime.containerd.runtimes.*.sandbox_mode", to: "$runtime.containerd.runtimes.*.sandboxer"
		keep:  true
	},
	{since: 201, from: "$runtime.cni.bin_dir", to: "$runtime.cni.bin_dirs", list: true, retired: true, manual: true},
	{since: 200, from: "$cgroups1", to: "$cgroups2"},
	{since: 200, from: "$restart1", to: "$restart2"},
	{since: 200, from: "$task.sched_core", to: "$shim.env", becomes: ["SCHED_CORE=1"]},
	{since: 203, from: "grpc.tcp_address", to: "$tcp.address", keep: true, retired: true},
	{since: 203, from: "grpc.tcp_tls_ca", to: "$tcp.tls_ca", keep: true, retired: true},
	{since: 203, from: "grpc.tcp_tls_cert", to: "$tcp.tls_cert", keep: true, retired: true},
	{since: 203, from: "grpc.tcp_tls_key", to: "$tcp.tls_key", keep: true, retired: true},
	{since: 203, from: "grpc.tcp_tls_common_name", to: "$tcp.tls_common_name", keep: true, retired: true},
	{since: 203, from: "grpc.*", to: "$grpc.*", keep: true, retired: true},
	{since: 203, from: "ttrpc.*", to: "$ttrpc.*", keep: true, retired: true},
	{since: 203, from: "debug.address", to: "$debug.address", keep: true, retired: true},
	{since: 203, from: "debug.uid", to: "$debug.uid", keep: true, retired: true},
	{since: 203, from: "debug.gid", to: "$debug.gid", keep: true, retired: true},
	{since: 203, from: "metrics.address", to: "$metrics.address", keep: true, retired: true},
	{since: 203, from: "metrics.grpc_histogram", to: "$histogram.grpc_histogram", keep: true, retired: true},
]
