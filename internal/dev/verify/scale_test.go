package verify

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ctrlvet/ctrlvet/analyzers"
	"github.com/ctrlvet/ctrlvet/internal/dev/docexample"
	"github.com/ctrlvet/ctrlvet/internal/engine/flow"
)

const (
	manyBranches = 5000
	manyCalls    = 2000
)

// A shape is a program that grows in one way. It has one bug, which the analyzer must find at any size.
type shape struct {
	name, analyzer string
	size           int
	// step is repeated, with THIS counting from 0 and NEXT from 1. In tail, THIS is the size.
	head, step, tail string
}

func (s shape) source(size int) string {
	var decls strings.Builder
	decls.WriteString(s.head + "\n")
	expand := func(template string, i int) {
		decls.WriteString(strings.NewReplacer("THIS", fmt.Sprint(i), "NEXT", fmt.Sprint(i+1)).Replace(template) + "\n")
	}
	for i := range size {
		expand(s.step, i)
	}
	expand(s.tail, size)
	return docexample.File("large", decls.String())
}

const bugMark = "// the bug"

var shapes = []shape{
	{
		name: "ifs", analyzer: "nilmap", size: manyBranches,
		head: `func F(on []bool) { var m map[string]int`,
		step: `if on[THIS] { if m == nil { m = make(map[string]int) }; m["kTHIS"] = 1 }`,
		tail: `m["last"] = 1 }` + bugMark,
	},
	{
		name: "writes", analyzer: "nilmap", size: manyBranches,
		head: `func F(on func(int) bool) map[string]int { m := map[string]int{}; var last map[string]int`,
		step: `if on(THIS) { m["kTHIS"] = 1 }`,
		tail: `last["k"] = 1; return m }` + bugMark,
	},
	{
		name: "switch", analyzer: "nilmap", size: manyBranches,
		head: `func F(n int) { var m map[string]int; switch n {`,
		step: `case THIS: m = make(map[string]int); m["kTHIS"] = 1`,
		tail: `}; m["last"] = 1 }` + bugMark,
	},
	{
		name: "elseif", analyzer: "nilmap", size: manyBranches,
		head: `func F(name string) { var m map[string]int; if name == "" { return`,
		step: `} else if name == "nTHIS" { m = make(map[string]int); m["k"] = THIS`,
		tail: `}; m["last"] = 1 }` + bugMark,
	},
	{
		name: "returns", analyzer: "nilmap", size: manyBranches,
		head: `func F(ctx context.Context, c client.Client) error { var pod corev1.Pod`,
		step: `if err := c.Get(ctx, client.ObjectKey{Name: "nTHIS"}, &pod); err != nil { return err }`,
		tail: `pod.Labels["k"] = "v"; return nil }` + bugMark,
	},
	{
		name: "updates", analyzer: "nilmap", size: manyBranches,
		head: `func F(ctx context.Context, c client.Client) error { pod := new(corev1.Pod)`,
		step: `pod.Spec.Hostname = "nTHIS"; if err := c.Update(ctx, pod); err != nil { return err }`,
		tail: `if err := c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil { return err }; pod.Labels["k"] = "v"; return nil }` + bugMark,
	},
	{
		name: "statuses", analyzer: "lostupdate", size: manyBranches / 2,
		head: `func F(ctx context.Context, c client.Client, key client.ObjectKey) error { pod := new(corev1.Pod); if err := c.Get(ctx, key, pod); err != nil { return err }`,
		step: `pod.Spec.Hostname = "nTHIS"; if err := c.Update(ctx, pod); err != nil { return err }
pod.Status.Reason = "nTHIS"; if err := c.Status().Update(ctx, pod); err != nil { return err }`,
		tail: `pod.Status.Reason = "last"; return c.Update(ctx, pod) }` + bugMark,
	},
	{
		name: "optional", analyzer: "lostupdate", size: manyBranches / 2,
		head: `func F(ctx context.Context, c client.Client, key client.ObjectKey, on func(int) bool) error { pod := new(corev1.Pod); if err := c.Get(ctx, key, pod); err != nil { return err }`,
		step: `if on(THIS) { pod.Spec.Hostname = "nTHIS"; if err := c.Update(ctx, pod); err != nil { return err } }`,
		tail: `pod.Status.Reason = "last"; return c.Update(ctx, pod) }` + bugMark,
	},
	{
		name: "patches", analyzer: "patchbase", size: manyBranches,
		head: `func F(ctx context.Context, c client.Client, pod *corev1.Pod) error { var base *corev1.Pod`,
		step: `base = pod.DeepCopy(); pod.Spec.Hostname = "nTHIS"; if err := c.Patch(ctx, pod, client.MergeFrom(base)); err != nil { return err }`,
		tail: `pod.Spec.Hostname = "last"; return c.Patch(ctx, pod, client.MergeFrom(pod)) }` + bugMark,
	},
	{
		name: "guards", analyzer: "nilfield", size: manyBranches,
		head: `func F(pod *corev1.Pod) (sum int32) { p := pod.Spec.Priority; q := &struct{ n *int32 }{}`,
		step: `if p != nil { sum += *p }`,
		tail: `return sum + *q.n }` + bugMark,
	},
	{
		name: "repeats", analyzer: "nilmap", size: manyBranches,
		head: `func F(on func(int) bool) { var m map[string]int; if on(len(m) - 1) { m["first"] = 1 }` + bugMark,
		step: `if on(THIS) { m["kTHIS"] = 1 }`,
		tail: `}`,
	},
	{
		name: "arguments", analyzer: "nilmap", size: manyCalls,
		head: `func F() { var m map[string]int; f0(m) }` + bugMark,
		step: `func fTHIS(m map[string]int) { fNEXT(m) }`,
		tail: `func fTHIS(m map[string]int) { m["k"] = 1 }`,
	},
	{
		name: "results", analyzer: "nilmap", size: manyCalls,
		head: `func F(n int) { f0(n)["k"] = 1 }` + bugMark,
		step: `func fTHIS(n int) map[string]int { m := fNEXT(n); if m != nil { m["k"] = n }; return m }`,
		tail: `func fTHIS(int) map[string]int { return nil }`,
	},
	{
		name: "structs", analyzer: "nilmap", size: manyCalls,
		head: `type S struct{ made, left map[string]int }
func F() { f0().left["k"] = 1 }` + bugMark,
		step: `func fTHIS() *S { s := fNEXT(); s.made["kTHIS"] = THIS; return s }`,
		tail: `func fTHIS() *S { return &S{made: map[string]int{}} }`,
	},
	{
		name: "values", analyzer: "nilmap", size: manyCalls,
		head: `type S struct{ made, left map[string]int; n int }
func F() { f0().left["k"] = 1 }` + bugMark,
		step: `func fTHIS() S { s := fNEXT(); s.made["kTHIS"] = THIS; s.n = THIS; return s }`,
		tail: `func fTHIS() S { return S{made: map[string]int{}} }`,
	},
	{
		name: "deferred", analyzer: "notfound", size: manyCalls / 20,
		head: `type R struct{ client.Client }
func (r *R) Reconcile(ctx context.Context, req ctrl.Request) (_ ctrl.Result, err error) { a, b, c := map[int]int{}, map[int]int{}, map[int]int{}; defer func() {`,
		step: `a[THIS], b[THIS], c[THIS] = 1, 2, 3`,
		tail: `err = r.Get(ctx, req.NamespacedName, &corev1.Pod{}) }(); return ctrl.Result{}, nil }` + bugMark,
	},
	{
		name: "errors", analyzer: "notfound", size: manyCalls,
		head: `type R struct{ client.Client }
func (r *R) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) { return ctrl.Result{}, r.f0(ctx, req) }` + bugMark,
		step: `func (r *R) fTHIS(ctx context.Context, req ctrl.Request) error { if err := r.fNEXT(ctx, req); err != nil { return err }; return nil }`,
		tail: `func (r *R) fTHIS(ctx context.Context, req ctrl.Request) error { return r.Get(ctx, req.NamespacedName, &corev1.Pod{}) }`,
	},
}

