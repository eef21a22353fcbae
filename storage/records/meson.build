zlib_dep = dependency('zlib')
record_log_lib = static_library('record_log',
  'cursor.c', 'description.c', 'frame.c', 'reader.c', 'writer.c',
  dependencies: [common_dep, zlib_dep])
record_log_dep = declare_dependency(link_with: record_log_lib, dependencies: [common_dep, zlib_dep])
