#include "project/model/piton-shown-model.h"

#include <math.h>

#include "runtime/base/piton-error.h"
#include "runtime/convert/piton-build.h"
#include "runtime/formats/piton-model.h"
#include "runtime/passes/piton-passes.h"

typedef struct {
  const char *key;
  const char *name;
  gboolean is_size;
} Fact;

static const Fact facts[] = {
    {"producer", N_("Producer")},
    {"opset", N_("Opset")},
    {"precision_mode", N_("Precision")},
    {"source_model", N_("Source model")},
    {"framework_type", N_("Source format")},
    {"source_format", N_("Source format")},
    {"atc_version", N_("atc version")},
    {"atc_cmdline", N_("atc command")},
    {"memory_size", N_("Working memory"), TRUE},
    {"weight_size", N_("Weight memory"), TRUE},
    {"variable_size", N_("Variable memory"), TRUE},
};

static void clear_model(gpointer data) {
  PitonShownModel *self = data;

  piton_graph_free(self->graph);
  g_free(self->damage);
}

PitonShownModel *piton_shown_model_new(PitonGraph *graph, const char *damage) {
  PitonShownModel *self = g_atomic_rc_box_new0(PitonShownModel);

  self->graph = graph;
  self->damage = g_strdup(damage);
  self->weights = piton_summary_count_weights(graph);
  self->flops =
      damage == NULL && !piton_build_is_deferred(graph) ? piton_summary_count_flops(graph) : NAN;
  return self;
}

PitonShownModel *piton_shown_model_load(const char *path, const char *weights, GError **error) {
  g_autoptr(GError) fault = NULL;
  PitonGraph *graph = piton_model_load_with_weights(path, weights, &fault);

  if (graph != NULL) {
    piton_pass_annotate(graph);
    piton_pass_annotate_subgraphs(graph);
    return piton_shown_model_new(graph, NULL);
  }
  graph = piton_model_salvage(path, weights, fault);
  if (graph != NULL)
    return piton_shown_model_new(graph, fault->message);
  g_propagate_error(error, g_steal_pointer(&fault));
  return NULL;
}

PitonShownModel *piton_shown_model_ref(PitonShownModel *self) {
  return g_atomic_rc_box_acquire(self);
}

void piton_shown_model_unref(PitonShownModel *self) {
  g_atomic_rc_box_release_full(self, clear_model);
}

/* The source that a converted model names, without its folder. */
static char *dup_source_name(const PitonGraph *graph) {
  const char *stated = piton_attrs_get_string(&graph->metadata, "source_model", NULL);
  g_autoptr(GRegex) flag = g_regex_new("--model[= ]+(\\S+)", 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_autofree char *given = NULL;

  if (g_regex_match(flag, piton_attrs_get_string(&graph->metadata, "atc_cmdline", ""), 0, &match))
    given = g_match_info_fetch(match, 1);
  return g_path_get_basename(stated != NULL ? stated : given != NULL ? given : "");
}

char *piton_shown_model_dup_counterpart(const PitonShownModel *self) {
  static const char *const converted[] = {".sim.om", ".om", NULL};
  static const char *const sources[] = {".onnx", ".pb", ".h5", ".hdf5", ".prototxt", NULL};
  const char *const *endings = self->graph->kind == PITON_GRAPH_SOURCE ? converted : sources;
  g_autofree char *folder = g_path_get_dirname(self->graph->files->pdata[0]);
  g_autofree char *stem = g_path_get_basename(self->graph->files->pdata[0]);
  g_autofree char *named = dup_source_name(self->graph);
  char *path = g_build_filename(folder, named, NULL);
  char *dot = g_str_has_suffix(stem, ".sim.om") ? g_strrstr(stem, ".sim.om") : strrchr(stem, '.');

  if (dot != NULL)
    *dot = '\0';
  for (guint i = 0; path != NULL && !g_file_test(path, G_FILE_TEST_IS_REGULAR); i++) {
    g_free(path);
    path = endings[i] != NULL ? g_strconcat(folder, "/", stem, endings[i], NULL) : NULL;
  }
  return path;
}

static const Fact *find_fact(const PitonAttr *fact) {
  for (guint i = 0; i < G_N_ELEMENTS(facts); i++)
    if (g_str_equal(facts[i].key, fact->name))
      return &facts[i];
  return NULL;
}

const char *piton_shown_model_name_fact(const PitonAttr *fact) {
  return find_fact(fact) != NULL ? _(find_fact(fact)->name) : fact->name;
}

char *piton_shown_model_dup_fact(const PitonAttr *fact) {
  if (fact->kind == PITON_ATTR_INT && find_fact(fact) != NULL && find_fact(fact)->is_size)
    return g_format_size(fact->i);
  return piton_attr_to_string(fact);
}
