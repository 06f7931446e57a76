# Static archives and a Debian package. Run .ci/release-check before a release.
version: 2
project_name: ridge

before:
  hooks:
    - sh -c 'mkdir -p completions && for shell in bash zsh fish powershell; do go run ./cmd/ridge completion $shell > completions/ridge.$shell; done'
    - sh -c '.ci/notices > NOTICES'
    - mv completions/ridge.powershell completions/ridge.ps1

builds:
  - main: ./cmd/ridge
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      - -s -w -X {{ .ModulePath }}/internal/cli.release={{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - name_template: "ridge_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    wrap_in_directory: true
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - NOTICES
      - README*
      - docs
      - examples/README.md
      - examples/diabetes.csv
      - examples/predict_json.py
      - completions/*

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    description: Ridge regression and its family, from a file of data to a tuned model
    homepage: https://github.com/ridge/ridge
    maintainer: Ridge maintainers <maintainers@users.noreply.ridge.example>
    license: MIT
    section: math
    contents:
      - {src: LICENSE, dst: /usr/share/doc/ridge/copyright}
      - {src: NOTICES, dst: /usr/share/doc/ridge/NOTICES}
      - {src: "README*", dst: /usr/share/doc/ridge/}
      - {src: docs, dst: /usr/share/doc/ridge/docs, type: tree}
      - {src: examples/README.md, dst: /usr/share/doc/ridge/examples/README.md}
      - {src: examples/diabetes.csv, dst: /usr/share/doc/ridge/examples/diabetes.csv}
      - {src: examples/predict_json.py, dst: /usr/share/doc/ridge/examples/predict_json.py}
      - {src: completions/ridge.bash, dst: /usr/share/bash-completion/completions/ridge}
      - {src: completions/ridge.zsh, dst: /usr/share/zsh/vendor-completions/_ridge}
      - {src: completions/ridge.fish, dst: /usr/share/fish/vendor_completions.d/ridge.fish}

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ .Version }}-snapshot"
