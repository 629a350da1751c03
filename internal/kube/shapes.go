package kube

import (
	"go/types"
	"slices"
	"strings"
)

// OpOf returns what a function, method or package variable does, wherever it is declared.
func OpOf(callee types.Object) Op {
	if op := opByName[Name(callee)]; op != None || callee.Pkg() == nil {
		return op
	}
	name, path := callee.Name(), callee.Pkg().Path()
	switch {
	case under(path, assertions):
		return Assertion
	case under(path, loggers) && (strings.HasPrefix(name, "Fatal") || strings.HasPrefix(name, "Panic")):
		return Fatal
	}
	method, ok := callee.(*types.Func)
	if !ok {
		return None
	}
	if op := configurationOp(method); op != None || method.Signature().Recv() == nil {
		return op
	}
	switch params, results := method.Signature().Params().Len(), method.Signature().Results().Len(); {
	case (name == "DeepCopy" || name == "DeepCopyObject") && params == 0 && results == 1:
		return DeepCopy
	case name == "DeepCopyInto" && params == 1 && results == 0:
		return DeepCopyInto
	case !metaReceivers[TypeName(method.Signature().Recv().Type())]:
	case name == "GetObjectMeta":
		return MetaAccessor
	case strings.HasPrefix(name, "Get") && metaFields[name[3:]]:
		return MetaGet
	case strings.HasPrefix(name, "Set") && metaFields[name[3:]]:
		return MetaSet
	}
	return None
}

var (
	metaReceivers = set(ObjectMeta, MetaV1+".Object", MetaV1+".ObjectMetaAccessor", Unstructured)
	metaFields    = set("Name", "GenerateName", "Namespace", "UID", "ResourceVersion", "Generation", "CreationTimestamp",
		"DeletionTimestamp", "DeletionGracePeriodSeconds", "Labels", "Annotations", "Finalizers", "OwnerReferences", "ManagedFields")
)

// ShapeOf recognises a method of a client, a lister or an informer by its signature, since those are
// generated for each resource and declared again by projects. It also knows the helpers of frameworks.
// It is for functions whose code is not known.
func ShapeOf(method *types.Func) Op {
	signature := method.Signature()
	results := signature.Results()
	if op := frameworkOp(method); op != None || signature.Recv() == nil {
		return op
	}
	if !ReturnsError(signature) {
		return accessorOp(method)
	}
	if results.Len() == 2 && TypeName(results.At(0).Type()) == Cache+".ResourceEventHandlerRegistration" {
		return AddHandler
	}
	var params []string
	for param := range signature.Params().Variables() {
		params = append(params, TypeName(param.Type()))
	}
	if results.Len() == 1 && len(params) > 1 && params[0] == "context.Context" {
		if op := clientOp(method, params); op != None {
			return op
		}
	}
	return generatedOp(method, params)
}

// OpOrShapeOf returns what a library's function does, by its name or else by its signature.
func OpOrShapeOf(callee types.Object) Op {
	method, ok := callee.(*types.Func)
	if op := OpOf(callee); op != None || !ok {
		return op
	}
	return ShapeOf(method)
}

// WrapsError reports whether callee, which may be nil, only makes an error around others.
func WrapsError(callee types.Object) bool {
	return callee != nil && slices.Contains([]Op{Errorf, FlatErrorf, WrapError, JoinErrors, Aggregate}, OpOf(callee))
}

// ReturnsError reports whether the last result is an error.
func ReturnsError(signature *types.Signature) bool {
	results := signature.Results()
	return results.Len() > 0 && TypeName(results.At(results.Len()-1).Type()) == "error"
}

