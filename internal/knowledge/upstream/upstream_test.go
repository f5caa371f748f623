package upstream

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/kube"
)

func TestTablesCoverTheKnownMinors(t *testing.T) {
	want := []string{strconv.Itoa(kube.OldestMinor), strconv.Itoa(kube.NewestMinor)}
	if got := namesFile().Get("minors").Strings(); !slices.Equal(got, want) {
		t.Errorf("schema/gen/releases.txt covers %v, but package kube says %v", got, want)
	}
}

func TestGateCounts(t *testing.T) {
	for i, want := range []int{146, 147, 152, 160, 167, 165, 177, 189, 206, 216, 240, 252} {
		minor, got := 26+i, 0
		for name, gate := range Gates() {
			if gate.At(minor).Exists && name != "AllAlpha" && name != "AllBeta" {
				got++
			}
		}
		if got != want {
			t.Errorf("1.%d has %d gates, want %d", minor, got, want)
		}
	}
}

func TestGateStates(t *testing.T) {
	for _, test := range []struct {
		gate  string
		minor int
		want  GateState
	}{
		{"CPUManager", 26, GateState{Exists: true, Default: true, Locked: true, Stage: "GA"}},
		{"CPUManager", 33, GateState{}},
		{"SidecarContainers", 27, GateState{}},
		{"SidecarContainers", 28, GateState{Exists: true, Stage: "Alpha"}},
		{"SidecarContainers", 29, GateState{Exists: true, Default: true, Stage: "Beta"}},
		{"DynamicKubeletConfig", 26, GateState{}},
		{"AllBeta", kube.NewestMinor + 1, GateState{Exists: true, Stage: "Beta"}},
		{"ContextualLogging", 26, GateState{Exists: true, Stage: "Alpha", UnknownTo: []string{"kube-proxy"}}},
		// Its default turns on only with a higher --min-compatibility-version.
		{"DRAFractionalCapacityRange", 37,
			GateState{Exists: true, Stage: "Beta", Needs: []string{"DRAConsumableCapacity"}}},
		{"NoSuchGate", 30, GateState{}},
	} {
		if got := Gates()[test.gate].At(test.minor); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s in 1.%d: got %+v, want %+v", test.gate, test.minor, got, test.want)
		}
	}
	if got := KubeadmGates()["EtcdLearnerMode"].LockedSince(); got != 32 {
		t.Errorf("EtcdLearnerMode is locked since 1.%d, want 1.32", got)
	}
	if got := Gates()["AllAlpha"].LockedSince(); got != 0 {
		t.Errorf("AllAlpha is locked since 1.%d, want never", got)
	}
}

// The components refuse to start if their own defaults break a dependency.
func TestDefaultsMeetGateDependencies(t *testing.T) {
	for minor := kube.OldestMinor; minor <= kube.NewestMinor; minor++ {
		for name, gate := range Gates() {
			state := gate.At(minor)
			for _, need := range state.Needs {
				if needed := Gates()[need].At(minor); !needed.Exists || state.Default && !needed.Default {
					t.Errorf("1.%d: %s needs %s, which is %+v", minor, name, need, needed)
				}
			}
		}
	}
}

func TestSpans(t *testing.T) {
	for name, test := range map[string][2]kube.Span{
		"v1beta2":                   {KubeadmAPIs()["v1beta2"], {Until: 26}},
		"v1beta3":                   {KubeadmAPIs()["v1beta3"], {Until: 36}},
		"v1beta4":                   {KubeadmAPIs()["v1beta4"], {Since: 31}},
		"PodSecurityPolicy":         {AdmissionPlugins()["PodSecurityPolicy"], {Until: 24}},
		"DynamicKubeletConfig":      {Gates()["DynamicKubeletConfig"].Span, {Until: 25}},
		"EtcdLearnerMode":           {KubeadmGates()["EtcdLearnerMode"].Span, {Since: 27, Until: 32}},
		"token-cleaner-controller":  {Controllers()["token-cleaner-controller"], {Since: 28}},
		"network-plugin":            {Flags("kubelet")["network-plugin"].Span, {Until: 23}},
		"pod-infra-container-image": {Flags("kubelet")["pod-infra-container-image"].Span, {Until: 34}},
		"insecure-port":             {Flags("kube-apiserver")["insecure-port"].Span, {Until: 23}},
	} {
		if test[0] != test[1] {
			t.Errorf("%s: got %+v, want %+v", name, test[0], test[1])
		}
	}
}

