package model

import (
	"slices"

	"github.com/ctrlvet/ctrlvet/internal/engine/bdd"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/engine/summary"
	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// Verbs of requests, as traces name them.
const (
	Get            = "Get"
	Create         = "Create"
	Update         = "Update"
	Patch          = "Patch"
	Delete         = "Delete"
	UpdateStatus   = "Status().Update"
	PatchStatus    = "Status().Patch"
	CreateOrUpdate = "CreateOrUpdate"
	// The object of these two is an apply configuration.
	Apply       = "Apply"
	ApplyStatus = "Status().Apply"
)

// A Request is a Requested event. It comes before any effect on the object.
type Request struct {
	*flow.Event
	Verb   string
	Object *flow.Value
	// Replaces is the condition under which the server's answer is decoded into Object.
	Replaces flow.Cond
	// Base is what a merge patch is computed against, if that is known.
	Base *flow.Value
}

// RequestOf returns the request that a Requested event records.
func RequestOf(f *flow.Func, e *flow.Event) Request {
	r := Request{Event: e, Verb: e.Note, Object: f.Only(e.Args[0], e.Cond), Replaces: f.And(e.Cond, f.Holds(e.Args[1]))}
	if r.Object == nil {
		r.Object = e.Args[0]
	}
	if len(e.Args) > 2 {
		r.Base = f.Only(e.Args[2], e.Cond)
	}
	return r
}

// Bases lists what the base of a merge patch can be.
func (r Request) Bases(f *flow.Func) []flow.Case {
	if len(r.Args) <= 2 {
		return nil
	}
	return f.Cases(r.Args[2], r.Cond)
}

// IsMerge reports whether the request is a patch that is computed from the object.
func (r Request) IsMerge() bool { return r.Base != nil && r.Base.Field() != baseField }

// WritesStatus reports whether the request goes to the status subresource.
func (r Request) WritesStatus() bool {
	return r.Verb == UpdateStatus || r.Verb == PatchStatus || r.Verb == ApplyStatus
}

var (
	// FailedField holds the Failed mark of an object that a request has left empty.
	FailedField = ghost("failed", pointerType)
	baseField   = ghost("base", pointerType)
)

func (m modelled) fetched(tag string, t *flow.Type) *flow.Value {
	text := "the object comes from %s, with the fields that the server omitted unset"
	if tag == Cached {
		text = "%s returns the informer's own object"
	}
	return m.Mark(tag, t, m.Here(text, m.Name()))
}

// A key names one object of a type. It has a uid if it is taken from an object.
type key struct{ namespace, name, uid *flow.Value }

// named gives an object the key that it was asked for by, which tells later what it is.
func (m modelled) named(object *flow.Value, k key) *flow.Value {
	meta := m.Record(m.Part(object, Meta), []*flow.Field{NameField, namespaceField}, k.name, k.namespace)
	return m.Record(object, []*flow.Field{Meta}, meta)
}

func (m modelled) failure(verb string) *flow.Value {
	return m.Mark(Failed, pointerType, m.Here("if this %s fails, the object stays empty", verb))
}

func (m modelled) keyOf(object *flow.Value) key {
	read := func(field *flow.Field) *flow.Value { return m.Read(m.Address(object, Meta, field)) }
	return key{read(namespaceField), read(NameField), read(uidField)}
}

func (m modelled) clientGet() *flow.Value {
	name, object, ok := key{namespace: m.Part(m.Args[2], namespaceField), name: m.Part(m.Args[2], NameField)}, m.Args[3], m.Maybe()
	tag, _ := m.options(4)
	m.Acts()
	m.EmitNote(Requested, Get, object, m.Bool(ok))
	m.When(ok, func() { m.Set(object, m.named(m.fetched(tag, object.Type.Element()), name)) })
	m.When(ok.Not(), func() { m.Set(m.Address(object, FailedField), m.failure(Get)) })
	return m.requestError(ok, Get, name, m.Part(object, flow.TypeName))
}

func (m modelled) clientWrite() *flow.Value {
	verb, object, ok := m.Name(), m.Args[2], m.Maybe()
	m.Acts()
	if kube.WritesStatus(m.Receiver, m.Signature) {
		if namesOtherSubresource(m.Args[0]) || verb != Update && verb != Patch {
			m.Havoc(object)
			return nil
		}
		verb = "Status()." + verb
	}
	name := m.keyOf(object)
	args := []*flow.Value{object, m.Bool(m.And(ok, truth(verb != Delete)))}
	var patches []*flow.Value
	if patch := m.argOfType(kube.Patch); patch != nil {
		patches = append(patches, patch)
		args = append(args, m.baseOf(patch, object), m.Part(patch, lockedField))
	}
	if verb != Create {
		m.relyOn(object, NameField)
	}
	m.EmitNote(Requested, verb, args...)
	if verb != Delete {
		m.When(ok, func() { m.Set(object, m.echo(object, verb)) })
	}
	if verb == Create {
		return m.errorUnless(ok)
	}
	return m.requestError(ok, verb, name, m.Part(object, flow.TypeName), patches...)
}

// createsInstead reports whether the request of a NotFound makes the object if it is absent. Only a helper's caller may know.
func createsInstead(f *flow.Func, notFound *flow.Value, under flow.Cond) bool {
	switch notFound.Text {
	case Update, UpdateStatus:
		return f.Every(notFound.Args[1], under, func(name flow.Case) bool { return kube.CreatesOnUpdate(name.Value.Text) })
	case Patch:
		const patch = 4
		return len(notFound.Args) > patch && f.Every(notFound.Args[patch], under, func(c flow.Case) bool { return isApply(c.Value) })
	}
	return false
}

// SentToSubresource returns the object that a call updates or patches through another subresource than the status, or nil.
func SentToSubresource(call *flow.Call) *flow.Value {
	if call.Callee == nil || call.Name() != Update && call.Name() != Patch || kube.OpOrShapeOf(call.Callee) != kube.ClientWrite ||
		!kube.WritesStatus(call.Receiver, call.Signature) || !namesOtherSubresource(call.Args[0]) {
		return nil
	}
	return call.Args[2]
}

func namesOtherSubresource(writer *flow.Value) bool {
	return writer.Text == kube.SubResourceMethod && (len(writer.Args) != 2 || writer.Args[1].Kind != summary.Const || writer.Args[1].Text != kube.StatusName)
}

func truth(holds bool) flow.Cond {
	if holds {
		return bdd.True
	}
	return bdd.False
}

func (m modelled) echo(object *flow.Value, verb string) *flow.Value {
	return m.Echo(m.Read(object), m.Here("%s gives back the server's version, in which empty maps are nil", verb))
}

func (m modelled) createOrUpdate() *flow.Value {
	object := m.Args[2]
	m.Acts()
	exists := m.Maybe()
	m.EmitNote(Requested, CreateOrUpdate, object, m.Bool(exists))
	m.When(exists, func() { m.Set(object, m.named(m.fetched(Fetched, object.Type.Element()), m.keyOf(object))) })
	err := m.Zero(errorType, nil)
	if m.last().Kind != summary.Zero {
		err = m.invoke()
	}
	m.Set(object, m.named(m.Unknown(object.Type.Element()), m.keyOf(object)))
	return m.Tuple(m.Unknown(m.resultType(0)), m.Choice(m.Nil(err), m.errorUnless(m.Maybe()), err))
}

func (m modelled) mergeFrom() *flow.Value {
	return m.Record(m.Something(m.resultType(0)), []*flow.Field{baseField, lockedField}, m.Args[0], m.locks())
}

// typedResult returns content where ok holds, and elsewhere what the client returns with an error.
func (m modelled) typedResult(ok flow.Cond, content *flow.Value) *flow.Value {
	t := m.resultType(0)
	if t.Named(kube.Unstructured) {
		// The dynamic client, or a project's wrapper of it.
		return m.Choice(ok, m.Fresh(t, content), m.failedNil())
	}
	failure := m.failure(m.Name())
	failure.Text = NeverNil
	return m.Fresh(t, m.Choice(ok, content, m.Record(m.Zero(t.Element(), nil), []*flow.Field{FailedField}, failure)))
}

func (m modelled) failedNil() *flow.Value {
	result := m.Zero(m.resultType(0), m.Here("if this %s fails, it returns nil", m.Name()))
	result.Tag = Failed
	return result
}

// keyArgs returns what a generated client or lister is asked for. The namespace went to the call that made the receiver.
func (m modelled) keyArgs() key {
	k := key{namespace: m.Unknown(stringType), name: m.Unknown(stringType)}
	if receiver := m.Args[0]; receiver.Tag == flow.Opaque && len(receiver.Args) == 2 && receiver.Args[1].Type.Is(summary.String) {
		k.namespace = receiver.Args[1]
	}
	for i := len(m.Args) - 1; i > 0; i-- {
		if m.lib.Type(m.argType(i)).Is(summary.String) {
			k.name = m.Args[i]
		}
	}
	return k
}

func (m modelled) typedGet() *flow.Value {
	t, name, ok := m.resultType(0), m.keyArgs(), m.Maybe()
	m.Acts()
	return m.Tuple(m.typedResult(ok, m.named(m.fetched(Fetched, t.Element()), name)), m.requestError(ok, Get, name, m.String(t.Name)))
}

func (m modelled) typedWrite() *flow.Value {
	t, verb, ok := m.resultType(0), m.Name(), m.Maybe()
	m.Acts()
	if verb == Patch {
		m.sendDiff()
		patchType := m.argOfType(kube.PatchType)
		if m.Signature.Variadic() && m.last().Kind != summary.Zero {
			patchType = m.Unknown(stringType) // no apply creates a subresource
		}
		return m.Tuple(m.Unknown(t), m.requestError(ok, verb, m.keyArgs(), m.String(t.Name), patchType))
	}
	if verb == kube.UpdateStatusMethod {
		verb = UpdateStatus
	}
	object := m.argOfType(t.Name)
	err := m.errorUnless(ok)
	if verb != Create {
		m.relyOn(object, NameField)
		err = m.requestError(ok, verb, m.keyOf(object), m.String(t.Name))
	}
	m.EmitNote(Requested, verb, object, m.Bool(bdd.False))
	return m.Tuple(m.typedResult(ok, m.echo(object, m.Name())), err)
}

func (m modelled) typedDelete() *flow.Value {
	m.Acts()
	return m.requestError(m.Maybe(), Delete, m.keyArgs(), m.Unknown(stringType))
}

func (m modelled) decode() *flow.Value {
	args := m.Args
	if m.Signature.Variadic() {
		args = args[:len(args)-1]
	}
	object := args[len(args)-1]
	m.Overwrite(object)
	// Decoders keep what their target already holds.
	if object.Type.Has(Object) && m.Read(object).Kind == summary.Zero {
		content := m.fetched(Fetched, object.Type.Element())
		content.Text = decoded
		m.Set(object, content)
	} else {
		m.Havoc(object)
	}
	// No JSON is empty, so a lookup that missed ends in the error.
	if data := args[0]; m.Callee.Pkg().Path() == "encoding/json" && m.lib.Type(m.argType(0)).Is(summary.Slice) {
		if data.IsConversion() {
			data = data.Args[0]
		}
		return m.errorUnless(m.And(m.Empty(data, m.Now()).Not(), m.Maybe()))
	}
	return nil
}

func (m modelled) poll() *flow.Value {
	result := m.invoke()
	done, err := m.Part(result, flow.Nth(0)), m.Part(result, flow.Nth(1))
	return m.Choice(m.Nil(err), m.errorUnless(m.Holds(done)), err)
}

func (m modelled) queueGet() *flow.Value {
	m.Acts()
	return m.Tuple(m.Mark(QueueKey, m.resultType(0), nil), m.Unknown(boolType))
}

// splitKey lets the key stand for its name, and a field of it for its namespace, so that a Get by that name is one of the queued object.
func (m modelled) splitKey() *flow.Value {
	return m.Tuple(m.Part(m.Args[0], &flow.Field{Name: namespaceField.Name, Type: stringType}), m.Args[0], m.errorUnless(m.Maybe()))
}

// AnsweredBy reports whether v is the object that a generated client returns for the request.
func (r Request) AnsweredBy(f *flow.Func, v *flow.Value) bool {
	return v.Kind == summary.Fresh && slices.ContainsFunc(f.Cases(v.Args[0], v.Cond), func(c flow.Case) bool {
		return c.Value.Kind == summary.Echo && c.Value.Time == r.Time+1
	})
}
