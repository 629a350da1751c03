package flow

import (
	"go/token"
	"iter"
	"slices"
	"sort"

	"golang.org/x/tools/go/ssa"

	"github.com/ctrlvet/ctrlvet/internal/engine/ssautil"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
)

// A Reach says whether callers hear of an event.
type Reach uint8

const (
	// Local events stay in their function.
	Local Reach = iota
	// Need events are replayed in callers if their first argument comes from an input.
	Need
	// ValueNeed is a Need that stands on the call if its argument is the input itself.
	ValueNeed
	// HeldNeed is replayed for each input that its argument holds, however deep.
	HeldNeed
	// Effect is replayed like a Need, and keeps its order and its tie to the function's results.
	Effect
)

// An EventKind is a sort of event. Kinds are compared by address.
type EventKind struct {
	name  string
	reach Reach
	text  string
}

var eventKinds = map[string]*EventKind{}

// NewEventKind registers a kind during initialisation. text describes its events in a trace.
func NewEventKind(name string, reach Reach, text string) *EventKind {
	eventKinds[name] = &EventKind{name, reach, text}
	return eventKinds[name]
}

// KindOf returns the kind of event that a step of a summary replays.
func KindOf(step summary.Step) *EventKind { return eventKinds[step.Kind] }

// The events of the language, with their arguments.
var (
	Deref    = NewEventKind("deref", ValueNeed, "it is dereferenced here")    // pointer
	MapWrite = NewEventKind("mapwrite", ValueNeed, "the map is written here") // map
	Loaded   = NewEventKind("load", Need, "it is used here")                  // place; only if the Library cares
	Assert   = NewEventKind("assert", Need, "its type is asserted here")      // interface; only the form that panics
	Keep     = NewEventKind("keep", HeldNeed, "it is kept here")              // value sent, or given to go or to a package variable
	Write    = NewEventKind("write", Effect, "it is changed here")            // place, value
	Quiet    = NewEventKind("quiet", Effect, "")                              // place, value; a model's write
	Foreign  = NewEventKind("foreign", Effect, "")                            // place, value; a callee's write to what it made
	Havoc    = NewEventKind("havoc", Effect, "")                              // place, value; an unknown call may have written
	Hidden   = NewEventKind("hidden", Effect, "")                             // nothing; a write that a summary can't name, or a call of any function
	Copied   = NewEventKind("copy", Effect, "")                               // the Copy
	invoke   = NewEventKind("invoke", Effect, "")                             // function, Outcome, arguments
	Yielded  = NewEventKind("yield", Effect, "")                              // function, and the taint of the loop that calls it
	Called   = NewEventKind("call", Local, "")                                // arguments; see Event.Call
	Deferred = NewEventKind("defer", Local, "")                               // function and arguments
	Compared = NewEventKind("compare", Local, "")                             // operands of == or !=
	Probed   = NewEventKind("probe", Local, "")                               // interface and ok of a comma-ok assertion
	Carried  = NewEventKind("carry", Local, "")                               // value that a variable takes into the next pass; Instr is its phi
	Returned = NewEventKind("return", Local, "")                              // results
)

// An Event is something that happens on some paths of a function, or in what it calls.
type Event struct {
	Kind *EventKind
	// Note is free for the kind's use.
	Note string
	Args []*Value
	Cond Cond
	Time int
	// Instr is the instruction of this function that caused the event.
	Instr ssa.Instruction
	Call  *Call
	Loop  *Loop
	// Loose is set on a need whose condition has lost tests that a caller might have decided.
	Loose bool
	// Async is set on what a goroutine does, at a time that is not known.
	Async bool
	// Later is set from the second pass of a loop on. Repeat is, if that only does again what stands for all passes.
	Later, Repeat bool
	// Trail leads from Instr into the callee where it happened. It is nil if it happened at Instr.
	Trail *Trail
	// Stand is where a finding belongs: the event's own place, but the call that leaves the
	// package or that passes the bad value itself. Entry is the call that passes the object.
	Stand, Entry token.Pos

	replayed bool
	// inCallback is set if Stand is the call of a parameter, for which callers put their own call.
	inCallback bool
}

// Own reports whether the event happened in the function itself, and not in a callee.
func (e *Event) Own() bool { return !e.replayed }

// IsCallback reports whether events of the kind call a function that only the callers know, which is their first argument.
func (k *EventKind) IsCallback() bool { return k == invoke }

// During returns those of the events, which are oldest first, that happen from one time until just before another.
func During(events []*Event, from, before int) []*Event {
	events = events[sort.Search(len(events), func(i int) bool { return events[i].Time >= from }):]
	return events[:sort.Search(len(events), func(i int) bool { return events[i].Time >= before })]
}

// Before returns the last event before the given time, or nil. Its instruction made the values of that time.
func (f *Func) Before(time int) *Event {
	if earlier := During(f.Events, 0, time); len(earlier) > 0 {
		return earlier[len(earlier)-1]
	}
	return nil
}

// Emit records an event at the current point.
func (f *Func) Emit(kind *EventKind, args ...*Value) *Event { return f.EmitNote(kind, "", args...) }

// EmitNote is Emit with a note.
func (f *Func) EmitNote(kind *EventKind, note string, args ...*Value) *Event {
	e := &Event{Kind: kind, Note: note, Args: args, Cond: f.path}
	f.record(e)
	f.lib.Observe(f, e)
	return e
}

func (f *Func) record(e *Event) {
	f.Spend(1)
	f.clock++
	e.Time, e.Instr, e.Loop, e.Repeat = f.clock, f.instr, f.loop, f.repeat
	for loop := f.loop; loop != nil; loop = loop.Parent {
		e.Later = e.Later || loop.pass > 0
	}
	e.Async = e.Async || f.async
	if !e.Stand.IsValid() && !f.isWrapper() {
		e.Stand = ssautil.Pos(f.instr)
	}
	if !e.Entry.IsValid() && !f.isWrapper() {
		e.Entry = ssautil.Pos(f.instr)
	}
	f.Events = append(f.Events, e)
}

// Steps returns the trail of e, down to and including the place where it happened.
func (e *Event) Steps() *Trail {
	if e.Trail != nil {
		return e.Trail
	}
	trail := &Trail{Text: e.Kind.text, Subject: e.Note}
	trail.Site.Pos = e.Stand
	return trail
}

// All yields the events of the given kinds, oldest first.
func (f *Func) All(kinds ...*EventKind) iter.Seq[*Event] {
	return func(yield func(*Event) bool) {
		for _, e := range f.Events {
			if slices.Contains(kinds, e.Kind) && !yield(e) {
				return
			}
		}
	}
}

// Any reports whether an event of a kind passes a test.
func (f *Func) Any(kind *EventKind, test func(*Event) bool) bool {
	return slices.ContainsFunc(f.Events, func(e *Event) bool { return e.Kind == kind && test(e) })
}
