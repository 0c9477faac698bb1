#include "project/python/piton-python-private.h"

#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-text.h"

#define MAX_LIST_SIZE ((gsize)1 << 20)

typedef struct {
  cJSON *found;
  GHashTable *seen;
} Search;

static void add_program(Search *self, const char *path) {
  g_autofree char *prefix = NULL;
  char *identity;

  if (path == NULL || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
      !g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
    return;
  /* An environment's python, python3 and python3.11 are one interpreter. */
  prefix = piton_python_dup_prefix(path);
  identity = realpath(piton_python_get_kind(prefix) == PITON_PYTHON_SYSTEM ? path : prefix, NULL);
  if (identity != NULL && g_hash_table_add(self->seen, identity))
    cJSON_AddItemToArray(self->found, piton_python_describe(path));
}

static void add_environment(Search *self, const char *prefix) {
  g_autofree char *path =
      prefix != NULL && g_path_is_absolute(prefix) ? piton_python_find_in(prefix) : NULL;

  add_program(self, path);
}

static void add_matching(Search *self, const char *folder, const char *pattern) {
  g_autoptr(GPtrArray) names = piton_python_list_folder(folder, pattern);

  for (guint i = 0; i < names->len; i++) {
    g_autofree char *prefix = g_build_filename(folder, names->pdata[i], NULL);

    add_environment(self, prefix);
  }
}

/* `folder` may be NULL. */
static void add_environments(Search *self, const char *folder, const char *subfolder) {
  g_autofree char *path = folder != NULL ? g_build_filename(folder, subfolder, NULL) : NULL;

  if (path != NULL)
    add_matching(self, path, "*");
}

GPtrArray *piton_python_find_in_project(const char *project) {
  static const char *const names[] = {".venv", "venv", "env", ".env", ".conda"};
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

  for (guint i = 0; project != NULL && i < G_N_ELEMENTS(names); i++) {
    g_autofree char *prefix = g_build_filename(project, names[i], NULL);
    PitonPythonKind kind = piton_python_get_kind(prefix);
    char *path = kind == PITON_PYTHON_VENV || kind == PITON_PYTHON_CONDA
                     ? piton_python_find_in(prefix)
                     : NULL;

    if (path != NULL)
      g_ptr_array_add(paths, path);
  }
  return paths;
}

static void add_kept_in(Search *self, const char *folder) {
  g_autoptr(GPtrArray) paths = piton_python_find_in_project(folder);

  for (guint i = 0; i < paths->len; i++)
    add_program(self, paths->pdata[i]);
}

static void add_search_path(Search *self) {
  g_autofree char *search = g_strconcat(g_getenv("PATH") != NULL ? g_getenv("PATH") : "",
                                        ":/usr/local/bin:/usr/bin", NULL);
  g_auto(GStrv) folders = g_strsplit(search, ":", -1);

  for (guint i = 0; folders[i] != NULL; i++) {
    g_autoptr(GPtrArray) names = NULL;

    /* A shim stands for whichever version pyenv picks; the versions are listed instead. */
    if (!g_path_is_absolute(folders[i]) || g_str_has_suffix(folders[i], "/shims"))
      continue;
    names = piton_python_list_folder(folders[i], "python3*");
    for (guint n = 0; n < names->len; n++) {
      const char *rest = (const char *)names->pdata[n] + strlen("python3");
      g_autofree char *path = g_build_filename(folders[i], names->pdata[n], NULL);

      if (rest[strspn(rest, ".0123456789")] == '\0')
        add_program(self, path);
    }
  }
}

static void add_conda_root(Search *self, const char *root) {
  add_environment(self, root);
  add_environments(self, root, "envs");
}

static void add_conda_registry(Search *self) {
  g_autofree char *path = g_build_filename(g_get_home_dir(), ".conda", "environments.txt", NULL);
  g_autofree char *text = piton_text_read(path, MAX_LIST_SIZE, NULL);
  g_auto(GStrv) lines = piton_text_split_lines(text != NULL ? text : "");

  for (guint i = 0; lines[i] != NULL; i++)
    add_environment(self, g_strstrip(lines[i]));
}

static void add_conda(Search *self) {
  static const char *const names[] = {"miniconda3", "anaconda3", "miniforge3", "mambaforge",
                                      "micromamba", "conda",     ".conda"};
  const char *parents[] = {g_get_home_dir(), "/opt", "/usr/local"};
  const char *program = g_getenv("CONDA_EXE");
  g_autofree char *root =
      program != NULL && g_path_is_absolute(program) ? piton_python_dup_prefix(program) : NULL;

  add_conda_root(self, root);
  add_conda_root(self, g_getenv("MAMBA_ROOT_PREFIX"));
  for (guint p = 0; p < G_N_ELEMENTS(parents); p++) {
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
      g_autofree char *folder = g_build_filename(parents[p], names[i], NULL);

      add_conda_root(self, folder);
    }
  }
  add_environments(self, g_get_user_data_dir(), "mamba/envs");
  add_conda_registry(self);
}

cJSON *piton_python_list(const char *project) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(piton_hash_text, g_str_equal, free, NULL);
  Search search = {cJSON_CreateArray(), seen};
  const char *home = g_get_home_dir();

  add_kept_in(&search, project);
  add_environment(&search, g_getenv("VIRTUAL_ENV"));
  add_environment(&search, g_getenv("CONDA_PREFIX"));
  add_search_path(&search);
  /* CANN's install guide builds Python into /usr/local/python3.7.5. */
  add_matching(&search, "/usr/local", "python3*");
  add_kept_in(&search, home);
  add_environments(&search, g_getenv("WORKON_HOME"), NULL);
  add_environments(&search, home, ".virtualenvs");
  add_environments(&search, home, ".venvs");
  add_environments(&search, home, "venvs");
  add_environments(&search, g_get_user_data_dir(), "virtualenvs");
  add_environments(&search, g_get_user_cache_dir(), "pypoetry/virtualenvs");
  add_conda(&search);
  add_environments(&search, g_getenv("PYENV_ROOT"), "versions");
  add_environments(&search, home, ".pyenv/versions");
  return search.found;
}
