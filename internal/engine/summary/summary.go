// Package summary is the stored form of what a function returns, needs, changes and keeps.
// A summary stands alone: what is encoded refers to no other fact and to no go/types object.
package summary

import (
	"go/token"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
)

// A Kind says what sort of term a value is.
type Kind uint8

// The kinds of values.
const (
	Unknown  Kind = iota // nothing is known
	Input                // parameter or captured variable number Int
	Outcome              // the results of calling a function that was an input
	Global               // the address of the package variable Text
	Zero                 // the zero value; with a Trail, a witness
	Const                // the integer Int or the string Text
	Truth                // a boolean: Cond
	Choice               // Args[0] where Cond holds, else Args[1]
	Fresh                // a new pointer, map or slice; Args are its first content and a slice's length
	Part                 // a field, element or the content of Args[0]
	Address              // the address of a field or element of what Args[0] points to
	Snapshot             // what Args[0] pointed to at one time
	Record               // Args[0], with Fields replaced by the other Args
	Copy                 // a deep copy of Args[0]
	Echo                 // Args[0] after a round trip that drops what is empty
	Blur                 // Args[0] after a call that may have changed it
	Closure              // a function; Args are what it captures
	Derived              // the result of operation Tag on Args
	Mark                 // an origin that the library model names by Tag
)

// A Node is a value. Args are indices of Nodes.
type Node struct {
	Kind   Kind
	NonNil bool
	// Travels is set on a Mark that stays with whatever is made of it.
	Travels   bool
	Type      *Type
	Tag, Text string
	Int       int64
	Cond      bdd.Cond
	Args      []int
	// Fields holds the one field of a Part or Address; without one, Args[1] is the index.
	Fields []*Field
	Trail  *Trail
	// Summary is that of a Closure. Code says more about it, within its package.
	Summary *Summary
	Code    any
}

// A Test is what a condition's variable stands for.
type Test uint8

// The tests, on the nodes A and B of an Atom.
const (
	Free  Test = iota // a choice that callers can't see into
	Vague             // a condition that was too costly to keep
	Nil               // A is nil
	Holds             // A is true
	Empty             // the slice A has no elements
	Equal             // A == B
	Less              // A < B
)

// An Atom is a variable of the summary's conditions.
type Atom struct {
	Test Test
	A, B int
}

// A Branch is a condition: Then where Atom holds, and Else elsewhere.
// In a summary, the bdd.Cond 2(i+1) is Branches[i].
type Branch struct {
	Atom       int
	Then, Else bdd.Cond
}

// A Step is something that the function does, which each caller replays on its own values.
type Step struct {
	Kind, Note string
	Effect     bool
	// Loose and Async are those of the event.
	Loose, Async bool
	Cond         bdd.Cond
	Args         []int
	// Stand and Entry are those of the event. They are unset in other packages.
	Stand, Entry token.Pos
	Trail        *Trail
}

// A Summary describes one function in terms of its inputs.
type Summary struct {
	Nodes    []Node
	Atoms    []Atom
	Branches []Branch
	Steps    []Step
	Results  []int
	// Returns is the condition under which the function returns at all.
	Returns bdd.Cond
	// Params counts the inputs that are parameters; captured variables follow them.
	Params int
	// Asks are the inputs that decide what the function calls, and Partial is set while a cycle of calls
	// is being worked out. Other packages get neither.
	Asks    []int
	Partial bool
	// Acts is set if the function may do something that Steps and Results don't show.
	Acts bool
	// Strays is set if it may change memory of its callers that Steps don't show.
	Strays bool
}
