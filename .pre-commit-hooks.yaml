# The hook that other repositories get through https://pre-commit.com. See docs/local.md.
- id: holdgate
  name: holdgate
  description: Stops a commit that changes what trusted tools run.
  entry: holdgate scan --staged
  language: golang
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
