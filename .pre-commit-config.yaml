# The same checks, and the same versions of the tools, as in CI.
repos:
  - repo: local
    hooks:
      - id: lint
        name: Formatting, linters and types
        entry: tests/lint.sh --quick
        language: system
        pass_filenames: false
