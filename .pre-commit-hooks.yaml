- id: sandproof-validate
  name: sandproof validate
  description: Checks the syntax and the risk of Python, JavaScript and Bash. It needs sandproof on PATH.
  language: system
  entry: sandproof validate --quiet
  args: [--]  # so that no file's name is read as a flag
  types_or: [python, javascript, shell]
  exclude_types: [zsh, csh, tcsh, ksh, bats]
  require_serial: true  # sandproof uses every core itself
