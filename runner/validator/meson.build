foreach name : ['tree-sitter', 'tree-sitter-python', 'tree-sitter-javascript']
  core_deps += subproject(name).get_variable('dep')
endforeach

core_sources += custom_target(input: ['checkers/checker.py', 'checkers/checker.cjs', 'checkers/checker.sh'], output: 'checkers.h', kwargs: embed)
