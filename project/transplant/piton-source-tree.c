#include "project/transplant/piton-source-tree.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "project/files/piton-file-edits.h"
#include "project/transplant/piton-rulebook.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-file.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-order.h"

/* A folder with more entries than this, and no code among them, holds data. */
#define MANY_ENTRIES 1000

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
  PitonSourceTree *tree;
  const char *root;
  PitonTransplant *skips;
} Walk;

static PitonSourceKind classify_by_first_line(const char *path) {
  char line[128] = {0};
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  gboolean is_script =
      fd >= 0 && read(fd, line, sizeof line - 1) > 2 && g_str_has_prefix(line, "#!");

  if (fd >= 0)
    close(fd);
  line[strcspn(line, "\n")] = '\0';
  if (is_script && strstr(line, "python") != NULL)
    return PITON_SOURCE_PYTHON;
  return is_script && strstr(line, "sh") != NULL ? PITON_SOURCE_SHELL : PITON_SOURCE_OTHER;
}

static PitonSourceKind classify_file(const char *path) {
  const char *name = strrchr(path, '/') + 1;

  if (piton_file_has_suffix(name, LIST("py", "pyw")))
    return PITON_SOURCE_PYTHON;
  if (piton_file_has_suffix(name, LIST("ipynb")))
    return PITON_SOURCE_NOTEBOOK;
  if (piton_file_has_suffix(name, LIST("sh", "bash", "zsh", "slurm", "sbatch", "env")))
    return PITON_SOURCE_SHELL;
  if (piton_file_has_suffix(name, LIST("yaml", "yml", "toml", "ini", "cfg")))
    return g_str_equal(name, PITON_RULEBOOK_FILE) ? PITON_SOURCE_OTHER : PITON_SOURCE_SETTINGS;
  if (piton_file_has_suffix(name, LIST("json")))
    return PITON_SOURCE_JSON;
  if (piton_file_has_suffix(name, LIST("cu", "cuh")))
    return PITON_SOURCE_CUDA;
  if (g_str_has_prefix(name, "requirements") && piton_file_has_suffix(name, LIST("txt")))
    return PITON_SOURCE_REQUIREMENTS;
  return strchr(name, '.') == NULL ? classify_by_first_line(path) : PITON_SOURCE_OTHER;
}

static void add_module(PitonSourceTree *self, const char *name) {
  g_auto(GStrv) parts = g_strsplit(name, "/", -1);

  for (guint i = 0; parts[i] != NULL; i++)
    g_hash_table_add(self->modules, g_strndup(parts[i], strcspn(parts[i], ".")));
}

static void add(Walk *self, const char *name, PitonSourceKind kind, const char *skipped_as) {
  PitonSourceEntry entry = {g_strdup(name), kind};

  g_array_append_val(self->tree->entries, entry);
  if (kind == PITON_SOURCE_PYTHON)
    add_module(self->tree, name);
  if (skipped_as != NULL && self->skips != NULL)
    piton_transplant_add_skip(self->skips, name, skipped_as);
}

static GPtrArray *read_folder(const char *path, GError **error) {
  g_autoptr(GDir) folder = g_dir_open(path, 0, error);
  GPtrArray *names;

  if (folder == NULL)
    return NULL;
  names = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; (name = g_dir_read_name(folder)) != NULL;)
    g_ptr_array_add(names, g_strdup(name));
  g_ptr_array_sort(names, piton_order_strings);
  return names;
}

static gboolean is_environment(const char *base, GPtrArray *names) {
  return g_strv_contains(LIST("site-packages", "dist-packages", "node_modules"), base) ||
         g_ptr_array_find_with_equal_func(names, "pyvenv.cfg", g_str_equal, NULL) ||
         g_ptr_array_find_with_equal_func(names, "conda-meta", g_str_equal, NULL);
}

static gboolean has_data_name(const char *base) {
  g_autofree char *lower = g_ascii_strdown(base, -1);

  return g_strv_contains(LIST("data", "dataset", "datasets", "checkpoints", "weights", "logs",
                              "runs", "outputs", "wandb", "mlruns", "lightning_logs"),
                         lower);
}

static gboolean holds_any(GPtrArray *names, const char *const *suffixes) {
  for (guint i = 0; i < names->len; i++)
    if (piton_file_has_suffix(names->pdata[i], suffixes))
      return TRUE;
  return FALSE;
}

/* Many a package is called "data", and many a folder of launchers "runs", so the name alone does
 * not decide. */
