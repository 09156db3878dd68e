project('tree-sitter', 'c', license: 'MIT', default_options: ['warning_level=0', 'werror=false'])

root = 'package/vendor/tree-sitter/lib'
# With interposition, no function of a position-independent library is inlined into another.
runtime = static_library('tree-sitter', root / 'src/lib.c',
  c_args: ['-D_DEFAULT_SOURCE', '-DNDEBUG', '-w', '-fno-semantic-interposition'],
  include_directories: include_directories(root / 'include', root / 'src'))
dep = declare_dependency(link_with: runtime, include_directories: include_directories(root / 'include', is_system: true))
