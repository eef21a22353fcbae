# systemd reads these folders under /usr and /usr/local alike, and never under a multiarch libdir.
unit_dir = 'lib/systemd/system'
installed_daemon = get_option('prefix') / get_option('bindir') / 'fdtdd'
installed_settings = get_option('prefix') / get_option('sysconfdir') / 'fdtdd' / 'fdtdd.conf'

configure_file(input: 'fdtdd.service', output: 'fdtdd.service', capture: true,
  command: [find_program('sed'),
    's|^ExecStart=.*|ExecStart="@0@" --config "@1@"|'.format(installed_daemon, installed_settings),
    '@INPUT@'],
  install: true, install_dir: unit_dir)
install_data('fdtdd.socket', 'fdtdd-nvidia.service', install_dir: unit_dir)
install_data('fdtdd.sysusers', rename: 'fdtdd.conf', install_dir: 'lib/sysusers.d')

# install_data would overwrite the admin's settings.
meson.add_install_script(find_program('sh'), '-c',
  'test -e "$DESTDIR$2" || install -D -m 644 "$1" "$DESTDIR$2"', 'sh',
  meson.current_source_dir() / 'fdtdd.conf', installed_settings)
