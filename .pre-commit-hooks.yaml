- id: ctrlvet
  name: ctrlvet
  description: Find bugs in Kubernetes controllers.
  language: golang
  entry: ctrlvet
  # Manifests, charts, the configuration and the baseline decide findings too.
  files: (\.(go|ya?ml|json|tpl|tmpl|gotmpl)|(^|/)go\.(mod|work))$
  # An edit to a helper can cause a finding in a package that did not change.
  pass_filenames: false
