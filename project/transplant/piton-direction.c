#include "project/transplant/piton-direction.h"

#include "project/config/piton-project.h"
#include "project/transplant/piton-source-private.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"

#define FILES_AHEAD 4
#define PROGRESS_INTERVAL (G_USEC_PER_SEC / 5)

static const PitonDirection *const directions[] = {
    &piton_torch_npu_direction,
    &piton_tensorflow_direction,
    &piton_mindspore_direction,
    NULL,
};

typedef struct {
  const PitonDirection *direction;
  gpointer state;
  PitonTransplant *plan;
  const PitonSourceTree *tree;
  const PitonRulebook *rules;
  GHashTable *ties;
  const PitonProgress *progress;
  gint64 last_progress;
  const char *text;
  GAsyncQueue *empty; /* of Slots */
  GAsyncQueue *filled;
} Run;

typedef struct {
  PitonOpenSource *open;
  GError *error;
} Slot;

const PitonDirection *const *piton_directions_get_all(void) {
  return directions;
}

gboolean piton_direction_refuse_torch_options(const PitonTransplantOptions *options,
                                              GError **error) {
  return (options->distributed == NULL && !options->transfer_to_npu) ||
         piton_fail(error, PITON_ERROR_USAGE, _("%s only works with --to torch_npu"),
                    options->distributed != NULL ? "--distributed" : "--transfer_to_npu");
}

static const PitonDirection *find_direction(const char *name, GError **error) {
  for (guint i = 0; directions[i] != NULL; i++)
    if (name == NULL || g_str_equal(name, directions[i]->name))
      return directions[i];
  piton_error_set(error, PITON_ERROR_UNSUPPORTED, _("Transplanting to %s is not supported"), name);
  return NULL;
}

static PitonTransplant *start_plan(const char *path, const char *direction, GError **error) {
  g_autofree char *real = realpath(path, NULL);
  g_autofree char *folder = NULL;

  if (real == NULL) {
    piton_error_set_errno(error, errno, _("Cannot transplant %s"), path);
    return NULL;
  }
  if (g_file_test(real, G_FILE_TEST_IS_DIR))
    return piton_transplant_new(real, NULL, direction);
  folder = g_path_get_dirname(real);
  return piton_transplant_new(folder, strrchr(real, '/') + 1, direction);
}

static gboolean add_rules_in(PitonRulebook *rules, const char *folder, GError **error) {
  g_autofree char *path = g_build_filename(folder, PITON_RULEBOOK_FILE, NULL);

  return !g_file_test(path, G_FILE_TEST_EXISTS) || piton_rulebook_add_file(rules, path, error);
}

static gboolean add_own_rules(PitonRulebook *rules, const char *root, const char *given,
                              GError **error) {
  g_autofree char *project = piton_project_find_folder(root);

  return (project == NULL || g_str_equal(project, root) || add_rules_in(rules, project, error)) &&
         add_rules_in(rules, root, error) &&
         (given == NULL || piton_rulebook_add_file(rules, given, error));
}

static gboolean is_read(const PitonSourceEntry *entry) {
  return entry->kind != PITON_SOURCE_OTHER && entry->kind < PITON_SOURCE_FOLDER;
}

/* Code that was not read is a finding. A JSON file too large to read is most likely data. */
static void report_unread(Run *self, const PitonSourceEntry *entry, const char *why) {
  PitonTransplantFinding *finding;

  if (entry->kind != PITON_SOURCE_PYTHON && entry->kind != PITON_SOURCE_NOTEBOOK) {
    piton_transplant_add_skip(self->plan, entry->name, why);
    return;
  }
  finding =
      piton_transplant_add_finding(self->plan, piton_transplant_add_file(self->plan, entry->name));
  finding->line = finding->column = 1;
  finding->severity = PITON_FINDING_ERROR;
  finding->rule = "unread-file";
  finding->message = piton_transplant_keep(self->plan, why);
  finding->advice =
      _("The file was left as it is. Mend it and transplant again, or edit it by hand.");
}

static void rewrite(Run *self, PitonOpenSource *open) {
  PitonTransplantFile *file = piton_transplant_add_file(self->plan, open->source.name);
  g_autofree char *checksum = NULL;

  open->file = file;
  open->ties = self->ties;
  piton_source_report_syntax(open);
  self->direction->rewrite(self->state, &open->source);
  piton_source_check_edits(open);
  self->plan->files_read++;
  if (file->edits->len + file->findings->len == 0)
    return;
  checksum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, open->bytes);
  file->checksum = piton_transplant_keep(self->plan, checksum);
  file->encoding = open->encoding;
}