// A Span would hide the gap of something that left and came back.
func TestNothingComesBack(t *testing.T) {
	tables := namesFile().Without("minors").With("gates", file("gates")().Get("gates"))
	for component := range flags {
		tables = tables.With(component, file("flags-"+component)().Get("flags", component))
	}
	for table, timelines := range tables.All() {
		for name, changes := range timelines.All() {
			for _, change := range changes.Fields[:changes.Len()-1] {
				if !change.Value.IsSet() {
					t.Errorf("%s: %s left in 1.%s and came back", table, name, change.Key)
				}
			}
		}
	}
}

func TestKubeletFlags(t *testing.T) {
	for name, want := range map[string]Flag{
		"anonymous-auth": {
			Type: "bool", Field: "authentication.anonymous.enabled", FieldSince: 26, DeprecatedSince: 26,
		},
		"cpu-cfs-quota-period": {Type: "duration", Field: "cpuCFSQuotaPeriod", FieldSince: 26, DeprecatedSince: 26},
		"eviction-hard":        {Type: "mapStringString", Field: "evictionHard", FieldSince: 26, DeprecatedSince: 26},
		"container-runtime-endpoint": {
			Type: "string", Field: "containerRuntimeEndpoint", FieldSince: 27, DeprecatedSince: 27,
		},
		"v":                     {Type: "Level", Field: "logging.verbosity", FieldSince: 26},
		"cloud-provider":        {Type: "string"},
		"windows-service":       {Type: "bool", OS: kube.Windows},
		"housekeeping-interval": {Type: "duration", OS: kube.Linux},
	} {
		got := Flags("kubelet")[name]
		want.Name, want.history = name, got.history
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestUnknownComponentAndMinor(t *testing.T) {
	if Flags("etcd") != nil || FlagsExact("etcd", 30) {
		t.Error("etcd has a flag table")
	}
	if !FlagsExact("kubelet", kube.NewestMinor) || FlagsExact("kubelet", kube.NewestMinor+1) {
		t.Error("the flag tables should be exact up to the newest known minor, and no further")
	}
}

func TestKubeletDefaults(t *testing.T) {
	for _, test := range []struct {
		minor      int
		os         kube.OS
		path, want string
	}{
		{26, kube.Linux, "kubeAPIQPS", "5"},
		{27, kube.Linux, "kubeAPIQPS", "50"},
		{20, kube.Linux, "maxPods", "110"},
		{99, "", "syncFrequency", "1m0s"},
		{30, kube.Linux, "failCgroupV1", ""},
		{34, kube.Linux, "failCgroupV1", "false"},
		{35, kube.Linux, "failCgroupV1", "true"},
		{34, kube.Linux, "crashLoopBackOff/maxContainerRestartPeriod", ""},
		{35, kube.Linux, "crashLoopBackOff/maxContainerRestartPeriod", "5m0s"},
		{37, kube.Linux, "memoryThrottlingFactor", ""},
		{31, kube.Linux, "evictionHard/memory.available", "100Mi"},
		{30, kube.Windows, "evictionHard/memory.available", "100Mi"},
		{31, kube.Windows, "evictionHard/memory.available", "500Mi"},
		{31, kube.Windows, "evictionHard/nodefs.inodesFree", ""},
	} {
		got := KubeletDefaults(test.minor, test.os).Get(strings.Split(test.path, "/")...)
		if got.Str() != test.want {
			t.Errorf("%s on %s in 1.%d: got %q, want %q", test.path, test.os, test.minor, got.Str(), test.want)
		}
		if got != nil && (got.Origin.String() != "the kubelet's default" || got.Overrode != nil) {
			t.Errorf("%s comes from %q, over %v", test.path, got.Origin, got.Overrode)
		}
	}
	if first, second := KubeletDefaults(30, kube.Linux), KubeletDefaults(30, ""); first != second {
		t.Error("the same defaults are two nodes")
	}
}

func TestProxyAndKubeadmDefaults(t *testing.T) {
	for want, got := range map[string]string{
		"127.0.0.1:10249": ProxyDefaults(26).Get("metricsBindAddress").Str(),
		"10.96.0.0/12":    KubeadmDefaults("ClusterConfiguration", 26).Get("networking", "serviceSubnet").Str(),
		"4m0s":            KubeadmDefaults("JoinConfiguration", 31).Get("timeouts", "kubeletHealthCheck").Str(),
		"":                KubeadmDefaults("JoinConfiguration", 30).Get("discovery", "timeout").Str(),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
