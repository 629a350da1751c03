package model_test

import (
	"strings"
	"testing"

	"github.com/ctrlvet/ctrlvet/internal/dev/testfunc"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
	"github.com/ctrlvet/ctrlvet/internal/kube/model"
)

const preamble = `
import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var (
	_, _, _, _, _ = errors.New, fmt.Sprint, maps.Keys[map[int]int], slices.Sort[[]int], ptr.To[int]
	_ metav1.Object
	_ listers.PodLister
	ctx context.Context
	c client.Client
)

func get(key client.ObjectKey) error { return c.Get(ctx, key, &corev1.Pod{}) }
`

// lastReturn prints what a function's last return gives.
func lastReturn(show func(f *flow.Func, e *flow.Event) string) func(*flow.Func) string {
	return func(f *flow.Func) (text string) {
		for e := range f.All(flow.Returned) {
			if len(e.Args) > 0 {
				text = show(f, e)
			}
		}
		return text
	}
}

func TestValues(t *testing.T) {
	testfunc.Check(t, preamble, []testfunc.Case{
		{Name: "a getter is its field", Source: `func F(p *corev1.Pod) any { return p.GetLabels() }`, Want: `p.ObjectMeta.Labels`},
		{Name: "a setter writes its field", Source: `func F(p *corev1.Pod) any { p.SetName("a"); return p.Name }`, Want: `"a"`},
		{Name: "a deep copy keeps what is nil", Source: `func F(p *corev1.Pod) any { return p.DeepCopy().Labels == nil }`, Want: `p.ObjectMeta.Labels == nil`},
		{Name: "Deref", Source: `func F(n *int) any { return ptr.Deref(n, 1) }`, Want: `(n == nil ? 1 : *n)`},
		{Name: "SetMetaDataLabel makes the map", Source: `func F(p *corev1.Pod) any { metav1.SetMetaDataLabel(&p.ObjectMeta, "a", "b"); return p.Labels == nil }`, Want: `false`},
		{Name: "Get replaces the object", Source: `func F(p *corev1.Pod) any { if c.Get(ctx, client.ObjectKey{}, p) != nil { panic(0) }; return p.Labels }`, Want: `fetched().ObjectMeta.Labels`},
		{Name: "Update drops an empty map", Source: `func F(p *corev1.Pod) any { p.Labels = map[string]string{}; if c.Update(ctx, p) != nil { panic(0) }; return p.Labels == nil }`, Want: `true`},
		{Name: "a lister shares", Source: `func F(l listers.PodNamespaceLister) any { p, _ := l.Get("a"); return p }`, Want: `(?0 ? cached() : nil)`},
	}, lastReturn(func(f *flow.Func, e *flow.Event) string { return f.ValueString(e.Args[0]) }))
}

func TestNotFounds(t *testing.T) {
	testfunc.Check(t, preamble, []testfunc.Case{
		{Name: "through a helper", Source: `func F(k client.ObjectKey) error { return get(k) }`, Want: `Get k.Name`},
		{Name: "wrapped", Source: `func F(k client.ObjectKey) error { return fmt.Errorf("a: %w", get(k)) }`, Want: `Get k.Name`},
		{Name: "joined", Source: `func F(k client.ObjectKey) error { return errors.Join(nil, get(k)) }`, Want: `Get k.Name`},
		{Name: "formatted", Source: `func F(k client.ObjectKey) error { return fmt.Errorf("a: %v", get(k)) }`, Want: `Get k.Name flattened`},
		{Name: "ignored", Source: `func F(k client.ObjectKey) error { return client.IgnoreNotFound(get(k)) }`},
		{Name: "a status write", Source: `func F(p *corev1.Pod) error { return c.Status().Update(ctx, p) }`, Want: `Status().Update p.ObjectMeta.Name`},
		{Name: "Create", Source: `func F(p *corev1.Pod) error { return c.Create(ctx, p) }`},
	}, lastReturn(func(f *flow.Func, e *flow.Event) (text string) {
		for _, found := range model.NotFounds(f, e.Args[0], e.Cond) {
			if text += found.Verb + " " + f.ValueString(found.Name); found.Flattened != nil {
				text += " flattened"
			}
		}
		return strings.TrimSpace(text)
	}))
}

func TestOrder(t *testing.T) {
	testfunc.Check(t, preamble, []testfunc.Case{
		{Name: "appended", Source: `func F(m map[int]int) (s []int) { for k := range m { s = append(s, k) }; return s }`, Want: "random"},
		{Name: "collected", Source: `func F(m map[int]int) []int { return slices.Collect(maps.Keys(m)) }`, Want: "random"},
		{Name: "sorted", Source: `func F(m map[int]int) []int { s := slices.Collect(maps.Keys(m)); slices.Sort(s); return s }`, Want: "fixed"},
		{Name: "one key", Source: `func F(m map[int]int) (s []int) { for k := range m { if k == 1 { s = append(s, k) } }; return s }`, Want: "fixed"},
	}, lastReturn(func(f *flow.Func, e *flow.Event) string {
		return map[bool]string{true: "fixed", false: "random"}[model.Order(f, e.Args[0], e.Time) == nil]
	}))
}
