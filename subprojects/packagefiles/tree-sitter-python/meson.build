project('tree-sitter-python', 'c', license: 'MIT', default_options: ['warning_level=0', 'werror=false'])

grammar = static_library('tree-sitter-python', 'package/src/parser.c', 'package/src/scanner.c', c_args: '-w')
dep = declare_dependency(link_with: grammar)
