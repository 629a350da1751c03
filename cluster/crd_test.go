package cluster

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"
)

// These tests give one package of fixtures to ctrlvet, and through controller-gen to the server, and expect the same verdicts.
const (
	fixtures    = "../testdata/fixtures"
	markedTypes = "./crd/v1"
	markedGroup = "markers.example.com"
)

// generated returns the CRD that controller-gen makes of a kind.
func generated(t *testing.T, plural string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	dir := t.TempDir()
	generate := exec.CommandContext(t.Context(), "controller-gen", "crd", "paths="+markedTypes, "output:crd:dir="+dir)
	generate.Dir, generate.Stderr = fixtures, t.Output()
	must(t, generate.Run())
	manifest, err := os.ReadFile(filepath.Join(dir, markedGroup+"_"+plural+".yaml"))
	must(t, err)
	definition := new(apiextensionsv1.CustomResourceDefinition)
	must(t, yaml.UnmarshalStrict(manifest, definition))
	return definition
}

// reportedMarkers returns a test for whether ctrlvet says a text of the fixtures. The tests of package analyzers keep the file true.
func reportedMarkers(t *testing.T) func(text string) bool {
	t.Helper()
	findings, err := os.ReadFile(filepath.Join(fixtures, "crd", "findings.golden"))
	must(t, err)
	return func(text string) bool {
		return strings.Contains(strings.ToLower(string(findings)), strings.ToLower(text))
	}
}

// tryCRD returns the error with which the server would refuse a CRD as invalid, or nil.
func tryCRD(t *testing.T, definition *apiextensionsv1.CustomResourceDefinition) error {
	t.Helper()
	_, err := apiextensions.NewForConfigOrDie(config).ApiextensionsV1().CustomResourceDefinitions().
		Create(t.Context(), definition, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if !apierrors.IsInvalid(err) {
		must(t, err)
	}
	return err
}

// installWith installs a generated CRD, and creates an object of it.
func installWith(t *testing.T, definition *apiextensionsv1.CustomResourceDefinition, content string) *unstructured.Unstructured {
	t.Helper()
	manifest, err := yaml.Marshal(definition)
	must(t, err)
	installCRD(t, string(manifest))
	object := new(unstructured.Unstructured)
	must(t, yaml.Unmarshal([]byte(content), &object.Object))
	object.SetGroupVersionKind(schema.GroupVersionKind{Group: markedGroup, Version: "v1", Kind: definition.Spec.Names.Kind})
	object.SetNamespace(newNamespace(t))
	object.SetName("one")
	return create(t, object)
}

// requestFor returns a request about an object, for what typed clients can't ask.
func requestFor(verb string, definition *apiextensionsv1.CustomResourceDefinition, object metav1.Object) *rest.Request {
	return apiextensions.NewForConfigOrDie(config).ApiextensionsV1().RESTClient().Verb(verb).
		AbsPath("apis", markedGroup, "v1").Namespace(object.GetNamespace()).Resource(definition.Spec.Names.Plural).Name(object.GetName())
}

func TestCRDDefault(t *testing.T) {
	t.Parallel()
	reported, whole := reportedMarkers(t), generated(t, "orchards")
	fields := whole.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties
	refusals := 0
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		alone := whole.DeepCopy()
		maps.DeleteFunc(alone.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties, func(other string, _ apiextensionsv1.JSONSchemaProps) bool { return other != name })
		refusal := tryCRD(t, alone)
		if found := reported("the default of " + name + ","); found != (refusal != nil) {
			t.Errorf("%s: reported is %v, and the server's refusal is: %v", name, found, refusal)
		}
		if refusal != nil {
			refusals++
		}
	}
	if refusals == 0 || refusals == len(fields) {
		t.Errorf("the server refuses %d of %d defaults", refusals, len(fields))
	}
}

func TestCRDColumn(t *testing.T) {
	t.Parallel()
	reported, definition := reportedMarkers(t), generated(t, "allotments")
	object := installWith(t, definition, "spec: {area: 3, survey: {by: hand}, keeper: ann, tags: {a.b: c}, rows: [{crop: kale}], extra: {colour: red}}")
	answer, err := requestFor("GET", definition, object).SetHeader("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").DoRaw(t.Context())
	must(t, err)
	var table metav1.Table
	must(t, json.Unmarshal(answer, &table))
	columns := definition.Spec.Versions[0].AdditionalPrinterColumns
	if len(columns) == 0 || reported(".spec.tooFarAbove") {
		t.Fatalf("ctrlvet and controller-gen read other markers; that has %v", columns)
	}
	for i, column := range columns {
		// The first cell is the name.
		if cell, found := table.Rows[0].Cells[i+1], reported("the column for "+column.JSONPath+" is"); found != (cell == nil) {
			t.Errorf("%s: reported is %v, and the server shows %v", column.Name, found, cell)
		}
	}
}

func TestCRDSelectableField(t *testing.T) {
	t.Parallel()
	definition := generated(t, "borders")
	if tryCRD(t, definition) == nil || !reportedMarkers(t)("selectable field .spec.plant") {
		t.Error("a selectable field that leads nowhere is not both refused and reported")
	}
	definition.Spec.Versions[0].SelectableFields[0].JSONPath = ".spec.crop"
	must(t, tryCRD(t, definition))
}

func TestCRDScaleAndStatus(t *testing.T) {
	t.Parallel()
	definition := generated(t, "hedges")
	object := installWith(t, definition, "spec: {year: 1}")

	scale, err := json.Marshal(autoscalingv1.Scale{
		TypeMeta:   metav1.TypeMeta{APIVersion: autoscalingv1.SchemeGroupVersion.String(), Kind: "Scale"},
		ObjectMeta: metav1.ObjectMeta{Namespace: object.GetNamespace(), Name: object.GetName(), ResourceVersion: object.GetResourceVersion()},
		Spec:       autoscalingv1.ScaleSpec{Replicas: 3},
	})
	must(t, err)
	_, err = requestFor("PUT", definition, object).SubResource("scale").SetHeader("Content-Type", "application/json").Body(scale).DoRaw(t.Context())
	if spec := stored(t, object).Object["spec"].(map[string]any); len(spec) != 1 || !reportedMarkers(t)("scaling by .spec.replicas") {
		t.Errorf("scaling ended in %q and the spec %v, or is not reported", reason(err), spec)
	}

	if got := reason(admin.Status().Update(t.Context(), stored(t, object))); got != "NotFound" {
		t.Errorf("a status write without the subresource ends in %q", got)
	}
}
