package property_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

type object = map[string]any

// generator makes valid specs from independent choices, so that the layers meet in many ways.
type generator struct {
	*rand.Rand
	nodes int
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// some merges about a third of the choices.
func (g *generator) some(choices ...object) object {
	merged := object{}
	for _, choice := range choices {
		if g.IntN(3) == 0 {
			maps.Copy(merged, choice)
		}
	}
	return merged
}

func (g *generator) settings(linux bool) object {
	kubelet := g.some(
		object{"maxPods": pick[any](g, 30, 60, "90", nil)},
		object{"systemReserved": object{"memory": pick(g, "256Mi", "1Gi", "0.5G")}},
		object{"evictionHard": object{
			pick(g, "memory.available", "nodefs.available"): pick[any](g, "300Mi", "1Gi", nil),
		}},
		object{"imageGCHighThresholdPercent": 90, "imageGCLowThresholdPercent": pick(g, 50, 70)},
		object{"serializeImagePulls": pick(g, true, false), "rotateCertificates": pick(g, true, false)},
		object{"clusterDNS": pick[any](g, []string{"169.254.20.10"}, nil)},
		object{"logging": object{"verbosity": g.IntN(5)}})
	if linux {
		maps.Copy(kubelet, g.some(
			object{"cpuManagerPolicy": "static", "reservedSystemCPUs": pick[any](g, 0, "0-1")},
			object{"memoryManagerPolicy": "Static", "kubeReserved": object{"memory": "100Mi"}},
			object{"shutdownGracePeriod": "30s", "shutdownGracePeriodCriticalPods": "10s"},
			object{"allowedUnsafeSysctls": pick(g, []string{}, []string{"net.core.somaxconn"})}))
	}
	return g.some(
		object{"kubelet": kubelet}, object{"kubelet": kubelet}, object{"kubelet": kubelet},
		object{"kubeletExtraArgs": object{pick(g, "event-burst", "registry-burst"): 20 + g.IntN(9)}},
		object{"labels": object{
			pick(g, "tier", "example.com/on"): pick[any](g, "no", "1.30", "1e3", "010", "", true, nil),
		}},
		object{"taints": []any{
			pick[any](g, "a=no:NoSchedule", "b:NoExecute",
				object{"key": "c", "value": 7, "effect": "PreferNoSchedule"}),
		}})
}

func (g *generator) pool(linux bool, most int) object {
	pool, nodes := g.settings(linux), object{}
	for range g.IntN(most + 1) {
		g.nodes++
		node := g.settings(linux)
		maps.Copy(node, g.some(object{"address": fmt.Sprintf("192.0.2.%d", g.nodes)}))
		nodes[fmt.Sprintf(pick(g, "n%d", "%d", "%d.5", "host%d.example.com"), g.nodes)] = node
	}
	pool["nodes"] = nodes
	return pool
}

func (g *generator) version() string { return fmt.Sprintf("1.%d.9", 26+g.IntN(12)) }

func newSpec(seed uint64) object {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	spec := g.settings(true)
	windows, controlPlane := g.pool(false, 2), g.pool(true, 3)
	windows["os"] = "windows"
	maps.Copy(controlPlane, g.some(
		object{"scheduler": object{"extraArgs": object{"v": 2, "profiling": false}}},
		object{"apiServer": object{"certSANs": []string{"k8s.example.com"}}},
		object{"oidc": object{"issuerURL": "https://id.example.com", "clientID": "no"}}))
	maps.Copy(spec, object{
		"apiVersion":   "nodecfg/v1",
		"name":         pick(g, "prod", "no", "010"),
		"kubernetes":   g.version(),
		"endpoint":     "api.example.com:6443",
		"controlPlane": controlPlane,
		"pools": g.some(
			object{"a": g.pool(true, 2)},
			object{"on": g.pool(true, 2), "win": windows},
			object{"win": windows},
			object{"b": g.pool(true, 1)},
		),
	})
	maps.Copy(spec, g.some(
		object{"network": object{"pods": "10.244.0.0/16", "services": "10.32.0.0/16", "dnsDomain": "example.internal"}},
		object{"os": object{"linux": g.settings(true)}},
		object{"kubeProxy": object{"mode": "iptables", "conntrack": object{"maxPerCore": 0}}},
		object{"charts": object{"app": object{"values": object{"a": nil, "b": []any{"no", 1.5, object{"c": "1.30"}}}}}},
		object{"environments": object{"dev": object{"kubernetes": g.version(), "kubelet": object{"maxPods": 42}}}}))
	return spec
}

// text writes a value as JSON, which is also YAML, with each map's keys in a seeded order.
func text(value any, order *rand.Rand) string {
	entries, isMap := value.(object)
	if !isMap {
		data, _ := json.Marshal(value)
		return string(data)
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		lines = append(lines, fmt.Sprintf("%q: %s", key, text(entries[key], order)))
	}
	order.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return "{" + strings.Join(lines, ",\n ") + "}"
}
