programs += {'fdtdctl': declare_dependency(
  sources: files('address.c', 'download.c', 'follow.c', 'http.c', 'interrupt.c', 'job.c', 'main.c',
    'manage.c', 'options.c', 'output.c', 'submit.c', 'terminal.c', 'wait.c'),
  dependencies: [common_dep, dependency('libcurl')])}