static gboolean holds_data(const char *name, GPtrArray *names) {
  g_autofree char *base = g_path_get_basename(name);
  g_autofree char *folder = g_path_get_dirname(name);
  g_autofree char *parent = g_path_get_basename(folder);

  if (holds_any(names, LIST("py", "ipynb")))
    return FALSE;
  return names->len > MANY_ENTRIES || has_data_name(parent) ||
         (has_data_name(base) && !holds_any(names, LIST("sh", "yaml", "yml")));
}

static gboolean leads_out(const Walk *self, const char *path) {
  g_autofree char *target = realpath(path, NULL);

  return target != NULL && piton_path_get_below(target, self->root) == NULL;
}

static void add_contents(Walk *self, const char *folder, GPtrArray *names);

static void add_folder(Walk *self, const char *name, const char *path) {
  const char *base = strrchr(path, '/') + 1;
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) names = NULL;

  if (base[0] == '.' || g_str_equal(base, "__pycache__")) {
    add(self, name, PITON_SOURCE_FOREIGN, NULL);
    return;
  }
  names = read_folder(path, &error);
  if (names == NULL) {
    add(self, name, PITON_SOURCE_DATA_FOLDER, error->message);
  } else if (is_environment(base, names)) {
    add(self, name, PITON_SOURCE_FOREIGN, _("An environment of installed packages"));
  } else if (holds_data(name, names)) {
    add(self, name, PITON_SOURCE_DATA_FOLDER, _("A data folder"));
  } else {
    add(self, name, PITON_SOURCE_FOLDER, NULL);
    add_contents(self, name, names);
  }
}

static void add_contents(Walk *self, const char *folder, GPtrArray *names) {
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *name = g_build_filename(folder, names->pdata[i], NULL);
    g_autofree char *path = g_build_filename(self->root, name, NULL);
    struct stat status;

    if (lstat(path, &status) < 0)
      add(self, name, PITON_SOURCE_FOREIGN, g_strerror(errno));
    else if (S_ISLNK(status.st_mode))
      add(self, name, PITON_SOURCE_LINK,
          leads_out(self, path) ? _("A link that leads out of the tree") : NULL);
    else if (S_ISDIR(status.st_mode))
      add_folder(self, name, path);
    else
      add(self, name, S_ISREG(status.st_mode) ? classify_file(path) : PITON_SOURCE_FOREIGN, NULL);
  }
}

/* Its neighbours are not read, but it may import them. */
static void add_one(Walk *self, const char *name, GPtrArray *neighbours) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();

  g_ptr_array_add(names, (gpointer)name);
  add_contents(self, "", names);
  for (guint i = 0; i < neighbours->len; i++)
    if (strchr(neighbours->pdata[i], '.') == NULL ||
        piton_file_has_suffix(neighbours->pdata[i], LIST("py")))
      add_module(self->tree, neighbours->pdata[i]);
}

static void clear_entry(gpointer data) {
  g_free(((PitonSourceEntry *)data)->name);
}

PitonSourceTree *piton_source_tree_list(const char *root, const char *only, PitonTransplant *skips,
                                        GError **error) {
  g_autoptr(PitonSourceTree) self = g_new0(PitonSourceTree, 1);
  g_autoptr(GPtrArray) names = NULL;
  Walk walk = {self, root, skips};

  self->entries = g_array_new(FALSE, FALSE, sizeof(PitonSourceEntry));
  g_array_set_clear_func(self->entries, clear_entry);
  self->modules = piton_texts_new();
  names = read_folder(root, error);
  if (names == NULL)
    return NULL;
  if (only != NULL)
    add_one(&walk, only, names);
  else
    add_contents(&walk, "", names);
  /* The tree may itself be a package, which its files import by name. */
  if (g_ptr_array_find_with_equal_func(names, "__init__.py", g_str_equal, NULL))
    add_module(self, strrchr(root, '/') + 1);
  return g_steal_pointer(&self);
}

void piton_source_tree_free(PitonSourceTree *self) {
  g_array_unref(self->entries);
  g_hash_table_unref(self->modules);
  g_free(self);
}

gboolean piton_source_tree_owns(const PitonSourceTree *self, const char *name) {
  g_autofree char *first = name != NULL ? g_strndup(name, strcspn(name, ".")) : NULL;

  return name != NULL && (name[0] == '.' || g_hash_table_contains(self->modules, first));
}
