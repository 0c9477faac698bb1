#include "project/model/piton-preflight.h"

#include "project/model/piton-build-settings.h"
#include "project/model/piton-model-source.h"
#include "project/model/piton-problem-report.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "runtime/convert/piton-boundary.h"
#include "runtime/preflight/piton-cut.h"
#include "runtime/preflight/piton-parsers.h"
#include "runtime/preflight/piton-weight-range.h"

/* atc is given a Keras model as ONNX. */
static gboolean goes_as_onnx(const PitonGraph *graph) {
  return g_str_equal(graph->format, PITON_DOMAIN_KERAS);
}

/* The modes in which a weight may become fp16. */
static gboolean narrows_weights(const cJSON *arguments) {
  static const char *const modes[] = {"force_fp16",
                                      "fp16",
                                      "cube_fp16in_fp32out",
                                      "force_fp32",
                                      "allow_fp32_to_fp16",
                                      "allow_mix_precision",
                                      "allow_mix_precision_fp16",
                                      "mixed_float16",
                                      NULL};

  return g_strv_contains(
      modes, piton_json_get_string(arguments, "precision_mode",
                                   piton_json_get_string(arguments, "precision_mode_v2", "fp16")));
}

static void check_weights(const PitonGraph *graph, const cJSON *arguments, GPtrArray *problems) {
  const char *list = piton_json_get_string(arguments, "keep_dtype", NULL);
  g_auto(GStrv) kept = list != NULL ? piton_build_settings_read_kept(list, NULL) : NULL;

  if (narrows_weights(arguments))
    piton_weight_range_check(graph, (const char *const *)kept, problems);
}

static PitonGraph *dup_selected(const PitonGraph *graph, const cJSON *arguments,
                                GPtrArray *problems) {
  PitonGraph *copy = piton_graph_dup(graph);

  piton_pass_select(copy, piton_json_get_string(arguments, "input_shape", NULL),
                    piton_json_get_string(arguments, "out_nodes", NULL), problems);
  return copy;
}

/* An operator that the embedded runtime lacks has been named once already. An export needs a model
 * that passes the check. */
static void add_advice(GPtrArray *problems, GPtrArray *advice) {
  g_autoptr(GHashTable) named = g_hash_table_new(piton_hash_text, g_str_equal);
  gboolean is_sound = problems->len == 0;
  gsize count = 0;
  g_autofree PitonProblem **items = (PitonProblem **)g_ptr_array_steal(advice, &count);

  for (guint i = 0; i < problems->len; i++) {
    const PitonProblem *problem = problems->pdata[i];

    if (g_str_equal(problem->code, "E19010"))
      g_hash_table_add(named, problem->node);
  }
  for (gsize i = 0; i < count; i++) {
    gboolean is_named = items[i]->severity == PITON_SEVERITY_WARNING &&
                        g_hash_table_contains(named, items[i]->node);

    if (!is_sound && items[i]->repair == PITON_REPAIR_EXPORT)
      items[i]->repair = PITON_REPAIR_NONE;
    g_ptr_array_add(is_named ? advice : problems, items[i]);
  }
}

GPtrArray *piton_preflight_find(PitonGraph *graph, const cJSON *arguments, cJSON *report) {
  const char *soc_version = piton_json_get_string(arguments, "soc_version", NULL);
  g_autoptr(GPtrArray) repeated = piton_problems_new();
  g_autoptr(GPtrArray) advice = piton_problems_new();
  g_autoptr(PitonGraph) source =
      graph->kind == PITON_GRAPH_SOURCE ? dup_selected(graph, arguments, repeated) : NULL;
  GPtrArray *problems = piton_model_source_find_faults(graph, arguments, report);
  gboolean is_sound = problems->len == 0;

  if (source == NULL)
    return problems;
  if (is_sound || !goes_as_onnx(source))
    piton_parsers_check(goes_as_onnx(source) ? graph : source, soc_version, advice);
  /* atc parses every node, but only those that an output needs are run. */
  piton_graph_prune(source);
  /* The checked graph also has the constants that were folded. */
  check_weights(is_sound ? graph : source, arguments, advice);
  piton_cut_offer(source, problems);
  add_advice(problems, advice);
  return problems;
}

gboolean piton_preflight_run(PitonGraph *graph, const cJSON *arguments, GPtrArray *others,
                             cJSON *report, GError **error) {
  g_autoptr(GPtrArray) problems = piton_preflight_find(graph, arguments, report);

  while (others != NULL && others->len > 0)
    g_ptr_array_add(problems, g_ptr_array_steal_index(others, 0));
  piton_problem_report_set(report, problems);
  return piton_problems_check(problems, error);
}

static void drop_code(GPtrArray *problems, const char *code) {
  for (guint i = problems->len; i-- > 0;)
    if (g_str_equal(((PitonProblem *)problems->pdata[i])->code, code))
      g_ptr_array_remove_index(problems, i);
}

static GPtrArray *find_for_atc(const PitonGraph *graph, const cJSON *arguments,
                               const char *soc_version) {
  g_autoptr(PitonGraph) source = piton_graph_dup(graph);
  GPtrArray *problems = piton_problems_new();
  g_autoptr(PitonDynamic) dynamic = NULL;
  g_auto(PitonAttrs) settings = {0};

  piton_build_settings_read(arguments, &settings, problems);
  if (soc_version != NULL)
    piton_attrs_set_string(&settings, "soc_version", soc_version);
  dynamic = piton_build_begin(source, &settings, problems);
  piton_dynamic_settle(dynamic, source, problems);
  if (problems->len == 0)
    piton_pass_check_inputs(source, problems);
  piton_boundary_free(piton_boundary_new(source, &settings, dynamic->kind, problems));
  /* atc takes types that the embedded runtime does not. */
  drop_code(problems, "EZ3002");
  piton_parsers_check(source, soc_version, problems);
  check_weights(source, arguments, problems);
  return problems;
}

gboolean piton_preflight_run_for_atc(const PitonGraph *graph, const cJSON *arguments,
                                     const char *soc_version, cJSON *report, GError **error) {
  gboolean stops = !g_str_equal(piton_json_get_string(arguments, "preflight", ""), "warn");
  g_autoptr(PitonGraph) copy = goes_as_onnx(graph) ? piton_graph_dup(graph) : NULL;
  g_autoptr(GPtrArray) problems = copy != NULL ? piton_preflight_find(copy, arguments, NULL)
                                               : find_for_atc(graph, arguments, soc_version);
  g_autoptr(GError) faults = NULL;

  for (guint i = 0; copy == NULL && i < problems->len; i++) {
    PitonProblem *problem = problems->pdata[i];

    if (problem->severity != PITON_SEVERITY_WARNING)
      problem->severity = stops ? PITON_SEVERITY_ERROR : PITON_SEVERITY_ATC_REFUSES;
  }
  piton_problem_report_set(report, problems);
  if (piton_problems_check(problems, copy != NULL ? error : &faults))
    return TRUE;
  if (faults != NULL)
    piton_error_set(error, PITON_ERROR_INVALID, "%s\n%s", faults->message,
                    _("atc was not started. --preflight=warn starts it all the same"));
  return FALSE;
}
