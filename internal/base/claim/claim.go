// Package claim describes a finding that holds only if nothing elsewhere in the program speaks against it.
// An analyzer makes the claim, the cache keeps it, and the whole-program stage judges it.
package claim

// A Claim says that an object without an optional field reaches a dereference of it.
type Claim struct {
	// Path leads to the field from the object, or from as near to it as is known.
	Path []Field
	// Object names the object's type, if Path starts there.
	Object string
	Phase  Phase
	Role   Role
	// Func names the top-level function in which the object comes into sight.
	Func string
	// Given says that the function gets the object from own code, which may have looked at it.
	Given bool
	// Fills says that the function is a defaulter, whose own defaults have not come in time.
	Fills bool
	// InStatus is set for a field of the status, and Walked for one in an element of a list that a loop goes through.
	InStatus, Walked bool
	// Branches are the tests of the object's other fields on the way.
	Branches []Branch
	// Loose says that there may be more of them.
	Loose bool
	// Way has the calls that lead to the dereference, and then that.
	Way []Line
}

// Field returns the optional field.
func (c *Claim) Field() Field { return c.Path[len(c.Path)-1] }

// IsSupport reports whether c, which may be nil, only tells of the origin of another.
func (c *Claim) IsSupport() bool { return c != nil && c.Role == Supports }

// A Field is one of a named struct. JSON is empty for one that is inlined.
type Field struct{ Owner, Name, JSON string }

// A Phase says how far the object has come on its way into the cluster.
type Phase uint8

// The phases, the latest first.
const (
	Stored     Phase = iota
	Validating       // it has its defaults, and may be invalid
	Defaulting       // it is as the user wrote it, but for the defaults of its CRD
)

// A Role says what becomes of a claim that holds.
type Role uint8

// The roles.
const (
	// Stands is a finding.
	Stands Role = iota
	// Awaits is a finding if a claim that Supports it holds too: its own package does not show where the object comes from.
	Awaits
	// Supports is made by a caller, whose trace goes through the place of one that Awaits.
	Supports
)

// A Test asks whether a field has a value.
type Test struct {
	Field Field
	// Value is a string constant, or Zero.
	Value string
}

// Zero stands for nil, false, 0, the empty string and a collection with nothing in it.
const Zero = ""

// A Branch is a test on the way, and how it can come out there.
type Branch struct {
	Test
	MayPass, MayFail bool
}

// A Line is one of a file, which is named without its directory.
type Line struct {
	File   string
	Number int
}
