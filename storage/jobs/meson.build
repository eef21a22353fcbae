sqlite_dep = dependency('sqlite3', version: '>=3.37')
job_store_dep = declare_dependency(
  link_with: static_library('job_store', 'job_record.c', 'schema.c', 'statement.c', 'store.c',
    'token_table.c', 'turn_tables.c', 'upload_table.c', dependencies: [common_dep, sqlite_dep]),
  dependencies: [common_dep, sqlite_dep])
