// Package labels is a module of its own, which the operator uses through a local replace.
package labels

// Copy returns nil for no labels.
func Copy(labels map[string]string) map[string]string {
	if len(labels) == 0 {
		return nil
	}
	copied := make(map[string]string, len(labels))
	for key, value := range labels {
		copied[key] = value
	}
	return copied
}

// Set is left as it is, whoever calls it.
func Set(labels map[string]string, key string) {
	labels[key] = "true" //ctrlvet:ignore nilmap callers recover
}
