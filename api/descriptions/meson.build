description_files = custom_target('description_files', output: 'files.c',
  command: [find_program('build.py'), meson.project_version(), '@OUTPUT@'], env: embedding_env,
  depend_files: [embedding_script, files('../../common/limit_table.h', 'job.py', 'job_monitors.py',
    'job_objects.py', 'job_sources.py', 'job_values.py', 'limits.py', 'values.py')])
descriptions_dep = declare_dependency(
  link_with: static_library('descriptions', description_files, include_directories: root_include))
