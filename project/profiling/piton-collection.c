#include "project/profiling/piton-collection.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "project/device/piton-scratch.h"
#include "project/profiling/piton-profile-folder.h"
#include "project/rehearsal/piton-npu-imports.h"
#include "project/rehearsal/piton-rehearsal.h"
#include "remote/sync/piton-fetch.h"
#include "remote/sync/piton-host-files.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-file.h"

#define DEFAULT_WARMUP 5
#define DEFAULT_STEPS 3

typedef struct {
  PitonTarget *target; /* NULL for this machine */
  char *folder;
} Place;

struct PitonCollection {
  const cJSON *settings;
  const PitonProgress *progress;
  GArray *places;
  int warmup;
  gboolean is_pytorch;
  gboolean is_left;
};

/* A resource, and its name beside the program. */
static const char *const scripts[][2] = {
    {PITON_PROFILING_SCRIPT, PITON_PROFILING_SCRIPT},
    {"profile_steps.py", "sitecustomize.py"},
};

static const char *const pytorch_packages[] = {
    "torch",     "torchvision", "transformers",      "diffusers",
    "lightning", "timm",        "pytorch_lightning", "ultralytics",
};

PitonCollection *piton_collection_new(const cJSON *settings, const PitonProgress *progress) {
  PitonCollection *self = g_new(PitonCollection, 1);

  *self = (PitonCollection){settings, progress, g_array_new(FALSE, FALSE, sizeof(Place))};
  return self;
}

void piton_collection_free(PitonCollection *self) {
  for (guint i = 0; i < self->places->len; i++) {
    Place *place = &g_array_index(self->places, Place, i);

    if (place->target == NULL)
      piton_file_remove_tree(place->folder, NULL);
    else if (!self->is_left)
      piton_host_files_remove(place->target, place->folder);
    g_clear_pointer(&place->target, piton_target_free);
    g_free(place->folder);
  }
  g_array_unref(self->places);
  g_free(self);
}

void piton_collection_leave(PitonCollection *self) {
  self->is_left = TRUE;
}

static gboolean imports(const PitonCommand *command, const char *package) {
  g_autofree char *importer = piton_npu_imports_find(command, package);

  return importer != NULL;
}

/* A pyACL program may use PyTorch for its pictures. */
static gboolean looks_like_pytorch(const PitonCommand *command) {
  if (g_regex_match_simple("(?:^|/)(?:torchrun|deepspeed|accelerate)$", command->argv[0],
                           G_REGEX_RAW, 0) ||
      imports(command, "torch_npu"))
    return TRUE;
  if (imports(command, "acl"))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS(pytorch_packages); i++)
    if (imports(command, pytorch_packages[i]))
      return TRUE;
  return FALSE;
}

static int get_steps(const PitonCollection *self) {
  return (int)piton_json_get_number(self->settings, "profile_steps", DEFAULT_STEPS);
}

/* A rehearsal cuts each epoch short, and the script may have only one. */
static int choose_warmup(const PitonCollection *self, const PitonCommand *command) {
  int epoch = piton_rehearsal_get_steps(command);
  int usual = epoch > 0 ? CLAMP(epoch - get_steps(self), 1, DEFAULT_WARMUP) : DEFAULT_WARMUP;

  return (int)piton_json_get_number(self->settings, "profile_warmup", usual);
}

void piton_collection_choose(PitonCollection *self, const PitonCommand *command,
                             const char *folder) {
  const char *profiler = piton_json_get_string(self->settings, "profiler", "auto");
  g_autoptr(PitonCommand) here = piton_command_new((const char *const *)command->argv, folder);

  self->is_pytorch =
      g_str_equal(profiler, "auto") ? looks_like_pytorch(here) : g_str_equal(profiler, "pytorch");
  self->warmup = choose_warmup(self, command);
  if (self->is_pytorch)
    piton_progress_note(self->progress,
                        _("Profiling PyTorch's steps %d to %d. The script is ended after them"),
                        self->warmup + 1, self->warmup + get_steps(self));
  else
    piton_progress_note(self->progress,
                        _("Profiling the program's use of AscendCL, until it ends"));
}

