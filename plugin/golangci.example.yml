# Copy this to .golangci.yml, or merge it into yours. Every setting is optional.
version: "2"

linters:
  enable:
    - ctrlvet
  settings:
    custom:
      ctrlvet:
        type: module
        description: Finds bugs in Kubernetes controllers.
        original-url: https://github.com/ctrlvet/ctrlvet
        settings:
          enable: [] # analyzer/category, or all
          disable: [] # analyzer or analyzer/category; wins over enable
          only: [] # if set, just these names
          exclude: [] # paths from the module's root, such as hack/ or "**/fake"
          min-severity: note # hide findings below it: error, warning or note
          severity: {} # such as {notfound/get: note}
          overrides: [] # such as [{paths: [hack], disable: [nilmap]}]
          tests: false # also report findings in test files
          # Library functions, as import/path.Func or import/path.Type.Method.
          model:
            notfound-filters: []
            fatal: []
            allocators: []
            defaulters: []
            readers: []

# By default golangci-lint shows one issue a line, three with one text and fifty a linter.
issues:
  uniq-by-line: false
  max-same-issues: 0
  max-issues-per-linter: 0
