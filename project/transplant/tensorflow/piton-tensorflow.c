#include "project/transplant/tensorflow/piton-tensorflow.h"

#include "project/transplant/piton-renames.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"

#define COMPAT "tensorflow.compat.v1"

static gpointer begin(const PitonTransplantOptions *options, const PitonTransplant *plan,
                      const PitonSourceTree *sources, GError **error) {
  PitonTfTree *tree;

  if (!piton_direction_refuse_torch_options(options, error))
    return NULL;
  tree = g_new0(PitonTfTree, 1);
  tree->imported = piton_texts_new();
  tree->dataset_functions = piton_texts_new();
  tree->openers = piton_texts_new();
  return tree;
}

static void end(gpointer state) {
  PitonTfTree *tree = state;

  g_hash_table_unref(tree->imported);
  g_hash_table_unref(tree->dataset_functions);
  g_hash_table_unref(tree->openers);
  g_free(tree);
}

const char *piton_tf_resolve(PitonTfFile *self, const PitonPyNode *node) {
  const char *name = piton_py_resolve(self->rewriter.module, node);

  if (piton_py_name_is_in(name, COMPAT))
    return piton_rewriter_format(&self->rewriter, "tensorflow%s", name + strlen(COMPAT));
  if (piton_py_name_is_in(name, "keras"))
    return piton_rewriter_format(&self->rewriter, "tensorflow.%s", name);
  return name;
}

const PitonRuleEntry *piton_tf_find(PitonTfFile *self, const char *table, const PitonPyNode *node) {
  return piton_rulebook_find(self->rewriter.source->rules, table, piton_tf_resolve(self, node));
}

static gboolean imports(PitonTfFile *self, const char *package) {
  return piton_source_find_import(self->rewriter.source, package) != NULL;
}

static gboolean imports_tensorflow(PitonTfFile *self) {
  return imports(self, "tensorflow") || imports(self, "keras");
}

/* What the file's own code shows. COMPAT only says that it has sessions, by their portable names.
 */
static PitonTfVersion find_version(PitonTfFile *self) {
  PitonTfVersion version = PITON_TF_UNKNOWN;

  if (imports(self, "npu_bridge"))
    return PITON_TF_1;
  if (imports(self, "npu_device.compat"))
    return PITON_TF_COMPAT;
  PITON_PY_FOR_EACH(node, self->rewriter.module->root) {
    if (!piton_py_ends_chain(node))
      continue;
    if (piton_rewriter_find(&self->rewriter, "Version1", node) != NULL)
      return PITON_TF_1;
    if (piton_tf_find(self, "GraphMode", node) != NULL)
      version = PITON_TF_COMPAT;
    else if (version == PITON_TF_UNKNOWN && piton_tf_find(self, "Version2", node) != NULL)
      version = PITON_TF_2;
  }
  return version == PITON_TF_UNKNOWN && imports(self, "npu_device") ? PITON_TF_2 : version;
}

static PitonTfVersion choose_version(PitonTfFile *self) {
  PitonTfVersion own = find_version(self);
  const guint *votes = self->tree->votes;
  gboolean is_old = votes[PITON_TF_1] > votes[PITON_TF_2] ||
                    (votes[PITON_TF_2] == 0 && votes[PITON_TF_COMPAT] > 0);

  if (own == PITON_TF_1 || imports(self, "npu_device"))
    return own;
  if (own == PITON_TF_2)
    return PITON_TF_2;
  if (is_old)
    return PITON_TF_1;
  return own == PITON_TF_COMPAT ? own : PITON_TF_2;
}

static void survey_requirements(PitonTfTree *tree, const char *text) {
  if (g_regex_match_simple("^tensorflow(-gpu|-cpu)? *([=~]= *1\\.|.*< *2(\\.0)*\\s*$)", text,
                           G_REGEX_MULTILINE, 0))
    tree->votes[PITON_TF_1]++;
  else if (g_regex_match_simple("^tensorflow(-gpu|-cpu)? *[=~>]= *2", text, G_REGEX_MULTILINE, 0))
    tree->votes[PITON_TF_2]++;
}

static char *dup_module_name(const PitonSource *source) {
  char *name = g_path_get_basename(source->name);

  name[strcspn(name, ".")] = '\0';
  return name;
}

