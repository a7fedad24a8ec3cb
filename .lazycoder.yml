# Settings for lazycoder's review of its own pull requests.
ignore:
  # Faulty on purpose.
  - fixtures/
paths:
  'src/{checks,github,sources}/**':
    mode: separate
allow:
  security:hardcoded-secret: ['__tests__/**']
  security:reviewer-steering: ['__tests__/**', 'fixtures/**', 'docs/**', 'src/detectors/text/**']
