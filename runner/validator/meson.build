foreach name : ['tree-sitter', 'tree-sitter-python', 'tree-sitter-javascript']
  core_deps += subproject(name).get_variable('dep')
endforeach
core_deps += cc.find_library('utf8proc', static: true)

core_sources += custom_target(input: ['checkers/checker.py', 'checkers/checker.cjs'], output: 'checkers.h', kwargs: embed)
