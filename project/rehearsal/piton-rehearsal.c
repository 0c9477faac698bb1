#include "project/rehearsal/piton-rehearsal.h"

#include "project/rehearsal/piton-npu-imports.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-paths.h"

#define DEFAULT_STEPS 5
#define DEFAULT_BATCH 4
/* Leaves room for a short script's epochs, so that it reaches its own end. */
#define PASSES_IN_TOTAL 10
#define MAX_STEPS (G_MAXINT / PASSES_IN_TOTAL)

const PitonParameter piton_rehearsal_use_parameters[] = {
    {"use", PITON_PARAMETER_TEXT, "WHEN",
     N_("With auto, a script that needs torch_npu is rehearsed where there is no NPU"),
     .choices = (const char *const[]){"auto", "always", "never", NULL}},
    {NULL},
};

const PitonParameter piton_rehearsal_parameters[] = {
    {"steps", PITON_PARAMETER_INTEGER, "N",
     N_("Batches in each pass over a DataLoader (default: 5; 0 for all)"), .maximum = MAX_STEPS},
    {"batch", PITON_PARAMETER_INTEGER, "N",
     N_("Samples in a DataLoader's batch (default: 4; 0 for all)")},
    {"total", PITON_PARAMETER_INTEGER, "N",
     N_("Optimizer steps before the end (default: 10 times steps; 0 for all)")},
    {"autocast", PITON_PARAMETER_FLAG, NULL, N_("Compute autocast in 16 bits, which is slow")},
    {NULL},
};

static const PitonOperation section = {
    .name = "rehearse",
    .groups = {piton_rehearsal_use_parameters, piton_rehearsal_parameters},
};

cJSON *piton_rehearsal_import(const cJSON *settings, GError **error) {
  const cJSON *object = cJSON_IsObject(settings) ? settings : NULL;

  for (const cJSON *item = object != NULL ? object->child : NULL; item != NULL; item = item->next)
    if (piton_operation_find_parameter(&section, item->string) == NULL) {
      piton_error_set(error, PITON_ERROR_INVALID,
                      _("\"rehearsal\" has no key \"%s\". It takes use, steps, batch, total and "
                        "autocast"),
                      item->string);
      return NULL;
    }
  return piton_operation_import(&section, object, NULL, error);
}

static int get_count(const cJSON *object, const char *key, int fallback) {
  return (int)piton_json_get_number(object, key, fallback);
}

cJSON *piton_rehearsal_choose(const cJSON *settings, const PitonCommand *command,
                              gboolean has_npu) {
  const char *use = piton_json_get_string(settings, "use", "auto");
  int steps = get_count(settings, "steps", DEFAULT_STEPS);
  g_autofree char *importer =
      g_str_equal(use, "auto") && !has_npu ? piton_npu_imports_find(command, "torch_npu") : NULL;
  cJSON *rehearsal;

  if (importer == NULL && !g_str_equal(use, "always"))
    return NULL;
  rehearsal = cJSON_CreateObject();
  cJSON_AddStringToObject(rehearsal, "device", "cpu");
  cJSON_AddNumberToObject(rehearsal, "steps", steps);
  cJSON_AddNumberToObject(rehearsal, "batch", get_count(settings, "batch", DEFAULT_BATCH));
  cJSON_AddNumberToObject(rehearsal, "total",
                          get_count(settings, "total", steps * PASSES_IN_TOTAL));
  cJSON_AddBoolToObject(rehearsal, "autocast", piton_json_get_boolean(settings, "autocast", FALSE));
  if (importer != NULL)
    cJSON_AddStringToObject(rehearsal, "needed_by", importer);
  return rehearsal;
}

gboolean piton_rehearsal_apply(const cJSON *rehearsal, PitonCommand *command, GError **error) {
  const char *others = piton_command_getenv(command, "PYTHONPATH");
  g_autofree char *folder = piton_paths_dup_rehearsal();
  g_autofree char *path =
      g_strjoin(":", folder, others != NULL && *others != '\0' ? others : NULL, NULL);

  /* Going on without it could reach a real card, under the CPU's label. */
  if (!g_file_test(folder, G_FILE_TEST_IS_DIR) || strchr(folder, ':') != NULL)
    return piton_fail(error, PITON_ERROR_FAILED,
                      _("Python cannot load the stand-in torch_npu from %s. Install Piton again, "
                        "in a folder with no colon in its path"),
                      folder);
  piton_command_setenv(command, "PYTHONPATH", path);
  piton_command_setenv_int(command, "PITON_REHEARSAL_STEPS", get_count(rehearsal, "steps", 0));
  piton_command_setenv_int(command, "PITON_REHEARSAL_BATCH", get_count(rehearsal, "batch", 0));
  piton_command_setenv_int(command, "PITON_REHEARSAL_TOTAL", get_count(rehearsal, "total", 0));
  piton_command_setenv_int(command, "PITON_REHEARSAL_AUTOCAST",
                           piton_json_get_boolean(rehearsal, "autocast", FALSE));
  piton_command_setenv(command, "PITON_REHEARSAL_LOCALES", bindtextdomain(GETTEXT_PACKAGE, NULL));
  return TRUE;
}

int piton_rehearsal_get_steps(const PitonCommand *command) {
  const char *steps = piton_command_getenv(command, "PITON_REHEARSAL_STEPS");

  return steps != NULL ? (int)CLAMP(g_ascii_strtoll(steps, NULL, 10), 0, G_MAXINT) : 0;
}
