- id: lazycoder
  name: lazycoder (detectors only)
  description: Looks for injections, secrets and conflict markers in the change being committed. Needs Node and no key.
  # dist/ is committed, so there is nothing to install.
  language: script
  entry: dist/cli/index.js --staged --offline
  pass_filenames: false
  stages: [pre-commit]
