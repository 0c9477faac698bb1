#include "project/config/piton-project-private.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-suggest.h"

char *piton_project_canonicalize(const char *folder) {
  g_autofree char *real = realpath(folder, NULL);

  return real != NULL ? g_steal_pointer(&real) : g_canonicalize_filename(folder, NULL);
}

char *piton_project_find_folder(const char *path) {
  g_autofree char *folder = piton_project_canonicalize(path);
  struct stat start;

  if (stat(folder, &start) != 0)
    return NULL;
  for (gboolean is_start = TRUE;; is_start = FALSE) {
    g_autofree char *file = g_build_filename(folder, PITON_PROJECT_FILE, NULL);
    g_autofree char *child = NULL;
    struct stat info;

    /* On a shared machine anybody can leave a piton.json in a folder above ours, such as /tmp. */
    if (lstat(file, &info) == 0 &&
        (is_start || info.st_uid == start.st_uid || info.st_uid == geteuid()))
      return g_steal_pointer(&folder);
    if (g_str_equal(folder, "/"))
      return NULL;
    child = g_steal_pointer(&folder);
    folder = g_path_get_dirname(child);
  }
}

static PitonProject *project_new(const char *folder) {
  PitonProject *self = g_new0(PitonProject, 1);
  g_autofree char *path = NULL;

  self->folder = piton_project_canonicalize(folder);
  self->folder_name = g_filename_display_basename(self->folder);
  path = g_build_filename(self->folder, PITON_PROJECT_FILE, NULL);
  self->document = piton_document_new(path);
  self->by_name = g_hash_table_new(piton_hash_text, g_str_equal);
  return self;
}

void piton_project_free(PitonProject *self) {
  g_hash_table_unref(self->by_name);
  piton_document_free(self->document);
  g_free(self->folder_name);
  g_free(self->folder);
  g_free(self);
}

PitonProject *piton_project_load(const char *folder, int *error_line, GError **error) {
  g_autoptr(PitonProject) self = project_new(folder);
  gboolean loaded = FALSE;

  if (!g_file_test(self->folder, G_FILE_TEST_IS_DIR))
    piton_error_set_errno(error, access(folder, F_OK) == 0 ? ENOTDIR : errno,
                          _("Cannot open the project %s"), folder);
  else
    loaded = piton_document_read(self->document, PITON_PROJECT_FORMAT, error) &&
             piton_project_check(self, error);
  if (error_line != NULL)
    *error_line = self->document->error_line;
  return loaded ? g_steal_pointer(&self) : NULL;
}

gboolean piton_project_check_root(const char *folder, const cJSON *root, GError **error) {
  g_autoptr(PitonProject) self = project_new(folder);
  g_autofree char *text = piton_json_print(root, TRUE);

  if (!piton_document_parse(self->document, text, PITON_PROJECT_FORMAT, error))
    return FALSE;
  /* The lines of a text that was never saved would mislead. */
  g_hash_table_remove_all(self->document->places);
  return piton_project_check(self, error);
}

const char *piton_project_get_folder(const PitonProject *self) {
  return self->folder;
}

const char *piton_project_get_name(const PitonProject *self) {
  const char *name = piton_json_get_string(self->document->root, "name", "");

  return *name != '\0' ? name : self->folder_name;
}

const cJSON *piton_project_get_configurations(const PitonProject *self) {
  static const cJSON none = {.type = cJSON_Array};
  const cJSON *configurations = piton_json_get(self->document->root, "configurations");

  return configurations != NULL ? configurations : &none;
}

static void refuse_name(const PitonProject *self, const char *name, GError **error) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  g_auto(GStrv) names = NULL;
  g_autofree char *listed = NULL;
  const char *meant;

  for (const cJSON *item = piton_project_get_configurations(self)->child; item != NULL;
       item = item->next)
    g_strv_builder_add(builder, piton_json_get_string(item, "name", ""));
  names = g_strv_builder_end(builder);
  listed = g_strjoinv(", ", names);
  meant = piton_suggest(name, (const char *const *)names);
  if (meant != NULL)
    piton_error_set(error, PITON_ERROR_INVALID,
                    _("There is no configuration \"%s\". Did you mean \"%s\"?"), name, meant);
  else
    piton_error_set(error, PITON_ERROR_INVALID,
                    _("There is no configuration \"%s\". The project has: %s"), name, listed);
}

const cJSON *piton_project_find_configuration(const PitonProject *self, const char *name,
                                              GError **error) {
  const cJSON *first = piton_project_get_configurations(self)->child;
  const cJSON *found = name != NULL ? g_hash_table_lookup(self->by_name, name) : first;

  if (first == NULL)
    piton_error_set(error, PITON_ERROR_INVALID,
                    _("%s has no run configurations. Add one in the window, or to its piton.json"),
                    self->folder);
  else if (found == NULL)
    refuse_name(self, name, error);
  return found;
}

static void unfold_into(const PitonProject *self, const cJSON *configuration, GPtrArray *out) {
  if (!g_str_equal(piton_json_get_string(configuration, "kind", ""), "chain")) {
    g_ptr_array_add(out, (gpointer)configuration);
    return;
  }
  for (const cJSON *step = piton_json_get(configuration, "steps")->child; step != NULL;
       step = step->next)
    unfold_into(self, g_hash_table_lookup(self->by_name, step->valuestring), out);
}

GPtrArray *piton_project_unfold(const PitonProject *self, const cJSON *configuration) {
  GPtrArray *configurations = g_ptr_array_new();

  unfold_into(self, configuration, configurations);
  return configurations;
}

int piton_project_get_line(const PitonProject *self, const cJSON *value) {
  return piton_document_get_line(self->document, value);
}