static void survey_node(PitonTfFile *self, const PitonPyNode *node) {
  PitonTfTree *tree = self->tree;

  if (node->kind == PITON_PY_ALIAS) {
    g_auto(GStrv) parts = g_strsplit(piton_py_get_imported(self->rewriter.module, node), ".", -1);

    for (guint i = 0; parts[i] != NULL; i++)
      g_hash_table_add(tree->imported, g_strdup(parts[i]));
  } else if (piton_py_is(node, PITON_PY_SIMPLE, "return") &&
             piton_tf_is_dataset(self, node->first)) {
    g_hash_table_add(tree->dataset_functions, g_strdup(node->scope->name));
  } else if (node->kind == PITON_PY_CALL) {
    tree->uses_keras |= piton_tf_find(self, "Models", node->first) != NULL;
  }
}

static void survey(gpointer state, PitonSource *source) {
  PitonTfFile file = {.tree = state};

  if (source->kind == PITON_SOURCE_REQUIREMENTS)
    survey_requirements(state, source->text);
  if (source->module == NULL)
    return;
  piton_rewriter_init(&file.rewriter, source);
  file.tree->votes[find_version(&file)]++;
  file.tree->uses_tensorflow |= imports_tensorflow(&file);
  if (imports(&file, "npu_device"))
    g_hash_table_add(file.tree->openers, dup_module_name(source));
  PITON_PY_FOR_EACH(node, source->module->root) {
    survey_node(&file, node);
  }
  piton_rewriter_clear(&file.rewriter);
}

static gboolean is_imported(PitonTfFile *self) {
  g_autofree char *name = dup_module_name(self->rewriter.source);

  return g_hash_table_contains(self->tree->imported, name) || g_str_equal(name, "__init__");
}

/* Whether the file is a program that runs TensorFlow, and leaves the NPU's opening to no other. */
static gboolean is_entry(PitonTfFile *self) {
  PitonPyModule *module = self->rewriter.module;
  gboolean has_main = piton_py_find_main(module) != NULL;
  gboolean uses = imports_tensorflow(self);
  gboolean acts = FALSE;

  PITON_PY_FOR_EACH(node, module->root) {
    const char *name = node->kind == PITON_PY_ALIAS ? piton_py_get_imported(module, node) : NULL;
    g_auto(GStrv) parts = g_strsplit(name != NULL ? name : "", ".", -1);

    for (guint i = 0; parts[i] != NULL; i++)
      if (g_hash_table_contains(self->tree->openers, parts[i]) &&
          piton_source_tree_owns(self->rewriter.source->tree, name))
        return FALSE;
    uses |= has_main && self->tree->uses_tensorflow &&
            piton_source_tree_owns(self->rewriter.source->tree, name);
    acts |= node->kind == PITON_PY_CALL && node->scope == module->root;
  }
  return uses && (has_main || (acts && !is_imported(self)));
}

static PitonEdit *import_npu_device(PitonTfFile *self, gboolean opens) {
  PitonRewriter *rewriter = &self->rewriter;
  const PitonPyNode *main = piton_py_find_main(rewriter->module);
  const PitonRule *rule = piton_rewriter_get_rule(rewriter, "open-npu");
  const char *open = piton_rewriter_format(rewriter, "%s.open().as_default()", self->npu);
  const char *import = piton_rewriter_format(rewriter, "import npu_device as %s", self->npu);

  if (!opens)
    return piton_rewriter_add_after_imports(rewriter, "tensorflow", import,
                                            piton_rewriter_get_rule(rewriter, "import-device"));
  if (main == NULL || !is_imported(self))
    return piton_rewriter_add_after_imports(
        rewriter, "tensorflow", piton_rewriter_format(rewriter, "%s\n%s", import, open), rule);
  return piton_edit_tie(piton_rewriter_add_after_imports(rewriter, "tensorflow", import, rule),
                        piton_source_insert_before(rewriter->source, main->first, open, rule));
}

