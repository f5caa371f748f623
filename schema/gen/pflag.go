package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/schema/gen/internal/interp"
)

const pflag = "github.com/spf13/pflag"

// flagLibrary models the packages flag and pflag, and a cobra command's flags.
type flagLibrary struct {
	machine     *interp.Machine
	sets        []*flagSet
	commandLine *flagSet
}

// flagSet models a FlagSet. A flag is a record with Name, Deprecated and Value, as in pflag.
type flagSet struct {
	library *flagLibrary
	flags   map[string]interp.Value
}

// flagValue models the pflag.Value behind a call such as BoolVar.
type flagValue struct {
	typeName string
	target   interp.Value
}

func (v flagValue) Member(name string) interp.Value {
	return methods{"Type": returns(v.typeName)}[name]
}

func newFlagLibrary(machine *interp.Machine) *flagLibrary {
	library := &flagLibrary{machine: machine}
	library.commandLine = &flagSet{library, map[string]interp.Value{}}
	return library
}

func (l *flagLibrary) newSet([]interp.Value) interp.Value {
	set := &flagSet{l, map[string]interp.Value{}}
	l.sets = append(l.sets, set)
	return set
}

func (l *flagLibrary) models() map[string]interp.Value {
	models := map[string]interp.Value{
		pflag + ".PFlagFromGoFlag": interp.Func(func(args []interp.Value) interp.Value { return args[0] }),
		"github.com/spf13/cobra.Command": interp.Func(func([]interp.Value) interp.Value {
			set := l.newSet(nil).(*flagSet)
			set.define("help", flagValue{typeName: "bool"})
			return methods{"Flags": returns(set), "PersistentFlags": returns(set)}
		}),
		// Of klog's flags, Kubernetes passes on only these.
		"k8s.io/klog/v2.InitFlags": interp.Func(func(args []interp.Value) interp.Value {
			if set, ok := interp.Plain(args[0]).(*flagSet); ok {
				set.define("v", flagValue{typeName: "Level"})
				set.define("vmodule", flagValue{typeName: "moduleSpec"})
			}
			return nil
		}),
		"github.com/google/cadvisor/lib/cadvisorflags.HousekeepingInterval": "housekeeping_interval",
		"strings.Replace":    interp.Func(replaceAll),
		"strings.ReplaceAll": interp.Func(replaceAll),
	}
	for _, pkg := range []string{"flag", pflag} {
		models[pkg+".CommandLine"] = l.commandLine
		models[pkg+".FlagSet"] = interp.Func(l.newSet)
		models[pkg+".NewFlagSet"] = interp.Func(l.newSet)
	}
	return models
}

func replaceAll(args []interp.Value) interp.Value {
	if text, known := interp.Plain(args[0]).(string); known {
		return strings.ReplaceAll(text, interp.Text(args[1]), interp.Text(args[2]))
	}
	return nil
}

// complete returns the set that the program parses, into which it has merged all others.
func (l *flagLibrary) complete() *flagSet {
	return slices.MaxFunc(l.sets, func(a, b *flagSet) int { return len(a.flags) - len(b.flags) })
}

// definer matches the methods that define a flag of a built-in type, such as StringSliceVarP.
var definer = regexp.MustCompile(
	`^((?:Bool|String|Duration|IPNet|IP|Int|Uint|Float)\d*(?:Slice|Array|ToString|ToInt)?)(Var)?P?$`)

func (s *flagSet) Member(name string) interp.Value {
	if match := definer.FindStringSubmatch(name); match != nil {
		typeName := strings.Replace(strings.ToLower(match[1][:1])+match[1][1:], "iP", "ip", 1)
		return interp.Func(func(args []interp.Value) interp.Value {
			if match[2] == "" {
				args = append([]interp.Value{&interp.Cell{}}, args...)
			}
			s.define(args[1], flagValue{typeName, args[0]})
			return args[0]
		})
	}
	switch name {
	case "Var", "VarP", "VarPF":
		return interp.Func(func(args []interp.Value) interp.Value { return s.define(args[1], args[0]) })
	case "AddFlag":
		return interp.Func(func(args []interp.Value) interp.Value { return s.add(args[0]) })
	case "AddFlagSet", "AddGoFlagSet":
		return interp.Func(func(args []interp.Value) interp.Value {
			return interp.Call(s.library.machine.Member(args[0], "VisitAll"), s.Member("AddFlag"))
		})
	case "VisitAll":
		return interp.Func(s.visitAll)
	case "Lookup":
		return interp.Func(func(args []interp.Value) interp.Value { return s.lookup(interp.Text(args[0])) })
	case "GetNormalizeFunc":
		return returns(interp.Func(func(args []interp.Value) interp.Value { return args[1] }))
	case "MarkDeprecated":
		return interp.Func(s.markDeprecated)
	}
	return nil
}