func TestLargeProgramsAreChecked(t *testing.T) {
	t.Parallel()
	checkShapes(t, shapes)
}

func checkShapes(t *testing.T, shapes []shape) {
	t.Helper()
	m := newModule(t)
	want := map[string][]string{}
	for _, s := range shapes {
		source := s.source(s.size)
		before, _, _ := strings.Cut(source, bugMark)
		m.write(t, s.name+"/large.go", source)
		want[s.name] = []string{fmt.Sprintf("%s on line %d", s.analyzer, strings.Count(before, "\n")+1)}
	}
	got, messages := map[string][]string{}, map[string][]string{}
	for _, f := range m.analyse(t, analyzers.All()...) {
		name, _, _ := strings.Cut(f.Pos.Filename, "/")
		got[name] = append(got[name], fmt.Sprintf("%s on line %d", f.Analyzer, f.Pos.Line))
		messages[name] = append(messages[name], f.Message)
	}
	for _, s := range shapes {
		if !slices.Equal(got[s.name], want[s.name]) {
			t.Errorf("%s: got %q, want %q\n%q", s.name, got[s.name], want[s.name], messages[s.name])
		}
	}
}

func TestPastTheLimits(t *testing.T) {
	t.Parallel()
	huge := shape{
		head: "func before() { var m map[int]int; m[0] = 1 }\nfunc huge(port int) int {",
		step: "if port == THIS { return NEXT }",
		tail: "return 0 }\nfunc after() { var m map[int]int; m[huge(1)] = 1 }",
	}
	m := newModule(t)
	m.write(t, "large.go", huge.source(flow.MaxBlocks/2+1))
	var got []string
	for _, f := range m.analyse(t, analyzers.All()...) {
		got = append(got, f.Func+": "+f.Analyzer)
		if limit := fmt.Sprint(flow.MaxBlocks); f.Analyzer == "skipped" && !strings.Contains(f.Message, limit) {
			t.Errorf("the notice does not give the limit of %s blocks: %s", limit, f.Message)
		}
	}
	if want := []string{"before: nilmap", "huge: skipped", "after: nilmap"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
