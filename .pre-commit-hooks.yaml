- id: ctrlvet
  name: ctrlvet
  description: Find bugs in Kubernetes controllers.
  language: golang
  entry: ctrlvet
  files: (\.go|(^|/)(go\.mod|go\.work|\.ctrlvet\.yml))$
  # An edit to a helper can cause a finding in a package that did not change.
  pass_filenames: false