static void open_keras_session(PitonTfFile *self) {
  PitonRewriter *rewriter = &self->rewriter;
  const PitonPyNode *main = piton_py_find_main(rewriter->module);
  const PitonRule *rule = piton_rewriter_get_rule(rewriter, "keras-session");
  const PitonPyNode *last = main != NULL ? main->last : rewriter->module->root->last;
  const char *open = "npu_keras_sess = set_keras_session_npu_config()";

  if (strstr(rewriter->source->text, "set_keras_session_npu_config") != NULL)
    return;
  piton_tf_use_adapter(
      self, main != NULL ? piton_source_insert_before(rewriter->source, main->first, open, rule)
                         : piton_rewriter_add_after_imports(rewriter, "tensorflow", open, rule));
  piton_source_insert_after(rewriter->source, last, "close_session(npu_keras_sess)", rule);
}

static PitonEdit *import_adapter(PitonTfFile *self) {
  PitonRewriter *rewriter = &self->rewriter;
  gboolean entry = is_entry(self);

  if (self->version == PITON_TF_2)
    return (entry || self->users->len > 0) && !imports(self, "npu_device")
               ? import_npu_device(self, entry)
               : NULL;
  if (entry && self->tree->uses_keras)
    open_keras_session(self);
  if ((!entry && self->users->len == 0) ||
      g_regex_match_simple("npu_init +import +\\*", rewriter->source->text, 0, 0))
    return NULL;
  if (self->version == PITON_TF_1)
    return piton_rewriter_add_first(rewriter, "from npu_bridge.npu_init import *",
                                    piton_rewriter_get_rule(rewriter, "import-bridge"));
  return piton_rewriter_add_first(rewriter,
                                  "import npu_device\n"
                                  "from npu_device.compat.v1.npu_init import *\n"
                                  "npu_device.compat.enable_v1()",
                                  piton_rewriter_get_rule(rewriter, "import-compat"));
}

static const char *choose_npu_name(PitonTfFile *self) {
  const PitonPyNode *alias = piton_source_find_import(self->rewriter.source, "npu_device");

  if (alias != NULL && alias->parent->kind == PITON_PY_IMPORT)
    return piton_py_get_bound_name(self->rewriter.module, alias);
  return piton_rewriter_choose_name(&self->rewriter, "npu");
}

static void rewrite_python(PitonTfTree *tree, PitonSource *source) {
  g_autoptr(GPtrArray) users = g_ptr_array_new();
  PitonTfFile file = {.tree = tree, .users = users};
  PitonEdit *import;

  piton_rewriter_init(&file.rewriter, source);
  file.version = choose_version(&file);
  file.npu = choose_npu_name(&file);
  piton_renames_apply(source, NULL, NULL);
  piton_tf_rewrite_horovod(&file);
  PITON_PY_FOR_EACH(node, source->module->root) {
    if (node->kind == PITON_PY_FUNCTION && file.version != PITON_TF_2)
      piton_tf_rewrite_gelu(&file, node);
    else if (node->kind == PITON_PY_CALL && !piton_rewriter_is_gone(&file.rewriter, node))
      piton_tf_rewrite_call(&file, node);
  }
  if (file.version == PITON_TF_2)
    piton_tf_rewrite_strategy(&file);
  import = import_adapter(&file);
  for (guint i = 0; i < users->len; i++)
    piton_edit_need(users->pdata[i], import);
  piton_rewriter_clear(&file.rewriter);
}

static void report_variables(PitonSource *source) {
  for (const char *at = source->text; *at != '\0';) {
    gsize length = strspn(at, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    g_autofree char *word = length > 0 && g_ascii_isupper(*at) ? g_strndup(at, length) : NULL;
    const PitonRuleEntry *entry = piton_rulebook_find(source->rules, "Variables", word);

    if (entry != NULL && entry->rule->message != NULL)
      piton_source_report(source, at - source->text, entry->rule, word);
    at += MAX(length, 1);
  }
}

static void rewrite(gpointer state, PitonSource *source) {
  if (source->module != NULL && source->module->root->first != NULL)
    rewrite_python(state, source);
  if (source->kind == PITON_SOURCE_CUDA)
    piton_source_report(source, 0, piton_source_get_rule(source, "cuda-source"), "");
  else
    report_variables(source);
}

const PitonDirection piton_tensorflow_direction = {
    .name = "tensorflow_npu",
    .title = N_("TensorFlow to the NPU"),
    .begin = begin,
    .survey = survey,
    .rewrite = rewrite,
    .end = end,
};
