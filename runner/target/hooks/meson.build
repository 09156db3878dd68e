core_sources += custom_target('hook_texts', output: 'texts.h',
  input: ['embed.py', 'sitecustomize.py', 'preload.cjs', 'startup.bash'],
  command: [python, '@INPUT0@', '@OUTPUT@', '@INPUT1@', '@INPUT2@', '@INPUT3@'])