static gboolean prepare_here(PitonCollection *self, GError **error) {
  Place place = {NULL, piton_scratch_make_local_folder(error)};

  if (place.folder == NULL)
    return FALSE;
  g_array_append_val(self->places, place);
  for (guint i = 0; i < G_N_ELEMENTS(scripts); i++) {
    const char *text = piton_layers_get_script(scripts[i][0]);
    g_autofree char *path = g_build_filename(place.folder, scripts[i][1], NULL);

    if (!piton_file_write(path, text, strlen(text), error))
      return FALSE;
  }
  return TRUE;
}

static gboolean prepare_host(PitonCollection *self, const PitonHost *host, GError **error) {
  g_autofree char *work = piton_host_dup_work_folder(host);
  g_autofree char *id = g_uuid_string_random();
  Place added = {piton_target_new(host), g_strconcat(work, "/.piton-profile-", id, NULL)};
  Place *place;

  g_array_append_val(self->places, added);
  place = &g_array_index(self->places, Place, self->places->len - 1);
  if (!self->is_pytorch && !piton_profiling_check_host(place->target, error))
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS(scripts); i++) {
    g_autoptr(GString) text = g_string_new(piton_layers_get_script(scripts[i][0]));
    g_autoptr(PitonCapture) capture = piton_host_files_run(
        place->target, "mkdir -p \"$1/out\" && cd \"$1\" && cat >\"$2\" && printf %s \"$PWD\"",
        place->folder, scripts[i][1], text, _("Cannot prepare the profiler"), error);

    if (capture == NULL)
      return FALSE;
    /* The program starts in another folder, and this one is removed in the end. */
    if (g_str_has_suffix(capture->output->str, id)) {
      g_free(place->folder);
      place->folder = g_strdup(capture->output->str);
    }
  }
  piton_progress_note(self->progress, _("Until it is fetched, the profile is in %s/out on %s"),
                      place->folder, host->name);
  return TRUE;
}

gboolean piton_collection_wrap(PitonCollection *self, const PitonHost *host, PitonCommand *command,
                               GError **error) {
  g_autofree char *script = NULL;
  g_autofree char *output = NULL;
  g_auto(GStrv) launcher = NULL;
  const char *folder;

  if (host != NULL ? !prepare_host(self, host, error) : !prepare_here(self, error))
    return FALSE;
  folder = g_array_index(self->places, Place, self->places->len - 1).folder;
  script = g_build_filename(folder, PITON_PROFILING_SCRIPT, NULL);
  output = g_build_filename(folder, "out", NULL);
  launcher = piton_profiling_dup_launcher(self->settings, self->is_pytorch, script, output);
  piton_command_prepend(command, (const char *const *)launcher);
  if (self->is_pytorch) {
    piton_command_setenv_int(command, "PITON_PROFILE_WARMUP", self->warmup);
    piton_command_setenv_int(command, "PITON_PROFILE_STEPS", get_steps(self));
  }
  return TRUE;
}

static gboolean bring(const PitonCollection *self, const Place *place, const char *folder,
                      GError **error) {
  g_autofree char *here = g_build_filename(place->folder, "out", NULL);

  if (place->target == NULL)
    return g_rename(here, folder) == 0 || piton_profile_folder_copy(here, folder, error);
  return piton_fetch_run(place->target, &(PitonFetch){here, "", folder, TRUE}, self->progress, NULL,
                         error);
}

gboolean piton_collection_gather(PitonCollection *self, const char *folder, GError **error) {
  const char *hint = self->is_pytorch
                         ? _("The script called no PyTorch model and no optimizer. For an AscendCL "
                             "program, use --profiler=msprof")
                         : _("The program ran no model or operator through AscendCL. For a PyTorch "
                             "script, use --profiler=pytorch");

  for (guint i = 0; i < self->places->len; i++) {
    if (!bring(self, &g_array_index(self->places, Place, i), folder, error)) {
      /* The log says where it is. */
      piton_collection_leave(self);
      return FALSE;
    }
  }
  if (piton_profile_folder_check(folder, hint, self->progress, error))
    return TRUE;
  /* Only if it is empty. */
  g_rmdir(folder);
  return FALSE;
}