func clientOp(method *types.Func, params []string) Op {
	name := method.Name()
	isObject := func(i int) bool {
		if i >= len(params) {
			return false
		}
		t := method.Signature().Params().At(i).Type()
		return types.IsInterface(t) && (IsObject(t) || params[i] == Client+".ObjectList" || params[i] == machinery+"/runtime.Object")
	}
	switch {
	// Get took no options before controller-runtime 0.13.
	case name == "Get" && params[1] == machinery+"/types.NamespacedName" && isObject(2) && (len(params) == 3 || isClients(method)):
		return ClientGet
	case !isClients(method):
	case name == "Apply" && params[1] == machinery+"/runtime.ApplyConfiguration":
		return ClientApply
	case !isObject(1) || isObject(2):
	case name == "List":
		return ClientList
	case name == "Create" || name == "Update" || name == "Patch" || name == "Delete":
		return ClientWrite
	}
	return None
}

// isClients reports whether the client can be behind a method. One that takes other options, or none,
// may send both the spec and the status, or nothing at all.
func isClients(method *types.Func) bool {
	return method.Pkg().Path() == Client || strings.HasPrefix(optionsOf(method.Signature()), Client+".")
}

// optionsOf returns the name of the type of a function's variadic arguments, or "".
func optionsOf(signature *types.Signature) string {
	if params := signature.Params(); signature.Variadic() {
		if list, ok := params.At(params.Len() - 1).Type().(*types.Slice); ok {
			return TypeName(list.Elem())
		}
	}
	return ""
}

func generatedOp(method *types.Func, params []string) Op {
	name, signature := method.Name(), method.Signature()
	has := func(options string) bool { return slices.Contains(params, MetaV1+"."+options) }
	if signature.Results().Len() == 1 && name == "Delete" && has("DeleteOptions") {
		return TypedDelete
	}
	if signature.Results().Len() != 2 {
		return None
	}
	result := signature.Results().At(0).Type()
	if slice, ok := result.Underlying().(*types.Slice); ok {
		if name == "List" && len(params) == 1 && params[0] == machinery+"/labels.Selector" && isObjectPointer(slice.Elem()) {
			return ListerList
		}
		return None
	}
	switch {
	case name == "List" && has("ListOptions") && Named(result) != nil:
		return TypedList
	case !isObjectPointer(result):
	case name == "Get" && has("GetOptions"):
		return TypedGet
	case name == "Get" && len(params) == 1 && isLister(signature.Recv().Type()):
		return ListerGet
	case name == "Patch" && slices.Contains(params, PatchType):
		return TypedWrite
	case (name == "Apply" || name == ApplyStatusMethod) && has("ApplyOptions") && len(params) == 3 && IsConfiguration(params[1]):
		return TypedApply
	case name == "Create" || name == "Update" || name == "UpdateStatus":
		// Before client-go 0.18 these took the object alone.
		if slices.Contains(params, TypeName(result)) && (has("CreateOptions") || has("UpdateOptions") || len(params) == 1) {
			return TypedWrite
		}
	}
	return None
}

func isObjectPointer(t types.Type) bool {
	pointer, ok := types.Unalias(t).(*types.Pointer)
	return ok && IsObject(pointer.Elem())
}

func isLister(receiver types.Type) bool {
	list, _, _ := types.LookupFieldOrMethod(receiver, true, nil, "List")
	method, ok := list.(*types.Func)
	return ok && ShapeOf(method) == ListerList
}

// WritesStatus reports whether a method with this receiver is one of what a client's Status method returns.
func WritesStatus(receiver types.Type, method *types.Signature) bool {
	name := TypeName(receiver)
	return name == Client+".StatusWriter" || name == Client+".SubResourceWriter" || name == Client+".SubResourceClient" ||
		strings.HasPrefix(optionsOf(method), Client+".SubResource")
}

// accessorOp recognises GetStatus, SetConditions and their like in an interface.
func accessorOp(method *types.Func) Op {
	name, signature := method.Name(), method.Signature()
	switch params, results := signature.Params().Len(), signature.Results().Len(); {
	case !types.IsInterface(signature.Recv().Type()) || len(name) < len("Get"):
	case !strings.HasPrefix(name[len("Get"):], StatusField) && !strings.HasSuffix(name, ConditionsField):
	case strings.HasPrefix(name, "Get") && params == 0 && results == 1:
		return StatusGet
	case strings.HasPrefix(name, "Set") && params == 1 && results == 0:
		return StatusSet
	}
	return None
}
