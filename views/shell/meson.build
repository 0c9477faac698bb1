views_sources += files(
  'piton-application.c',
  'piton-file-finder.c',
  'piton-file-tree-actions.c',
  'piton-file-tree.c',
  'piton-opening.c',
  'piton-palette.c',
  'piton-parts.c',
  'piton-preferences-window.c',
  'piton-restoring.c',
  'piton-search-panel.c',
  'piton-shortcuts.c',
  'piton-tooltip-guard.c',
)
