package kube

import "go/types"

// IntOrString stands for the type of a schema that takes both.
const IntOrString = "integer or string"

// encodings are the schema types of the library's types that have their own JSON form.
var encodings = map[string]string{
	Time: "string", MicroTime: "string", MetaV1 + ".Duration": "string",
	Quantity: IntOrString, machinery + "/util/intstr.IntOrString": IntOrString,
}

// Encoding reports whether a type has a JSON form of its own, and returns its type in a schema if that is known.
func Encoding(named *types.Named) (schemaType string, own bool) {
	has := func(name string) bool {
		method, _, _ := types.LookupFieldOrMethod(named, true, nil, name)
		return method != nil
	}
	return encodings[TypeName(named)], has("MarshalJSON") || has("UnmarshalJSON") || has("MarshalText")
}

// IsResource reports whether controller-gen makes a CRD of a type.
func IsResource(t types.Type) bool { return HasKind(t) && embeds(t, ObjectMeta) }
