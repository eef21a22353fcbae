chart_js = get_option('chart_js')
if not import('fs').is_file(chart_js) or import('fs').read(chart_js).contains('Chart.js v2.')
  error('The dashboard needs Chart.js 3, and ' + chart_js + ' is not that. Install the package ' +
    'libjs-chart.js, or name a chart.min.js with -Dchart_js=PATH.')
endif

dashboard_files = custom_target('dashboard_files', output: 'files.c', depfile: 'files.d',
  command: [find_program('embed.py'), meson.current_source_dir() / 'page',
    meson.project_source_root() / 'examples', chart_js, '@OUTPUT@', '@DEPFILE@'],
  env: embedding_env, depend_files: embedding_script)
dashboard_dep = declare_dependency(
  link_with: static_library('dashboard', dashboard_files, include_directories: root_include))
