#include "project/transplant/distributed/piton-distributed.h"

#include "remote/target/piton-shell.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"

static const PitonDirection *const torch = &piton_torch_npu_direction;

/* The entry's name in the tree. It may be given from the working folder, or from the tree's top. */
static char *dup_entry(const char *given, const PitonTransplant *plan,
                       const PitonSourceTree *sources) {
  g_autofree char *real = realpath(given, NULL);
  g_autofree char *here = g_get_current_dir();
  const char *typed = g_str_has_prefix(given, here) && given[strlen(here)] == '/'
                          ? given + strlen(here) + 1
                          : given;
  const char *found = NULL;

  for (guint i = 0; i < sources->entries->len; i++) {
    const PitonSourceEntry *entry = &g_array_index(sources->entries, PitonSourceEntry, i);
    g_autofree char *path = g_build_filename(plan->root, entry->name, NULL);

    if (entry->kind == PITON_SOURCE_PYTHON && g_strcmp0(path, real) == 0)
      return g_strdup(entry->name);
    if (entry->kind == PITON_SOURCE_PYTHON && g_str_equal(entry->name, typed))
      found = entry->name;
  }
  return g_strdup(found);
}

static gpointer begin(const PitonTransplantOptions *options, const PitonTransplant *plan,
                      const PitonSourceTree *sources, GError **error) {
  g_autofree char *entry = dup_entry(options->distributed, plan, sources);
  gpointer state = entry != NULL ? torch->begin(options, plan, sources, error) : NULL;
  PitonDdpTree *tree;

  if (entry == NULL)
    piton_error_set(
        error, PITON_ERROR_INVALID,
        _("Cannot distribute %s: it is not one of the Python files to transplant in %s"),
        options->distributed, plan->root);
  if (state == NULL)
    return NULL;
  tree = g_new0(PitonDdpTree, 1);
  tree->torch = state;
  tree->entry = g_steal_pointer(&entry);
  tree->links = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free,
                                      (GDestroyNotify)g_hash_table_unref);
  tree->reached =
      g_hash_table_new_full(piton_hash_text, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
  tree->models = g_ptr_array_new_with_free_func(g_free);
  tree->loaders = g_ptr_array_new_with_free_func(g_free);
  return tree;
}

static void end(gpointer state) {
  PitonDdpTree *tree = state;

  torch->end(tree->torch);
  g_free(tree->entry);
  g_hash_table_unref(tree->reached);
  g_hash_table_unref(tree->links);
  g_ptr_array_unref(tree->models);
  g_ptr_array_unref(tree->loaders);
  g_free(tree);
}

/* Other scripts are no part of the entry's program. */
static gboolean open_file(PitonDdpFile *self, PitonDdpTree *tree, PitonSource *source) {
  *self = (PitonDdpFile){.tree = tree, .is_entry = g_str_equal(source->name, tree->entry)};
  if (source->kind != PITON_SOURCE_PYTHON ||
      (!self->is_entry && !piton_ddp_is_imported(tree, source->name)))
    return FALSE;
  piton_rewriter_init(&self->rewriter, source);
  return TRUE;
}

static void survey(gpointer state, PitonSource *source) {
  PitonDdpTree *tree = state;
  PitonDdpFile file = {.tree = tree, .is_entry = g_str_equal(source->name, tree->entry)};

  torch->survey(tree->torch, source);
  if (source->kind != PITON_SOURCE_PYTHON)
    return;
  piton_rewriter_init(&file.rewriter, source);
  piton_ddp_survey(&file);
  piton_rewriter_clear(&file.rewriter);
}

static void conclude(gpointer state) {
  PitonDdpTree *tree = state;

  torch->conclude(tree->torch);
  piton_ddp_conclude(tree);
}

static void distribute(PitonDdpFile *self) {
  PitonDdpTree *tree = self->tree;
  PitonRewriter *rewriter = &self->rewriter;
  const char *refusal = tree->was_distributed    ? "ddp-already"
                        : tree->model_count == 0 ? "ddp-no-model"
                                                 : NULL;
  g_autofree char *quoted = piton_shell_quote(tree->entry);

  if (self->is_entry)
    piton_source_report(rewriter->source, 0,
                        piton_rewriter_get_rule(rewriter, refusal != NULL ? refusal : "ddp-launch"),
                        refusal != NULL ? tree->entry : quoted);
  if (refusal != NULL)
    return;
  if (self->is_entry && !tree->has_loader)
    piton_source_report(rewriter->source, 0, piton_rewriter_get_rule(rewriter, "ddp-no-loader"),
                        "");
  if (self->is_entry) {
    self->local_rank = piton_rewriter_choose_name(rewriter, "local_rank");
    piton_ddp_start_group(self);
  }
  piton_ddp_rewrite_shared_things(self);
  piton_ddp_rewrite_models(self);
  piton_ddp_rewrite_loaders(self);
  if (self->is_entry)
    piton_ddp_end_group(self);
}

static void rewrite(gpointer state, PitonSource *source) {
  PitonDdpTree *tree = state;
  PitonDdpFile file;

  torch->rewrite(tree->torch, source);
  if (!open_file(&file, tree, source))
    return;
  distribute(&file);
  piton_rewriter_clear(&file.rewriter);
}

const PitonDirection piton_distributed_direction = {
    .name = "torch_npu",
    .begin = begin,
    .survey = survey,
    .conclude = conclude,
    .rewrite = rewrite,
    .end = end,
};
