core_sources += custom_target(input: ['hooks/sitecustomize.py', 'hooks/preload.cjs', 'hooks/startup.bash',
  'hooks/session.py', 'hooks/session.cjs', 'hooks/session.bash', 'hooks/figures.py', 'hooks/parent.py'], output: 'hooks.h', kwargs: embed)
