version: 1
suite: validator-speed
category: performance
cases:
  - id: validation-time
    title: Syntax, risk and quality of a 50-line Python file, from a cold start
    requires: [python]
    validate: {file: ../../fixtures/validator/fifty_lines.py}
    expect:
      safe: true
      syntax: {valid: true, checked_by: interpreter}
      quality: {lines: 50}
      processor_ms: {lt: 100}
