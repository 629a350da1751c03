package flow

import "golang.org/x/tools/go/ssa"

// MaxBlocks is the size of the largest function that is executed.
const MaxBlocks = 50_000

// Past these bounds a value is Unknown, which is safe: it can't be a witness.
const (
	maxChoiceDepth   = 96  // nested choices that are listed case by case
	maxCaseSteps     = 400 // choices visited for one list
	maxExamples      = 16  // single cases picked from larger values
	maxComparedDepth = 24  // nested choices that are compared case by case
	maxNarrowing     = 16  // outer choices tried against the path at a read
	maxWalk          = 400 // values visited when searching inside one
	maxHavocWalk     = 64  // values visited when an unknown call gets one
	maxInvoking      = 3   // callbacks within callbacks
	maxPathWidth     = 6   // nodes for each variable of a path condition
)

// Past these bounds a call stays unknown, and so does what further passes of a loop change.
const (
	maxTargets   = 8      // of one call
	maxAsks      = 8      // of one function
	maxPasses    = 48     // of a loop whose count is known
	maxExploring = 8      // passes of another loop, while they reach new code
	maxUnrolling = 40_000 // steps for those passes
)

// Past these bounds a condition is vague.
const (
	maxOperation    = 400    // steps for combining two conditions
	reservePerBlock = 8      // steps that the operations past maxOperation share
	maxAtomSize     = 8      // nodes of a caller's condition that takes the place of a callee's variable
	maxSearch       = 10_000 // steps for finding a real path among those that have passed vague tests
	maxAbstraction  = 40_000 // steps for restating the conditions of a summary
)

// Bounds on a summary.
const (
	maxNodes          = 320
	maxNodeDepth      = 14
	maxValueCases     = 24
	maxAtoms          = 18
	maxChainAtoms     = 72 // if the conditions have few nodes for each
	maxBranches       = 120
	maxOutcomes       = 12 // classes of paths whose results and effects stay exactly related
	maxNeeds          = 24 // of each kind
	maxEffects        = 64
	maxLandmarks      = 48 // effects that are no writes
	maxEffectsPerRoot = 32
)

// needLimit returns the steps for placing a callee's need on the caller's paths. Map writes are few.
func needLimit(kind *EventKind) int {
	if kind == MapWrite {
		return 8 * maxOperation
	}
	return maxOperation
}

// workLimit returns the number of steps that executing or questioning fn may take.
func workLimit(fn *ssa.Function) int { return 3_000_000 + 1_000*len(fn.Blocks) }

// attemptLimit returns the steps for an execution that has a cheaper one to fall back on. A short
// function that needs more is lost in its callees' pointers, and its record would be too large to question.
func attemptLimit(fn *ssa.Function) int { return min(100_000+5_000*len(fn.Blocks), workLimit(fn)) }

// plainLimit is attemptLimit until a function meets an object. One that never does can only be
// wrong about its own maps and errors, which little work shows.
func plainLimit(fn *ssa.Function) int { return 4_000 + 80*len(fn.Blocks) }

// plainShare divides the bounds on a summary for such a function.
const plainShare = 4

// bound returns one of those bounds.
func (f *Func) bound(limit int) int {
	if f.plain {
		return limit / plainShare
	}
	return limit
}

// meetObject lifts the limits of a plain function.
func (f *Func) meetObject() {
	if f.plain = false; f.Hears != Nothing && f.instr != nil {
		f.Allow(f.Left() + attemptLimit(f.SSA))
	}
}
