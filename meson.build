project('piton', 'c',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
fs = import('fs')
gnome = import('gnome')

app_id = 'io.github.piton.Piton'
module_dir = get_option('libdir') / 'piton'
# Meson lets a module lack symbols, which would show only when it is loaded.
module_link_args = ['-Wl,--exclude-libs,ALL'] + (get_option('b_lundef') ? ['-Wl,--no-undefined'] : [])

config = configuration_data()
config.set_quoted('PITON_VERSION', meson.project_version())
config.set_quoted('PITON_APP_ID', app_id)
config.set_quoted('PITON_PREFIX', get_option('prefix'))
config.set_quoted('PITON_BIN_DIR', get_option('bindir'))
config.set_quoted('PITON_MODULE_DIR', module_dir)
config.set_quoted('PITON_LOCALE_DIR', get_option('localedir'))
configure_file(output: 'piton-build-config.h', configuration: config)

# The command line also builds with Ubuntu 22.04's GLib.
gio_dep = dependency('gio-unix-2.0',
  version: get_option('gui') ? '>= 2.74' : '>= 2.72',
  include_type: 'system',
)
glib_api = gio_dep.version().version_compare('>= 2.74') ? 'GLIB_VERSION_2_74' : 'GLIB_VERSION_2_72'

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGETTEXT_PACKAGE="piton"',
  '-DG_LOG_DOMAIN="piton"',
  '-DGLIB_VERSION_MIN_REQUIRED=' + glib_api,
  '-DGLIB_VERSION_MAX_ALLOWED=' + glib_api,
  cc.get_supported_arguments(
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
    '-Wformat=2',
    '-Wno-format-nonliteral',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wvla',
  ),
  language: 'c',
)

# Every include names its path from here, which is how the layers are checked.
root_inc = include_directories('.')

cjson_dep = dependency('libcjson', include_type: 'system')
math_dep = cc.find_library('m', required: false)

if get_option('gui')
  gtk_deps = [
    dependency('gtk4', version: '>= 4.8', include_type: 'system'),
    dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
    dependency('gtksourceview-5', include_type: 'system'),
    dependency('vte-2.91-gtk4', include_type: 'system'),
  ]
endif

subdir('resources/po')
subdir('resources/python/operators')
subdir('resources/python/rehearsal')
subdir('resources/python/tune')
subdir('runtime')
subdir('remote')
subdir('project')
subdir('app/cli')

if get_option('gui')
  subdir('resources/ui')
  subdir('views')
  subdir('app/gui')
endif

if get_option('tests')
  subdir('tests')
endif
