# `goreleaser release --snapshot --clean` builds everything into dist/ and publishes nothing.
version: 2
project_name: belay

before:
  hooks:
    - go run ./cmd/manual build

builds:
  - main: ./cmd/belay
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    env: [CGO_ENABLED=0]
    # The go command stamps the tag and the commit, as it does for `go install`.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]

# Each snapshot sorts after the one before it, so apt takes it as an upgrade.
snapshot:
  version_template: "{{ incpatch .Version }}-snapshot.{{ .Timestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - LICENSE
      - "*.md"
      - docs/*
      - { src: build/completions/*, dst: completions }
      - { src: build/man/*, dst: man }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: The belay authors
    homepage: https://github.com/belay/belay
    license: MIT
    section: devel
    description: |-
      test verdicts, a guard and memory for coding agents
      belay decides from test evidence whether the work of Claude Code or Codex is
      done, stops commands that would destroy work, and remembers corrections.
    dependencies: [git]
    contents:
      - { src: build/completions/belay.bash, dst: /usr/share/bash-completion/completions/belay }
      - { src: build/completions/_belay, dst: /usr/share/zsh/vendor-completions/_belay }
      - { src: build/completions/belay.fish, dst: /usr/share/fish/vendor_completions.d/belay.fish }
      - { src: build/completions/belay.ps1, dst: /usr/share/belay/belay.ps1 }
      - { src: build/man/*, dst: /usr/share/man/man1/ }
      - { src: LICENSE, dst: /usr/share/doc/belay/copyright }
      - { src: "./*.md", dst: /usr/share/doc/belay/ }
      - { src: docs/*, dst: /usr/share/doc/belay/docs/ }

checksum:
  name_template: checksums.txt

# CHANGELOG.md takes its place.
changelog:
  disable: true
