base_deps = [gio_dep, cjson_dep, math_dep]

base_lib = static_library('piton-base',
  'piton-csv-write.c',
  'piton-csv.c',
  'piton-error.c',
  'piton-file.c',
  'piton-hash.c',
  'piton-json.c',
  'piton-lock.c',
  'piton-mapping.c',
  'piton-paths.c',
  'piton-progress.c',
  'piton-staging.c',
  'piton-suggest.c',
  'piton-table.c',
  'piton-text.c',
  include_directories: root_inc,
  dependencies: base_deps,
)

base_dep = declare_dependency(
  link_with: base_lib,
  include_directories: root_inc,
  dependencies: base_deps,
)
