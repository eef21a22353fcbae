zlib_dep = dependency('zlib')
xxhash_dep = dependency('libxxhash', version: '>=0.8').partial_dependency(compile_args: true)
record_log_lib = static_library('record_log',
  'cursor.c', 'description.c', 'frame.c', 'reader.c', 'snapshot_log.c', 'snapshot_reader.c',
  'snapshot_writer.c', 'writer.c',
  dependencies: [common_dep, xxhash_dep, zlib_dep])
record_log_dep = declare_dependency(link_with: record_log_lib, dependencies: [common_dep, zlib_dep])
