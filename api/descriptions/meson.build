description_files = custom_target('description_files', output: 'files.c',
  command: [find_program('build.py'), meson.project_version(), '@OUTPUT@'], env: embedding_env,
  depend_files: [embedding_script, files('../../common/limit_table.h', 'answer_job.py',
    'answer_results.py', 'answer_stream.py', 'answer_system.py', 'answer_tuning.py',
    'answer_values.py', 'job.py', 'job_monitors.py', 'job_objects.py', 'job_sources.py',
    'job_values.py', 'limits.py', 'openapi.py', 'operation.py', 'routes_jobs.py',
    'routes_system.py', 'values.py')])
descriptions_dep = declare_dependency(
  link_with: static_library('descriptions', description_files, include_directories: root_include))
