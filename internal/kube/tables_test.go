package kube

import (
	"go/types"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// A library is a set of real packages, by path.
type library map[string]*types.Package

func load(t *testing.T, dir string, patterns ...string) library {
	t.Helper()
	// Reading it also has go test run again when a version changes.
	if _, err := os.ReadFile(dir + "/go.mod"); err != nil {
		t.Fatal(err)
	}
	config := &packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes, Env: append(os.Environ(), "GOWORK=off")}
	loaded, err := packages.Load(config, patterns...)
	if err != nil {
		t.Fatal(err)
	}
	lib := library{}
	for _, p := range loaded {
		for _, err := range p.Errors {
			t.Error(err)
		}
		lib[p.PkgPath] = p.Types
	}
	return lib
}

// qualifiedName matches an import path, whose last element has no dot but that of a version, and the rest.
var qualifiedName = regexp.MustCompile(`^((?:.*/)?[^.]+(?:\.v\d+)?)\.(.+)$`)

func split(name string) (path, rest string) {
	match := qualifiedName.FindStringSubmatch(name)
	return match[1], match[2]
}

// find returns the named object, field or method. It fails the test and returns nil if there is none.
func (lib library) find(t *testing.T, name string) types.Object {
	t.Helper()
	path, rest := split(name)
	outer, member, isMember := strings.Cut(rest, ".")
	var object types.Object
	if pkg := lib[path]; pkg != nil {
		if object = pkg.Scope().Lookup(outer); object != nil && isMember {
			object, _, _ = types.LookupFieldOrMethod(object.Type(), true, pkg, member)
		}
	}
	if object == nil {
		t.Errorf("%s does not exist", name)
	}
	return object
}

// checkCallees checks that a call of each name is looked up by that name. That of a promoted method is not.
func (lib library) checkCallees(t *testing.T, names []string) {
	t.Helper()
	for _, name := range names {
		if callee := lib.find(t, name); callee != nil {
			if _, callable := callee.Type().Underlying().(*types.Signature); !callable {
				t.Errorf("%s is no function", name)
			} else if Name(callee) != name {
				t.Errorf("%s is declared as %s", name, Name(callee))
			}
		}
	}
}

func namesIn(groups []Group) (names []string) {
	for _, group := range groups {
		for name := range strings.FieldsSeq(group.Names) {
			names = append(names, group.Package+"."+name)
		}
	}
	return names
}

