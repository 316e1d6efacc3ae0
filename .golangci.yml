version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocritic
    - nilerr
    - revive
    - unconvert
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
