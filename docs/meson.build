# What is installed beside the program. runner/base/paths.c finds it there, relative to the program itself.
top = meson.project_source_root()
doc_dir = get_option('datadir') / 'doc/sandproof'

foreach source, destination : {
  'suites': data_dir / 'suites',
  'payloads': data_dir / 'payloads',
  'fixtures': data_dir / 'fixtures',
  'runner/target/presets': data_dir / 'presets',
  'runner/target/adapters': data_dir / 'adapters',
  'docs': doc_dir / 'docs',
}
  if fs.is_dir(top / source)
    generated = run_command('find', top / source, '(', '-name', 'node_modules', '-o', '-name', '__pycache__', ')',
      '-prune', '-printf', '%P\\n', check: true).stdout().split()
    install_subdir(top / source, install_dir: destination, strip_directory: true,
      exclude_directories: generated, exclude_files: ['meson.build'])
  endif
endforeach
foreach page : ['README.md', 'CONTRIBUTING.md', 'SECURITY.md']
  if fs.is_file(top / page)
    install_data(top / page, install_dir: doc_dir)
  endif
endforeach

if meson.can_run_host_binaries()
  custom_target('man1', output: 'man1', command: [sandproof, 'manual', '--out', '@OUTPUT@'],
    install: true, install_dir: get_option('mandir'))
  custom_target('bash-completion', output: 'sandproof', command: [sandproof, 'completion', 'bash'], capture: true,
    install: true, install_dir: get_option('datadir') / 'bash-completion/completions')
  custom_target('zsh-completion', output: '_sandproof', command: [sandproof, 'completion', 'zsh'], capture: true,
    install: true, install_dir: get_option('datadir') / 'zsh/site-functions')
endif
