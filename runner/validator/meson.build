foreach name : ['tree-sitter', 'tree-sitter-python', 'tree-sitter-javascript']
  core_deps += subproject(name).get_variable('dep')
endforeach
core_deps += cc.find_library('utf8proc', static: true)

core_sources += custom_target('checkers', output: 'checkers.c', capture: true,
  input: ['checkers/embed.py', 'checkers/checker.py', 'checkers/checker.cjs'], command: [python, '@INPUT@'])
