core_sources += custom_target(input: ['assets/report.css', 'assets/report.js'], output: 'assets.h', kwargs: embed)
