sqlite_dep = dependency('sqlite3', version: '>=3.37')
job_store_dep = declare_dependency(
  link_with: static_library('job_store', 'headroom.c', 'job_record.c', 'schema.c', 'statement.c',
    'store.c', 'token_table.c', 'turn_tables.c', 'upload_table.c',
    dependencies: [common_dep, sqlite_dep]),
  dependencies: [common_dep, sqlite_dep])

backup_dep = declare_dependency(sources: files('backup.c'),
  dependencies: [job_store_dep, points_dep, upload_id_dep])
