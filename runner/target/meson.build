subdir('hooks')
