#include "project/transplant/mindspore/piton-mindspore.h"

#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"

static GHashTable *new_table(GDestroyNotify free_value) {
  return g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, free_value);
}

static gpointer begin(const PitonTransplantOptions *options, const PitonTransplant *plan,
                      const PitonSourceTree *sources, GError **error) {
  PitonMsTree *tree;

  if (!piton_direction_refuse_torch_options(options, error))
    return NULL;
  tree = g_new0(PitonMsTree, 1);
  tree->bases = new_table((GDestroyNotify)g_ptr_array_unref);
  tree->methods = new_table((GDestroyNotify)g_ptr_array_unref);
  tree->cells = new_table(NULL);
  tree->helpers = new_table(NULL);
  tree->folders = new_table(NULL);
  return tree;
}

static void end(gpointer state) {
  PitonMsTree *tree = state;

  g_hash_table_unref(tree->bases);
  g_hash_table_unref(tree->methods);
  g_hash_table_unref(tree->cells);
  g_hash_table_unref(tree->helpers);
  g_hash_table_unref(tree->folders);
  g_free(tree);
}

static gboolean imports_torch(PitonSource *source) {
  return piton_source_find_import(source, "torch") != NULL ||
         piton_source_find_import(source, "torchvision") != NULL;
}

static void survey(gpointer state, PitonSource *source) {
  PitonMsTree *tree = state;
  g_autofree char *folder = g_path_get_dirname(source->name);
  g_autofree char *name = g_path_get_basename(source->name);

  if (source->module == NULL)
    return;
  if (g_hash_table_lookup(tree->folders, folder) == NULL)
    g_hash_table_insert(tree->folders, g_strdup(folder),
                        g_str_equal(name, "__init__.py") ? tree : NULL);
  tree->uses_torch |= imports_torch(source);
  PITON_PY_FOR_EACH(node, source->module->root) {
    if (node->kind == PITON_PY_CLASS)
      piton_ms_survey_class(tree, source->module, node);
  }
}

static void conclude(gpointer state) {
  piton_ms_find_cells(state);
}

static gboolean has_tensors(PitonMsFile *self) {
  if (piton_source_find_import(self->rewriter.source, "mindspore") != NULL)
    return imports_torch(self->rewriter.source);
  PITON_PY_FOR_EACH(node, self->rewriter.module->root) {
    if (piton_ms_is_cell_class(self, node) ||
        (piton_py_is(node, PITON_PY_NAME, "torch") &&
         piton_py_get_named(self->rewriter.module, node) == NULL))
      return TRUE;
  }
  return imports_torch(self->rewriter.source);
}

static gboolean imports_own_code(PitonSource *source) {
  PITON_PY_FOR_EACH(node, source->module->root) {
    if (node->kind == PITON_PY_ALIAS &&
        piton_source_tree_owns(source->tree, piton_py_get_imported(source->module, node)))
      return TRUE;
  }
  return FALSE;
}

static void rewrite_python(PitonMsFile *self) {
  const PitonPyNode *root = self->rewriter.module->root;
  g_autoptr(GPtrArray) steps = g_ptr_array_new();

  PITON_PY_FOR_EACH(node, root) {
    if (!self->only_report &&
        piton_py_get_receiver(piton_py_get_lone_call(node), "backward") != NULL)
      g_ptr_array_add(steps, piton_ms_begin_step(self, node));
  }
  PITON_PY_FOR_EACH(node, root) {
    if (node == root || piton_rewriter_is_gone(&self->rewriter, node))
      continue;
    piton_ms_rewrite_forward(self, node);
    if (piton_py_ends_chain(node))
      piton_ms_rewrite_name(self, node);
    if (node->kind == PITON_PY_ATTRIBUTE && !self->rewriter.gone[node->name_start])
      piton_ms_rewrite_member(self, node);
  }
  piton_ms_finish_names(self);
  for (guint i = 0; i < steps->len; i++)
    if (steps->pdata[i] != NULL)
      piton_ms_finish_step(self, steps->pdata[i]);
}

static void rewrite(gpointer state, PitonSource *source) {
  PitonMsFile file = {.tree = state};

  if (source->kind == PITON_SOURCE_CUDA)
    piton_source_report(source, 0, piton_source_get_rule(source, "cuda-source"), "");
  if (source->module == NULL || !file.tree->uses_torch)
    return;
  piton_rewriter_init(&file.rewriter, source);
  file.renames = piton_ms_new_renames();
  file.kept = g_hash_table_new(NULL, NULL);
  file.needed = new_table(NULL);
  file.users = g_ptr_array_new();
  file.losses = g_hash_table_new(NULL, NULL);
  file.only_report = !has_tensors(&file);
  if (!file.only_report ||
      (imports_own_code(source) && piton_source_find_import(source, "mindspore") == NULL))
    rewrite_python(&file);
  g_array_unref(file.renames);
  g_hash_table_unref(file.kept);
  g_hash_table_unref(file.needed);
  g_ptr_array_unref(file.users);
  g_hash_table_unref(file.losses);
  piton_rewriter_clear(&file.rewriter);
}

const PitonDirection piton_mindspore_direction = {
    .name = "mindspore",
    .title = N_("PyTorch to MindSpore"),
    .begin = begin,
    .survey = survey,
    .conclude = conclude,
    .rewrite = rewrite,
    .end = end,
};
