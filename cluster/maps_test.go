package cluster

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/ctrlvet/ctrlvet/internal/kube"
)

// Which maps and pointers of a stored object can be nil.

func TestWhichMetadataTheServerFills(t *testing.T) {
	t.Parallel()
	// The first version of an autoscaler keeps the later ones' fields in annotations, but only if there are any.
	for _, object := range slices.DeleteFunc(specimens(t), func(object client.Object) bool { return object.GetAnnotations() != nil }) {
		must(t, admin.Patch(t.Context(), create(t, object), client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":null,"annotations":null}}`))))
		expect(t, kindOf(object)+" has labels", object.GetLabels() != nil, kube.AlwaysHas(typeOf(object), kube.LabelsField))
		expect(t, kindOf(object)+" has annotations", object.GetAnnotations() != nil, kube.AlwaysHas(typeOf(object), kube.AnnotationsField))
	}
}

func TestTemplateLabels(t *testing.T) {
	t.Parallel()
	for _, object := range specimens(t) {
		spec := reflect.ValueOf(object).Elem().FieldByName("Spec")
		if !spec.IsValid() || !spec.FieldByName("Template").IsValid() {
			continue
		}
		template := func() *corev1.PodTemplateSpec {
			return reflect.Indirect(spec.FieldByName("Template")).Addr().Interface().(*corev1.PodTemplateSpec)
		}
		template().Labels = nil
		err := admin.Create(t.Context(), object)
		expect(t, kindOf(object)+" is listed", kube.LabelsTemplate(typeOf(object)), true)
		expect(t, kindOf(object)+" is refused or labelled", apierrors.IsInvalid(err) || template().Labels != nil, true)
	}
}

// The model gives these up, as too rare.
func TestASelectorThatNoLabelsMeet(t *testing.T) {
	t.Parallel()
	app := newDeployment(t)
	app.Spec.Selector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "app", Operator: metav1.LabelSelectorOpDoesNotExist}}}
	app.Spec.Template.Labels = nil
	expect(t, "the labels", create(t, app).Spec.Template.Labels, nil)
}

func TestAJobTemplateGetsNoDefaults(t *testing.T) {
	t.Parallel()
	for _, object := range specimens(t) {
		if cron, ok := object.(*batchv1.CronJob); ok {
			job := create(t, cron).Spec.JobTemplate.Spec
			expect(t, "the labels", job.Template.Labels, nil)
			expect(t, "the backoff limit", job.BackoffLimit, nil)
			expect(t, "the pod's spec has its defaults", job.Template.Spec.SecurityContext != nil, true)
		}
	}
}

func TestAClaimNeedsRequests(t *testing.T) {
	t.Parallel()
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: newMeta(t), Spec: corev1.PersistentVolumeClaimSpec{AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}}}
	expect(t, "Create", reason(admin.Create(t.Context(), claim)), "Invalid")
}

// The schema is that of maps without omitempty: plain, +nullable, +optional, and in an optional struct.
const shelfCRD = `
metadata: {name: shelves.maps.example.com}
spec:
  group: maps.example.com
  names: {kind: Shelf, plural: shelves}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, properties: {phase: {type: string}}}
            spec:
              type: object
              required: [plain, nullable]
              properties:
                plain: {type: object, additionalProperties: {type: string}}
                nullable: {type: object, additionalProperties: {type: string}, nullable: true}
                optional: {type: object, additionalProperties: {type: string}}
                defaulted: {type: integer, default: 1}
                inner:
                  type: object
                  required: [plain]
                  properties:
                    plain: {type: object, additionalProperties: {type: string}}
                    defaulted: {type: integer, default: 1}
`

func TestCustomResources(t *testing.T) {
	t.Parallel()
	installCRD(t, shelfCRD)
	shelf := func(spec string) *unstructured.Unstructured {
		object := new(unstructured.Unstructured)
		must(t, object.UnmarshalJSON([]byte(`{"apiVersion":"maps.example.com/v1","kind":"Shelf","metadata":{"name":"web","labels":{}},"spec":`+spec+`}`)))
		object.SetNamespace(newNamespace(t))
		return object
	}
	for sent, want := range map[string]string{
		`{"plain":{},"nullable":{},"optional":{}}`:     `ok map[defaulted:1 nullable:map[] optional:map[] plain:map[]]`,
		`{"plain":{},"nullable":null,"optional":null}`: `ok map[defaulted:1 nullable:<nil> plain:map[]]`,
		`{"plain":null,"nullable":{}}`:                 `Invalid map[nullable:map[] plain:<nil>]`,
	} {
		object := shelf(sent)
		expect(t, sent, fmt.Sprint(reason(admin.Create(t.Context(), object)), " ", object.Object["spec"]), want)
	}

	object := create(t, shelf(`{"plain":{},"nullable":{}}`))
	expect(t, "empty labels", object.GetLabels(), nil)
	object.SetLabels(map[string]string{"a": "b"})
	object.SetAnnotations(map[string]string{"a": "b"})
	object.SetFinalizers([]string{"example.com/a"})
	must(t, admin.Status().Update(t.Context(), object))
	expect(t, "the metadata that a status write takes", len(object.GetLabels())+len(object.GetAnnotations())+len(object.GetFinalizers()), 0)
}