// normalName normalizes a flag's name, as every component does.
func normalName(name string) string { return strings.ReplaceAll(name, "_", "-") }

func (s *flagSet) define(name, value interp.Value) interp.Value {
	flag := interp.NewRecord(map[string]interp.Value{"Name": name, "Deprecated": "", "Value": value})
	return s.add(&interp.Cell{Value: flag})
}

func (s *flagSet) add(flag interp.Value) interp.Value {
	name := normalName(interp.Text(s.library.machine.Member(flag, "Name")))
	if name == "" {
		panic(upstreamError("cannot work out the name of a flag, in " + s.library.machine.Where()))
	}
	if s.flags[name] == nil {
		s.flags[name] = flag
	}
	return flag
}

func (s *flagSet) visitAll(args []interp.Value) interp.Value {
	for _, name := range slices.Sorted(maps.Keys(s.flags)) {
		interp.Call(args[0], s.flags[name])
	}
	return nil
}

func (s *flagSet) lookup(name string) interp.Value {
	name = normalName(name)
	if flag := s.flags[name]; flag != nil {
		return flag
	}
	if s != s.library.commandLine {
		return interp.Nil{}
	}
	if foreignFlags[name] == "" {
		where := s.library.machine.Where()
		panic(upstreamError("--" + name + " comes from a library: add it to foreignFlags, for " + where))
	}
	// The flag is not added to the set, because a component may merge the whole set into its own flags.
	return (&flagSet{s.library, map[string]interp.Value{}}).define(name, flagValue{typeName: foreignFlags[name]})
}

func (s *flagSet) markDeprecated(args []interp.Value) interp.Value {
	if flag, ok := interp.Plain(s.flags[normalName(interp.Text(args[0]))]).(*interp.Struct); ok {
		flag.Cells["Deprecated"].Value = "deprecated"
	}
	return interp.Nil{}
}

// globalFlags lists the flags that a package puts among the process's global flags just by being linked.
// They matter for kube-proxy, which takes all of those.
var globalFlags = map[string][]string{
	"k8s.io/component-base/version/verflag": {"version"},
	"github.com/google/cadvisor/machine":    {"boot-id-file", "machine-id-file"},
}

// foreignFlags gives the types of the flags that a component picks by name from the process's global flags,
// where a library or a package variable has put them.
var foreignFlags = map[string]string{
	"version": "version",

	// cAdvisor
	"application-metrics-count-limit": "int",
	"boot-id-file":                    "string",
	"container-hints":                 "string",
	"containerd":                      "string",
	"containerd-namespace":            "string",
	"enable-load-reader":              "bool",
	"event-storage-age-limit":         "string",
	"event-storage-event-limit":       "string",
	"global-housekeeping-interval":    "duration",
	"housekeeping-interval":           "duration",
	"log-cadvisor-usage":              "bool",
	"machine-id-file":                 "string",
	"storage-driver-buffer-duration":  "duration",
	"storage-driver-db":               "string",
	"storage-driver-host":             "string",
	"storage-driver-password":         "string",
	"storage-driver-secure":           "bool",
	"storage-driver-table":            "string",
	"storage-driver-user":             "string",

	// In-tree cloud providers
	"azure-container-registry-config":   "string",
	"cloud-provider-gce-l7lb-src-cidrs": "cidrs",
	"cloud-provider-gce-lb-src-cidrs":   "cidrs",

	// The DefaultTolerationSeconds admission plugin
	"default-not-ready-toleration-seconds":   "int",
	"default-unreachable-toleration-seconds": "int",
}
