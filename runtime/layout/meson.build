layout_deps = [formats_dep, summary_dep, math_dep, dependency('dl')]

layout_lib = static_library('piton-layout',
  'piton-card-text.c',
  'piton-diagram.c',
  'piton-diagram-colours.c',
  'piton-diagram-find.c',
  'piton-diagram-paint.c',
  'piton-diagram-sketch.c',
  'piton-graph-export.c',
  'piton-layout.c',
  'piton-layout-build.c',
  'piton-layout-order.c',
  'piton-layout-place.c',
  'piton-layout-route.c',
  'piton-legend-paint.c',
  'piton-op-look.c',
  'piton-outline.c',
  'piton-outline-blocks.c',
  'piton-outline-find.c',
  'piton-outline-scopes.c',
  'piton-overlay.c',
  'piton-svg-canvas.c',
  'piton-tint.c',
  dependencies: layout_deps,
)

layout_dep = declare_dependency(link_with: layout_lib, dependencies: layout_deps)

# Only the window and the PNG module link this.
pangocairo_dep = dependency('pangocairo', include_type: 'system')
cairo_canvas_dep = declare_dependency(
  link_with: static_library('piton-cairo-canvas',
    'piton-cairo-canvas.c',
    dependencies: [pangocairo_dep, base_dep],
    include_directories: root_inc,
  ),
  dependencies: [pangocairo_dep, base_dep],
  include_directories: root_inc,
)

png_module = shared_module('piton-png',
  'piton-png-module.c',
  dependencies: [cairo_canvas_dep, math_dep],
  link_args: module_link_args,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: module_dir,
)