static gpointer read_files(gpointer data) {
  Run *self = data;

  for (guint i = 0; i < self->tree->entries->len; i++) {
    const PitonSourceEntry *entry = &g_array_index(self->tree->entries, PitonSourceEntry, i);
    Slot *slot;

    if (!is_read(entry))
      continue;
    slot = g_async_queue_pop(self->empty);
    slot->open = piton_source_open(self->plan, entry, self->text, &slot->error);
    g_async_queue_push(self->filled, slot);
  }
  return NULL;
}

static void visit_file(Run *self, const PitonSourceEntry *entry, gboolean is_survey) {
  Slot *slot = g_async_queue_pop(self->filled);
  g_autoptr(PitonOpenSource) open = g_steal_pointer(&slot->open);
  g_autoptr(GError) error = g_steal_pointer(&slot->error);

  g_async_queue_push(self->empty, slot);
  if (open == NULL) {
    if (!is_survey)
      report_unread(self, entry, error->message);
    return;
  }
  open->source.rules = self->rules;
  open->source.tree = self->tree;
  if (is_survey)
    self->direction->survey(self->state, &open->source);
  else
    rewrite(self, open);
}

/* Parsing is nearly half of the work, so a thread does it a few files ahead. */
static void visit_files(Run *self, gboolean is_survey) {
  const GArray *entries = self->tree->entries;
  Slot slots[FILES_AHEAD] = {0};
  GThread *reader;

  self->empty = g_async_queue_new();
  self->filled = g_async_queue_new();
  for (guint i = 0; i < FILES_AHEAD; i++)
    g_async_queue_push(self->empty, &slots[i]);
  reader = g_thread_new("read", read_files, self);
  for (guint i = 0; i < entries->len; i++) {
    const PitonSourceEntry *entry = &g_array_index(entries, PitonSourceEntry, i);

    if (!is_read(entry))
      continue;
    if (g_get_monotonic_time() - self->last_progress > PROGRESS_INTERVAL) {
      self->last_progress = g_get_monotonic_time();
      piton_progress_update(self->progress, (!is_survey + (double)i / entries->len) / 2,
                            _("Reading %s"), entry->name);
    }
    visit_file(self, entry, is_survey);
  }
  g_thread_join(reader);
  g_async_queue_unref(self->empty);
  g_async_queue_unref(self->filled);
}

static gboolean check_tree(const PitonSourceTree *tree, const char *path, GError **error) {
  for (guint i = 0; i < tree->entries->len; i++)
    if (is_read(&g_array_index(tree->entries, PitonSourceEntry, i)))
      return TRUE;
  return piton_fail(error, PITON_ERROR_INVALID,
                    _("There is no Python file, notebook, shell script or configuration in %s"),
                    path);
}

PitonTransplant *piton_transplant_make(const char *path, const PitonTransplantOptions *options,
                                       const PitonProgress *progress, GError **error) {
  const PitonDirection *direction = find_direction(options->direction, error);
  g_autoptr(PitonTransplant) plan =
      direction != NULL ? start_plan(path, direction->name, error) : NULL;
  g_autoptr(PitonRulebook) rules = NULL;
  g_autoptr(PitonSourceTree) tree = NULL;
  g_autoptr(GHashTable) ties = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL);
  Run run;

  if (plan == NULL)
    return NULL;
  if (direction == &piton_torch_npu_direction && options->distributed != NULL)
    direction = &piton_distributed_direction;
  rules = piton_rulebook_new(direction->name);
  if (!add_own_rules(rules, plan->root, options->rules, error))
    return NULL;
  tree = piton_source_tree_list(plan->root, plan->only, plan, error);
  if (tree == NULL || !check_tree(tree, path, error))
    return NULL;
  run = (Run){direction,    direction->begin(options, plan, tree, error),
              plan,         tree,
              rules,        ties,
              progress,     g_get_monotonic_time(),
              options->text};
  if (run.state == NULL)
    return NULL;
  if (direction->survey != NULL)
    visit_files(&run, TRUE);
  if (direction->conclude != NULL)
    direction->conclude(run.state);
  visit_files(&run, FALSE);
  direction->end(run.state);
  piton_transplant_settle(plan);
  return g_steal_pointer(&plan);
}
