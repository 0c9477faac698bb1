#include "project/transplant/torch_npu/piton-torch-npu.h"

#include "project/transplant/piton-renames.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"

static gpointer begin(const PitonTransplantOptions *options, const PitonTransplant *plan,
                      const PitonSourceTree *sources, GError **error) {
  PitonTorchTree *tree = g_new0(PitonTorchTree, 1);

  tree->flow = piton_flow_new();
  tree->imported = piton_texts_new();
  tree->own_variables = piton_texts_new();
  tree->uses_transfer = options->transfer_to_npu;
  return tree;
}

static void end(gpointer state) {
  PitonTorchTree *tree = state;

  piton_flow_free(tree->flow);
  g_hash_table_unref(tree->imported);
  g_hash_table_unref(tree->own_variables);
  g_free(tree);
}

static PitonTorchFile open_file(PitonTorchTree *tree, PitonSource *source) {
  PitonTorchFile file = {tree, source, piton_cell_new('f', source->name, 0)};

  if (source->module != NULL)
    piton_torch_find_guards(&file);
  return file;
}

static void survey(gpointer state, PitonSource *source) {
  PitonTorchFile file = open_file(state, source);

  if (source->module != NULL)
    piton_torch_survey_python(&file);
  if (source->kind != PITON_SOURCE_PYTHON && source->kind != PITON_SOURCE_CUDA)
    piton_torch_survey_settings(&file);
  g_free(file.guards);
}

static void conclude(gpointer state) {
  PitonTorchTree *tree = state;

  piton_torch_conclude(tree);
  piton_flow_spread(tree->flow, PITON_MARK_SCALER, 0, PITON_MARK_SCALER, PITON_FLOW_FORWARDS);
}

static gboolean leave_guarded(const PitonPyNode *node, const PitonRule *rule, gpointer file) {
  if (rule->reason == NULL)
    return piton_torch_get_guard(file, node->start) == PITON_GUARD_TESTED;
  return piton_torch_leaves(file, node->start);
}

static gboolean leave_renames(const PitonPyNode *node, const PitonRule *rule, gpointer file) {
  return rule->reason != NULL || piton_torch_get_guard(file, node->start) == PITON_GUARD_TESTED;
}

static void report_unread(PitonTorchFile *self, const PitonPyNode *statement) {
  const char *text = self->source->module->text;
  guint end = statement->first != NULL ? statement->first->start : statement->end;

  for (guint at = statement->start; at < end; at++)
    if (g_ascii_strncasecmp(text + at, "cuda", 4) == 0 ||
        g_ascii_strncasecmp(text + at, "nccl", 4) == 0)
      piton_torch_report(self, at, "unread-cuda", "");
}

/* Before PyTorch 2.5, nothing knows of "npu" until torch_npu has been imported. */
static void import_torch_npu(PitonTorchFile *self) {
  PitonSource *source = self->source;
  const GPtrArray *edits = piton_source_get_edits(source);
  g_autoptr(GPtrArray) users = g_ptr_array_new();
  gboolean has_torch = piton_source_find_import(source, "torch") != NULL;
  guint marks =
      piton_flow_get_marks(self->tree->flow, piton_torch_get_sink_cell(self, PITON_MARK_TO_DEVICE));
  PitonEdit *import;

  for (guint i = 0; i < edits->len; i++) {
    PitonEdit *edit = edits->pdata[i];

    if (piton_torch_lists(self, "NeedImport", edit->rule) ||
        (has_torch && piton_torch_lists(self, "NeedImportWithTorch", edit->rule)))
      g_ptr_array_add(users, edit);
  }
  if (users->len == 0 && !(has_torch && (marks & PITON_MARK_MOVED) != 0))
    return;
  import = piton_source_add_import(source, "import torch_npu", "torch",
                                   piton_source_get_rule(source, "import-torch-npu"));
  for (guint i = 0; i < users->len; i++)
    piton_edit_need(users->pdata[i], import);
}

static void rewrite_python(PitonTorchFile *self) {
  piton_renames_apply(self->source, leave_guarded, self);
  PITON_PY_FOR_EACH(node, self->source->module->root) {
    if (node->kind == PITON_PY_STRING || node->kind == PITON_PY_TEXT)
      piton_torch_rewrite_string(self, node);
    else if (node->kind == PITON_PY_CALL)
      piton_torch_rewrite_arguments(self, node);
    else if (node->kind == PITON_PY_SLICE)
      piton_torch_check_slice(self, node);
    else if (node->kind == PITON_PY_ERROR)
      report_unread(self, node);
    else
      piton_torch_rewrite_member(self, node);
  }
  import_torch_npu(self);
}

static void keep_python(PitonTorchFile *self) {
  piton_renames_apply(self->source, leave_renames, self);
  piton_torch_report_transfer(self);
  if (self->tree->uses_transfer)
    piton_torch_add_transfer(self);
}

static void rewrite(gpointer state, PitonSource *source) {
  PitonTorchFile file = open_file(state, source);
  g_autoptr(GHashTable) variables = g_hash_table_new(piton_hash_text, g_str_equal);
  gboolean is_patched =
      file.tree->uses_transfer ||
      (source->module != NULL &&
       piton_source_find_import(source, "torch_npu.contrib.transfer_to_npu") != NULL);

  file.variables = variables;
  if (source->module != NULL)
    (is_patched ? keep_python : rewrite_python)(&file);
  if (source->kind == PITON_SOURCE_CUDA)
    piton_torch_report(&file, 0, "cuda-source", "");
  else if (source->kind != PITON_SOURCE_PYTHON)
    piton_torch_rewrite_settings(&file);
  g_free(file.guards);
}

const PitonDirection piton_torch_npu_direction = {
    .name = "torch_npu",
    .title = N_("PyTorch to torch_npu"),
    .begin = begin,
    .survey = survey,
    .conclude = conclude,
    .rewrite = rewrite,
    .end = end,
};
