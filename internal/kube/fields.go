package kube

// Names of the fields that API objects have in common.
const (
	SpecField        = "Spec"
	StatusField      = "Status"
	TypeMetaField    = "TypeMeta"
	ObjectMetaField  = "ObjectMeta"
	ItemsField       = "Items"
	SelectorField    = "Selector"
	TemplateField    = "Template"
	ConditionsField  = "Conditions"
	RequestsField    = "Requests"
	KindField        = "Kind"
	VersionNameField = "APIVersion"
	// MetaConfigurationField is the metadata of an apply configuration.
	MetaConfigurationField = ObjectMetaField + configurationSuffix
	// ContentField holds all of an Unstructured.
	ContentField = "Object"

	NameField            = "Name"
	NamespaceField       = "Namespace"
	UIDField             = "UID"
	VersionField         = "ResourceVersion"
	CreatedField         = "CreationTimestamp"
	LabelsField          = "Labels"
	AnnotationsField     = "Annotations"
	FinalizersField      = "Finalizers"
	OwnerReferencesField = "OwnerReferences"
)

// Names that are told apart within one op.
const (
	// SubResourceMethod returns the client for the subresource that it is given, such as StatusName.
	SubResourceMethod = "SubResource"
	StatusName        = "status"
	// UpdateStatusMethod and ApplyStatusMethod are those of generated clients.
	UpdateStatusMethod = "UpdateStatus"
	ApplyStatusMethod  = "ApplyStatus"
	// AllLabels returns the selector that matches everything.
	AllLabels = "Everything"
	// LabelSelectorField is that of ListOptions.
	LabelSelectorField = "LabelSelector"
	// ConflictReason follows "Is" in the name of its test.
	ConflictReason = "Conflict"
)

// KeyField returns the field that tells apart the elements of the array with the given JSON name, or "" for a set.
func KeyField(array string) string {
	if field, listed := keyFields[array]; listed {
		return field
	}
	return NameField
}

var keyFields = map[string]string{"conditions": "Type", "finalizers": "", "ownerReferences": UIDField, "volumeMounts": "MountPath"}
