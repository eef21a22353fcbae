# systemd reads these folders under /usr and /usr/local alike, and never under a multiarch libdir.
unit_dir = 'lib/systemd/system'
installed_daemon = get_option('prefix') / get_option('bindir') / 'fdtdd'

configure_file(input: 'fdtdd.service', output: 'fdtdd.service', capture: true,
  command: [find_program('sed'),
    's|^ExecStart=[^ ]*|ExecStart="@0@"|'.format(installed_daemon), '@INPUT@'],
  install: true, install_dir: unit_dir)
install_data('fdtdd-nvidia.service', install_dir: unit_dir)
install_data('fdtdd.sysusers', rename: 'fdtdd.conf', install_dir: 'lib/sysusers.d')
