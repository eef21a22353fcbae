make_manual = find_program('make_manual.py')
foreach name, section : {'fdtdctl': '1', 'fdtdd': '8', 'fdtdd-backup': '8'}
  page = name + '.' + section
  custom_target(page, input: page + '.in', output: page, capture: true,
    command: [make_manual, '@INPUT@', executables[name]],
    install: true, install_dir: get_option('mandir') / 'man' + section)
endforeach

foreach name : ['fdtdctl', 'fdtdd']
  install_data('completion.bash', rename: name,
    install_dir: get_option('datadir') / 'bash-completion' / 'completions')
endforeach

doc_dir = get_option('datadir') / 'doc' / 'fdtdd'
install_subdir('..' / 'docs', install_dir: doc_dir, strip_directory: true)
install_data('..' / 'CHANGELOG.md', install_dir: doc_dir)
install_subdir('..' / 'examples', install_dir: doc_dir / 'examples', strip_directory: true)
