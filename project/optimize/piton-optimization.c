#include "project/optimize/piton-optimization-private.h"

#include "project/model/piton-feed-files.h"
#include "project/model/piton-model-source.h"
#include "project/model/piton-picture-settings.h"
#include "project/model/piton-report.h"
#include "runtime/base/piton-error.h"
#include "runtime/compare/piton-comparison.h"
#include "runtime/optimize/piton-int8.h"
#include "runtime/optimize/piton-simplify.h"
#include "runtime/passes/piton-chips.h"
#include "runtime/passes/piton-passes.h"
#include "runtime/preflight/piton-opset.h"
#include "runtime/preflight/piton-parser-rules.h"
#include "runtime/translate/piton-translate.h"

static const char *const pass_names[PITON_SIMPLIFY_N_PASSES] = {
    "dead",    "fold",       "idle", "duplicates", "transposes",
    "padding", "batch_norm", "bias", "layer_norm", "gelu"};

static void optimization_clear(PitonOptimization *self) {
  cJSON_Delete(self->arguments);
  piton_graph_free(self->source);
  piton_graph_free(self->checked);
  g_free(self->sizes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PitonOptimization, optimization_clear)

static gboolean quantises(const cJSON *arguments) {
  return g_str_equal(piton_json_get_string(arguments, "level", "o1"), "o2");
}

static gboolean check_arguments(const cJSON *arguments, GError **error) {
  double min_cosine = piton_json_get_number(arguments, "min_cosine", PITON_MIN_COSINE);
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
  g_auto(GStrv) paths = piton_json_dup_strv(arguments, "calibrate");

  if (min_cosine <= 0 || min_cosine > 1)
    return piton_fail(error, PITON_ERROR_USAGE, _("--min_cosine must be above 0 and at most 1"));
  if (quantises(arguments) && paths[0] == NULL)
    return piton_fail(error, PITON_ERROR_USAGE,
                      _("Level o2 needs calibration data. Give --calibrate a folder of the "
                        "pictures or tensors that the model is meant for"));
  if (quantises(arguments) &&
      piton_json_get_number(arguments, "opset", PITON_INT8_OPSET) < PITON_INT8_OPSET)
    return piton_fail(error, PITON_ERROR_USAGE, _("Level o2 needs opset %d or later"),
                      PITON_INT8_OPSET);
  for (guint i = 0; paths[i] != NULL; i++) {
    if (!piton_feed_files_list(paths[i], files, NULL, error)) {
      g_prefix_error(error, _("No calibration data: "));
      return FALSE;
    }
  }
  return piton_picture_settings_check(arguments, error) &&
         piton_chips_get_overflow(
             piton_json_get_string(arguments, "soc_version", PITON_DEFAULT_SOC),
             &(PitonOverflow){0}, error);
}

static cJSON *add_pass(const PitonOptimization *self, const char *name, int removed) {
  cJSON *pass = piton_json_append_object(piton_json_get(self->report, "passes"));

  cJSON_AddStringToObject(pass, "name", name);
  cJSON_AddNumberToObject(pass, "nodes_removed", removed);
  return pass;
}

/* Into the range that atc takes, if the model can go there. */
static void suit_atc(const PitonOptimization *self, PitonGraph **graph) {
  g_autoptr(PitonGraph) moved = piton_graph_dup(*graph);
  g_autoptr(GError) obstacle = NULL;

  if (piton_opset_rewrite(moved, &obstacle)) {
    piton_graph_free(*graph);
    *graph = g_steal_pointer(&moved);
  } else {
    piton_report_add_note(self->report, _("%s."), obstacle->message);
  }
}

static gboolean move_opset(const PitonOptimization *self, PitonGraph **graph, GError **error) {
  int wanted = (int)piton_json_get_number(self->arguments, "opset", 0);
  int newest = piton_parser_rules_get_newest_opset();
  int from = piton_opset_find(*graph);
  int before = (int)(*graph)->nodes->len;
  cJSON *pass;

  if (from == 0)
    return TRUE;
  if (wanted < from || from < piton_parser_rules_get_oldest_opset())
    suit_atc(self, graph);
  if (wanted == 0)
    wanted = MAX(piton_opset_find(*graph), quantises(self->arguments) ? PITON_INT8_OPSET : 0);
  if (wanted < piton_opset_find(*graph))
    return piton_fail(error, PITON_ERROR_UNSUPPORTED,
                      _("Piton cannot lower this model to opset %d. Give --opset %d or later"),
                      wanted, piton_opset_find(*graph));
  if (wanted > piton_opset_find(*graph) && !piton_opset_raise(*graph, wanted, error))
    return FALSE;
  if (wanted == newest)
    suit_atc(self, graph);
  if (wanted != from || before != (int)(*graph)->nodes->len) {
    pass = add_pass(self, "opset", before - (int)(*graph)->nodes->len);
    cJSON_AddNumberToObject(pass, "from", from);
    cJSON_AddNumberToObject(pass, "to", wanted);
  }
  cJSON_AddNumberToObject(self->report, "opset", wanted);
  return TRUE;
}

static void report_passes(const PitonOptimization *self, const PitonSimplified *done) {
  for (int i = 0; i < PITON_SIMPLIFY_N_PASSES; i++) {
    cJSON *pass = add_pass(self, pass_names[i], done->removed[i]);

    if (done->left[i] == 0)
      continue;
    cJSON_AddNumberToObject(pass, "left", done->left[i]);
    cJSON_AddNumberToObject(pass, "needs_opset",
                            i == PITON_SIMPLIFY_GELU ? PITON_GELU_OPSET : PITON_LAYER_NORM_OPSET);
  }
}

static PitonGraph *simplify(const PitonOptimization *self, GError **error) {
  g_autoptr(PitonGraph) graph = piton_optimization_translate(self);
  int gone = (int)self->source->n_stored_nodes - (int)graph->nodes->len;
  PitonSimplified done = {0};

  cJSON_AddArrayToObject(self->report, "passes");
  /* The reader has made weights of Constant nodes, and --out_nodes has dropped what it cut off. */
  if (piton_translate_is_needed(self->source))
    add_pass(self, "translate", gone);
  else if (piton_json_get(self->arguments, "out_nodes") != NULL)
    done.removed[PITON_SIMPLIFY_DEAD] = gone;
  else
    done.removed[PITON_SIMPLIFY_FOLD] = gone;
  if (!piton_simplify_fold(graph, self->sizes, &done, error) || !move_opset(self, &graph, error) ||
      !piton_simplify(graph, self->sizes, &done, error))
    return NULL;
  report_passes(self, &done);
  return g_steal_pointer(&graph);
}

static void report_layers(const PitonOptimization *self, const PitonGraph *real,
                          const PitonGraph *rounded, const GArray *layers) {
  cJSON *pass = add_pass(self, "quantize", (int)real->nodes->len - (int)rounded->nodes->len);
  cJSON *kept = cJSON_AddArrayToObject(self->report, "float_layers");
  guint count = 0;

  for (guint i = 0; i < layers->len; i++) {
    const PitonInt8Layer *layer = &g_array_index(layers, PitonInt8Layer, i);
    cJSON *entry = layer->is_int8 ? NULL : piton_json_append_object(kept);

    count += layer->is_int8;
    if (entry == NULL)
      continue;
    cJSON_AddStringToObject(entry, "name", piton_graph_get_node(real, layer->node)->name);
    cJSON_AddStringToObject(entry, "type", piton_graph_get_node(real, layer->node)->op);
    piton_report_add_number(entry, "cosine", layer->cosine);
  }
  cJSON_AddNumberToObject(pass, "layers", layers->len);
  cJSON_AddNumberToObject(pass, "int8_layers", count);
  if (count > 0)
    piton_report_add_note(self->report,
                          _("For a device, CANN's AMCT must first turn the QuantizeLinear and "
                            "DequantizeLinear nodes into its own. The estimate assumes that."));
  else if (layers->len > 0)
    piton_report_add_note(self->report, _("No layer could become int8 within the accuracy limit. A "
                                          "lower least cosine (--min_cosine) allows more loss."));
  else
    piton_report_add_note(self->report, _("Nothing was quantised: the model has no Conv, Gemm or "
                                          "MatMul with constant fp32 weights."));
}

static PitonGraph *quantise(const PitonOptimization *self, const PitonGraph *graph,
                            GError **error) {
  g_autoptr(cJSON) arguments = cJSON_Duplicate(self->arguments, TRUE);
  g_autoptr(GArray) layers = piton_int8_list_layers(graph);
  g_autoptr(PitonFeed) feed = NULL;
  PitonSamples samples;
  PitonGraph *rounded;

  piton_json_set(arguments, "input", cJSON_DetachItemFromObject(arguments, "calibrate"));
  feed = piton_feed_new(self->checked, arguments, self->report, error);
  if (feed == NULL)
    return NULL;
  samples = piton_optimization_get_samples(self, feed);
  rounded = layers->len == 0
                ? piton_graph_dup(graph)
                : piton_int8_search(graph, layers, &samples,
                                    piton_json_get_number(self->report, "min_cosine", 1),
                                    self->progress, error);
  if (rounded != NULL)
    report_layers(self, graph, rounded, layers);
  return rounded;
}

static PitonGraph *optimize(const PitonOptimization *self, GError **error) {
  g_autoptr(PitonGraph) graph = simplify(self, error);

  return graph != NULL && quantises(self->arguments) ? quantise(self, graph, error)
                                                     : g_steal_pointer(&graph);
}

/* Data that does not fit the model should fail before anything is written. */
static gboolean check_readable(const PitonOptimization *self, PitonFeed *feed, GError **error) {
  g_autofree PitonTensor *tensors = g_new(PitonTensor, self->checked->inputs->len + 1);

  for (guint batch = 0; batch < piton_feed_get_n_batches(feed); batch++)
    if (!piton_feed_read_all(feed, batch, tensors, error))
      return FALSE;
  return TRUE;
}

static void begin_report(const PitonOptimization *self) {
  const cJSON *calibration = piton_json_get(self->arguments, "calibrate");
  gboolean has_input = piton_json_get(self->arguments, "input") != NULL;
  const char *compared_on = has_input ? "input" : calibration != NULL ? "calibration" : "random";

  cJSON_AddNullToObject(self->report, "output");
  cJSON_AddStringToObject(self->report, "level", quantises(self->arguments) ? "o2" : "o1");
  cJSON_AddStringToObject(self->report, "source", PITON_SOURCE_SIMULATED);
  cJSON_AddStringToObject(self->report, "soc_version",
                          piton_json_get_string(self->arguments, "soc_version", PITON_DEFAULT_SOC));
  cJSON_AddStringToObject(self->report, "compared_on", compared_on);
  cJSON_AddNumberToObject(self->report, "min_cosine",
                          piton_json_get_number(self->arguments, "min_cosine", PITON_MIN_COSINE));
  if (!has_input && calibration != NULL)
    piton_json_set(self->arguments, "input", cJSON_Duplicate(calibration, TRUE));
}

gboolean piton_optimization_run(const cJSON *arguments, const PitonProgress *progress,
                                cJSON *report, GError **error) {
  g_auto(PitonOptimization) self = {cJSON_Duplicate(arguments, TRUE), progress, report};
  g_autofree char *output =
      g_canonicalize_filename(piton_json_get_string(arguments, "output", ""), NULL);
  g_autoptr(PitonFeed) feed = NULL;
  g_autoptr(PitonGraph) graph = NULL;

  if (!check_arguments(arguments, error))
    return FALSE;
  begin_report(&self);
  piton_progress_update(progress, -1, _("Preparing the model"));
  if (!piton_optimization_load(&self, error) ||
      !piton_model_source_check_spared(self.source, output, error))
    return FALSE;
  /* Its note on random numbers is for those who want the outputs. */
  feed = piton_feed_new(self.checked, self.arguments,
                        piton_json_get(self.arguments, "input") != NULL ? report : NULL, error);
  if (feed == NULL || !check_readable(&self, feed, error))
    return FALSE;
  graph = optimize(&self, error);
  if (graph == NULL || !piton_optimization_type_outputs(&self, feed, graph, error) ||
      !piton_model_source_write_copy(graph, arguments, output, error))
    return FALSE;
  piton_json_set(report, "output", cJSON_CreateString(output));
  return piton_optimization_measure(&self, feed, output, error);
}
