core_sources += custom_target(input: ['hooks/sitecustomize.py', 'hooks/preload.cjs', 'hooks/startup.bash'],
  output: 'hooks.h', kwargs: embed)
