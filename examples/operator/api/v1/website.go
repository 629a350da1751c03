// Package v1 is the Website API.
package v1

import (
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// A Website is a set of web servers.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
type Website struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   WebsiteSpec   `json:"spec"`
	Status WebsiteStatus `json:"status,omitempty"`
}

// WebsiteSpec is what the user asks for.
type WebsiteSpec struct {
	Image string `json:"image"`
	// +kubebuilder:default=1
	Replicas *int32 `json:"replicas,omitempty"`
	// +optional
	PodLabels map[string]string `json:"podLabels,omitempty"`
}

// WebsiteStatus is what the operator has seen.
type WebsiteStatus struct {
	// FailedPod names a pod that has failed, if there is one.
	FailedPod string `json:"failedPod,omitempty"`
}

// WebsiteList is a list of Websites.
//
// +kubebuilder:object:root=true
type WebsiteList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Website `json:"items"`
}

// PodLabels returns a copy of the labels that the user wants on the pods.
func (w *Website) PodLabels() map[string]string {
	return maps.Clone(w.Spec.PodLabels)
}

// AddToScheme registers the API's types.
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "web.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &Website{}, &WebsiteList{})
	metav1.AddToGroupVersion(scheme, version)
	return nil
}
