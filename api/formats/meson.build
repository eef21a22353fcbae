formats_lib = static_library('formats',
  'producer.c', 'query.c', 'result_csv.c', 'result_json.c', 'result_npy.c', 'result_touchstone.c',
  'results.c', 'slice.c', 'stream.c', 'stream_binary.c', 'stream_csv.c', 'stream_ndjson.c',
  'result_origin.c', 'stream_points.c', 'sweep.c', 'text.c', 'result_png.c', 'result_bytes.c',
  'description_pool.c', 'stream_monitors.c',
  dependencies: [points_dep, pictures_dep])
formats_dep = declare_dependency(link_with: formats_lib, dependencies: [points_dep, pictures_dep])
