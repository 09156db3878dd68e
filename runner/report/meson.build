core_sources += custom_target('report-assets', input: ['assets/report.css', 'assets/report.js'], output: 'assets.c',
  command: [python, files('assets/embed.py'), '@OUTPUT@', '@INPUT@'])
