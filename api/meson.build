subdir('embedded')
subdir('dashboard')
subdir('descriptions')
subdir('formats')

# Sources and not a library, because the daemon defines what service.h declares.
api_sources = files('api.c', 'caller.c', 'connections.c', 'job_json.c', 'log_description.c',
  'named_uploads.c', 'origin.c', 'pump.c', 'query.c', 'request.c', 'respond.c',
  'route_dashboard.c', 'route_descriptions.c', 'route_devices.c', 'route_files.c', 'route_jobs.c',
  'route_metrics.c', 'route_preview.c', 'route_result_file.c', 'route_results.c', 'route_stream.c',
  'route_submit.c', 'route_tokens.c', 'routes.c', 'socket_owner.c', 'stream_budget.c',
  'sweep_join.c', 'tokens.c')
api_dep = declare_dependency(
  dependencies: [dependency('libmicrohttpd'), formats_dep, job_store_dep, record_log_dep,
    dashboard_dep, descriptions_dep, upload_id_dep])