func pathsOf(names []string) (paths []string) {
	for _, name := range names {
		path, _ := split(name)
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func keys(tables ...map[string]bool) (all []string) {
	for _, table := range tables {
		all = slices.AppendSeq(all, maps.Keys(table))
	}
	return all
}

const typedClients = "k8s.io/client-go/kubernetes/typed/"

func TestTablesMatchTheLibraries(t *testing.T) {
	callees := slices.Concat(namesIn(Functions), namesIn(frameworks), keys(otherReaders, handlerTakers, objectsOnly))
	for _, tree := range conditionTrees {
		callees = append(callees, tree+".Set", tree+".Get")
	}
	typeNames := append(keys(values, metaReceivers, madeOnce, cachingReaders), ListMeta, Namespace, VolumeClaim, Tombstone, Result, Request, NoDeepCopy,
		ClientListOptions, DeletedObject, Condition, LabelSelector, ListOptions, Patch, OptimisticLock, ValidationErrors)
	pointers := keys(demanded)
	for owner, fields := range defaulted {
		for field := range strings.FieldsSeq(fields) {
			pointers = append(pointers, builtIn+owner+"."+field)
		}
	}
	// Older versions declare this one in the package client, which now has an alias.
	callees = slices.DeleteFunc(callees, func(name string) bool { return name == Client+".FieldIndexer.IndexField" })
	lib := load(t, "../../testdata/libraries", append(pathsOf(slices.Concat(callees, typeNames, pointers)), typedClients+"...")...)

	lib.checkCallees(t, callees)
	for _, name := range typeNames {
		if object := lib.find(t, name); object != nil && TypeName(object.Type()) != name {
			t.Errorf("%s is declared as %s", name, TypeName(object.Type()))
		}
	}
	for _, name := range pointers {
		if field := lib.find(t, name); field != nil {
			if _, ok := field.Type().(*types.Pointer); !ok {
				t.Errorf("%s is no pointer", name)
			}
		}
	}
	for field := range metaFields {
		for _, name := range []string{ObjectMeta + "." + field, MetaV1 + ".Object.Get" + field, MetaV1 + ".Object.Set" + field} {
			lib.find(t, name)
		}
	}
	lib.find(t, ApplyPatch)
	for _, tree := range conditionTrees {
		for name, want := range map[string]Op{tree + ".Set": MarkCondition, tree + ".Get": Inspect} {
			if fn := lib.find(t, name); fn != nil && OpOrShapeOf(fn) != want {
				t.Errorf("%s is not recognised", name)
			}
		}
	}
	lib.checkStatusKinds(t)
	lib.checkMembers(t)
}

// checkMembers checks the names of fields and methods that stand alone.
func (lib library) checkMembers(t *testing.T) {
	for owner, members := range map[string][]string{
		builtIn + "core/v1.Service":                     {SpecField, StatusField, TypeMetaField, ObjectMetaField},
		builtIn + "core/v1.ServiceList":                 {ItemsField},
		builtIn + "core/v1.ServiceSpec":                 {SelectorField},
		builtIn + "core/v1.ResourceRequirements":        {RequestsField},
		Condition:                                       {keyFields["conditions"]},
		MetaV1 + ".OwnerReference":                      {keyFields["ownerReferences"]},
		builtIn + "core/v1.VolumeMount":                 {keyFields["volumeMounts"]},
		Unstructured:                                    {ContentField},
		ObjectMeta:                                      {NameField, NamespaceField, UIDField, VersionField, LabelsField, AnnotationsField, FinalizersField, OwnerReferencesField},
		ListOptions:                                     {LabelSelectorField},
		Client + ".Client":                              {SubResourceMethod},
		typedClients + "core/v1.PodInterface":           {UpdateStatusMethod, ApplyStatusMethod},
		builtIn + "core/v1.ReplicationControllerSpec":   {TemplateField},
		ClientListOptions:                               LabelOptions,
		DeletedObject:                                   {DeletedField, MissedField},
		machinery + "/labels":                           {AllLabels},
		APIErrors:                                       {"Is" + ConflictReason},
		Cache + ".ResourceEventHandlerFuncs":            {DeleteField},
		Cache + ".FilteringResourceEventHandler":        {FilterField},
		controllerRuntime + "/pkg/reconcile.Reconciler": {ReconcileMethod},
	} {
		for _, member := range members {
			lib.find(t, owner+"."+member)
		}
	}
}

// checkStatusKinds checks that a kind is listed only if its typed client can update its status.
func (lib library) checkStatusKinds(t *testing.T) {
	for kind := range statusKinds {
		var found bool
		for path, pkg := range lib {
			if client := pkg.Scope().Lookup(kind + "Interface"); client != nil && strings.HasPrefix(path, typedClients) {
				found = lib.find(t, path+"."+client.Name()+".UpdateStatus") != nil
			}
		}
		if !found {
			t.Errorf("no typed client updates the status of a %s", kind)
		}
	}
}

func TestRetiredFunctionsMatchOldLibraries(t *testing.T) {
	names := namesIn(retired)
	load(t, "../../testdata/libraries/retired", pathsOf(names)...).checkCallees(t, names)
}

func TestNoFunctionIsListedTwice(t *testing.T) {
	listed := map[string]bool{}
	for _, name := range namesIn(slices.Concat(Functions, frameworks, retired)) {
		if listed[name] {
			t.Errorf("%s is listed twice", name)
		}
		listed[name] = true
	}
}
