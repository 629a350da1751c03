package inventory

import "github.com/ctrlvet/ctrlvet/internal/kube"

// Code is a package's functions as a graph of values. It has no order of statements and no arithmetic.
// A pointer is the same as what it points to, and a slice, map or channel the same as its elements.
type Code struct {
	Nodes []Node
	Funcs []Func
	Types []Type
}

// A Ref is an index into Nodes.
type Ref int32

// The first two nodes of any Code.
const (
	Unknown Ref = iota
	Nothing
)

// An Op says how a node gets its value.
type Op uint8

// The ops. In[0] is written x.
const (
	OpUnknown  Op = iota
	OpUnion       // any of In
	OpConst       // the string or bool Name
	OpParam       // parameter Index of Func: 0 is the receiver, and type parameters follow the others
	OpObject      // a new struct of type Name, into which In are copied
	OpField       // field Name of x
	OpGlobal      // the variable Name
	OpLibrary     // the variable Name, whose value is not in sight; Index is 1 if its package declares kinds
	OpFunc        // the function Name, bound to x if there is one; Index is as for OpLibrary
	OpBox         // x in an interface, with type Name
	OpBoxAs       // In[1] in an interface, with the type that x names
	OpUnbox       // what x holds, where that has type Name
	OpKey         // x as the key of a map
	OpKeys        // the keys among x
	OpElements    // the rest of x
	OpTest        // those of x that pass Test
	OpWhen        // x, if each of the other In is a test that can pass
	OpCall        // x is the receiver or the function value, and the rest are as for OpParam
	OpResult      // result Index of the call x
	OpStore       // sets field Name of x to In[1]; Index is 1 in a literal
	OpSet         // sets the variable Name to x
)

// A Node is a value, a call or a store.
type Node struct {
	Op    Op
	Name  string
	Index int32
	In    []Ref
	// Func is the index in Funcs of the function that has the node.
	Func int32
	At   Span
	Call *Call
	Test *Test
}

// A Call is what a call node has besides its operands. The node's Name is the callee, or empty for a function value.
type Call struct {
	// Method is the name of a method. Interface is set if it is called through one, as by InterfaceOf.
	Method, Interface string
	Wire              kube.Wire
	// Kind is the Go type that a generated client or informer serves.
	Kind string
	// Config and Scheme are the places in In of the first operands of those types, plus one.
	Config, Scheme int8
	// InKinds says that the callee's package declares kinds.
	InKinds bool
	// Guards are tests that pass wherever the call is made.
	Guards []Ref
	// Switches are the tests of the receiver's fields that pass wherever the call is made.
	Switches []Switch
	// Subcommand is the word of the command line that selects the call's branch, after which the program ends.
	Subcommand string
	// ExpectsRefusal says that the caller asks whether its error is a Forbidden.
	ExpectsRefusal bool
}

// A Switch is a field of type bool, and the value that a branch needs it to have.
type Switch struct {
	Field string
	On    bool
	// Hook says that the field is a function instead, which is on if it is set.
	Hook bool
}

// A Test is a branch on a value's dynamic type, or on its being a constant.
type Test struct {
	// Types and Consts are alternatives. Interface is as by InterfaceOf.
	Types, Consts []string
	Interface     string
	Negated       bool
}

// A Func is a function with a body, or a literal.
type Func struct {
	Name string
	// Parent is the index in Funcs, plus one, of the function that has this literal.
	Parent int32
	// Receiver names the type of a method.
	Receiver string
	// Params counts the receiver's place and the ordinary parameters.
	Params  int32
	Results []Ref
	// Effects are the calls and stores, and the objects that matter by being made.
	Effects []Ref
	// Mentions are the functions that it uses as values, and Boxes the own types that it puts into an interface.
	Mentions, Boxes []string
	// HandsOver are the interfaces, as by InterfaceOf, through which a library may call what it is given here.
	HandsOver []string
	// SetsStatus names the API types whose status it may write.
	SetsStatus []string
}

// A Type is a named type with methods.
type Type struct {
	Name string
	// Methods maps each, written as in InterfaceOf, to the embedded field that has it, or to "" if the type declares it.
	Methods map[string]string
	// Embeds maps those fields to their types, unless they are interfaces.
	Embeds map[string]string
}
