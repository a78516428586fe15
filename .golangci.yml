version: "2"
run:
  allow-parallel-runners: true
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
linters:
  default: standard
  enable:
    - errorlint
    - gocognit
    - lll
    - misspell
    - modernize
    - unconvert
    - unparam
  settings:
    gocognit:
      min-complexity: 30
    lll:
      line-length: 120
      tab-width: 1
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
