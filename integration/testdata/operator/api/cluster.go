package api

import "example.com/labels"

type Cluster struct {
	Labels   map[string]string
	Owner    string
	Replicas *int32
}

// PodLabels can return nil, but only the other module shows that.
func (c *Cluster) PodLabels() map[string]string {
	return labels.Copy(c.Labels)
}

func (c *Cluster) PodAnnotations() map[string]string {
	if c.Owner == "" {
		return nil
	}
	return map[string]string{"owner": c.Owner}
}

func (c *Cluster) Selector() map[string]string {
	return map[string]string{"owner": c.Owner, "role": "member"}
}

func Mark(marks map[string]string) { labels.Set(marks, "marked") }
