version: 2

builds:
  - main: ./cmd/holdgate
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - format_overrides:
      - goos: windows
        formats: [zip]
    files: [LICENSE, README.md, CONTRIBUTING.md, SECURITY.md, app.yml, docs/*, fixtures/sample.patch]

changelog:
  use: git
