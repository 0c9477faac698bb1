#include "project/model/piton-graph-overlays.h"
#include "project/model/piton-graph-report.h"
#include "project/model/piton-model-source.h"
#include "project/model/piton-report.h"
#include "project/operations/piton-model-parameters.h"
#include "project/operations/piton-operations-private.h"
#include "runtime/base/piton-error.h"
#include "runtime/formats/piton-model.h"
#include "runtime/layout/piton-graph-export.h"
#include "runtime/passes/piton-passes.h"

static const char *const written[] = {"svg", "png", "npy"};
/* In the order of PitonFolding. */
static const char *const foldings[] = {"none", "repeats", "all", NULL};
static const char *const overlays[] = {PITON_OVERLAY_UNIT, PITON_OVERLAY_PREFLIGHT,
                                       PITON_OVERLAY_TIME, NULL};

static const char *get_text(const cJSON *arguments, const char *key) {
  return piton_json_get_string(arguments, key, NULL);
}

static gboolean check_targets(const cJSON *arguments, const PitonGraph *graph, GError **error) {
  if (get_text(arguments, "npy") != NULL && get_text(arguments, "tensor") == NULL)
    return piton_fail(error, PITON_ERROR_USAGE, _("--npy needs --tensor, to name the weight"));
  for (guint i = 0; i < G_N_ELEMENTS(written); i++) {
    const char *given = get_text(arguments, written[i]);
    g_autofree char *target = given != NULL ? realpath(given, NULL) : NULL;

    for (guint k = 0; target != NULL && k < graph->files->len; k++) {
      g_autofree char *source = realpath(graph->files->pdata[k], NULL);

      if (g_strcmp0(target, source) == 0)
        return piton_fail(error, PITON_ERROR_USAGE, _("--%s would overwrite the model"),
                          written[i]);
    }
  }
  return TRUE;
}

static gboolean note_written(const cJSON *arguments, const char *key, cJSON *result) {
  g_autofree char *path = g_canonicalize_filename(get_text(arguments, key), NULL);

  cJSON_AddStringToObject(result, key, path);
  return TRUE;
}

/* `wanted` is "NODE:NAME". */
static const PitonGraph *find_subgraph(const PitonGraph *graph, const char *wanted) {
  const PitonGraph *found = NULL;

  for (guint i = 0; found == NULL && i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);

    for (guint k = 0; found == NULL && k < node->attrs.count; k++) {
      const PitonAttr *attr = &node->attrs.items[k];

      if (attr->kind == PITON_ATTR_GRAPH) {
        g_autofree char *name = g_strconcat(node->name, ":", attr->name, NULL);

        found = g_str_equal(name, wanted) ? attr->graph : find_subgraph(attr->graph, wanted);
      }
    }
  }
  return found;
}

static gboolean describe_node(const PitonOutline *outline, const char *name, cJSON *result,
                              GError **error) {
  PitonSpot spot = piton_outline_find(outline, name);

  if (spot.kind == PITON_SPOT_OUTPUT) {
    int producer = piton_graph_get_output(outline->graph, spot.index)->producer;

    spot = (PitonSpot){producer != PITON_NONE ? PITON_SPOT_NODE : PITON_SPOT_NONE, producer};
  }
  if (spot.kind != PITON_SPOT_NODE)
    return piton_fail(error, PITON_ERROR_INVALID, _("The model has no node \"%s\""), name);
  piton_graph_report_set_node(result, outline->graph,
                              piton_graph_get_node(outline->graph, spot.index));
  return TRUE;
}

static gboolean describe_weight(const PitonGraph *graph, const cJSON *arguments, cJSON *result,
                                GError **error) {
  g_autoptr(PitonWeight) weight = piton_weight_find(graph, get_text(arguments, "tensor"), error);
  const char *path = get_text(arguments, "npy");

  if (weight == NULL || !piton_weight_survey(weight, NULL, error))
    return FALSE;
  piton_graph_report_set_weight(result, weight);
  return path == NULL ||
         (piton_weight_export(weight, path, error) && note_written(arguments, "npy", result));
}

/* Asks the verb that knows. One that finds problems fails, but has its answer all the same. */
static PitonOverlay *ask_for_overlay(const char *id, const char *const *words,
                                     const PitonProgress *progress, GError **error) {
  const PitonOperation *operation = piton_operations_find(words[0]);
  g_autoptr(cJSON) arguments = piton_operation_parse(operation, words + 1, error);
  g_autoptr(cJSON) answer = cJSON_CreateObject();
  g_autoptr(GError) fault = NULL;
  PitonOverlay *overlay;

  if (arguments == NULL || !piton_operation_check(operation, arguments, error))
    return NULL;
  operation->run(arguments, progress, answer, &fault);
  overlay = piton_graph_overlay_new_from_result(id, answer);
  if (overlay == NULL && fault != NULL)
    g_propagate_error(error, g_steal_pointer(&fault));
  else if (overlay == NULL)
    piton_error_set(error, PITON_ERROR_INVALID, _("The profile has no times of operators"));
  return overlay;
}

static PitonOverlay *make_overlay(const PitonGraph *graph, const cJSON *arguments,
                                  const PitonProgress *progress, GError **error) {
  const char *profile = get_text(arguments, "profile");
  const char *id = get_text(arguments, "overlay");
  g_auto(GStrv) own = NULL;
  g_auto(GStrv) words = NULL;

  if (profile != NULL) {
    words = piton_graph_overlay_dup_profile_command(profile);
    return ask_for_overlay(PITON_OVERLAY_TIME, (const char *const *)words, progress, error);
  }
  if (g_str_equal(id, PITON_OVERLAY_UNIT))
    return piton_graph_overlay_new_units(graph);
  own = piton_operation_dup_argv(&piton_inspect_operation, arguments);
  words =
      piton_graph_overlay_dup_command(id, get_text(arguments, "model"), (const char *const *)own);
  return ask_for_overlay(id, (const char *const *)words, progress, error);
}

static gboolean draw(PitonOutline *outline, const cJSON *arguments, const PitonProgress *progress,
                     cJSON *result, GError **error) {
  const char *png = get_text(arguments, "png");
  const char *svg = get_text(arguments, "svg");
  PitonFolding folding = PITON_FOLD_NONE;
  g_autoptr(PitonDiagram) diagram = NULL;
  g_autoptr(PitonTint) tint = NULL;
  g_autofree guint8 *folded = NULL;

  for (guint i = 0; foldings[i] != NULL; i++)
    if (g_strcmp0(foldings[i], get_text(arguments, "fold")) == 0)
      folding = i;
  folded = piton_outline_dup_folds(outline, folding);
  diagram = piton_diagram_new_folded(outline, folded);
  if (get_text(arguments, "overlay") != NULL || get_text(arguments, "profile") != NULL) {
    g_autoptr(PitonOverlay) overlay = make_overlay(outline->graph, arguments, progress, error);

    if (overlay == NULL)
      return FALSE;
    tint = piton_tint_new(overlay, diagram);
  }
  cJSON_AddNumberToObject(result, "crossings", (double)diagram->layout->n_crossings);
  return (png == NULL || (piton_graph_export_png(diagram, tint, png, error) &&
                          note_written(arguments, "png", result))) &&
         (svg == NULL || (piton_graph_export_svg(diagram, tint, svg, error) &&
                          note_written(arguments, "svg", result)));
}

static gboolean look_closer(const PitonGraph *root, const cJSON *arguments,
                            const PitonProgress *progress, cJSON *result, GError **error) {
  const char *inner = get_text(arguments, "subgraph");
  const char *node = get_text(arguments, "node");
  const PitonGraph *graph = inner != NULL ? find_subgraph(root, inner) : root;
  gboolean draws = get_text(arguments, "svg") != NULL || get_text(arguments, "png") != NULL;
  g_autoptr(PitonOutline) outline = NULL;

  if (graph == NULL)
    return piton_fail(error, PITON_ERROR_INVALID,
                      _("The model has no subgraph \"%s\". Give one as NODE:NAME"), inner);
  if (draws || node != NULL)
    outline = piton_outline_new(graph);
  return (node == NULL || describe_node(outline, node, result, error)) &&
         (get_text(arguments, "tensor") == NULL ||
          describe_weight(graph, arguments, result, error)) &&
         (!draws || draw(outline, arguments, progress, result, error));
}

/* A damaged file fails, but what could be read of it is described. */
static gboolean salvage(const cJSON *arguments, GError *fault, cJSON *result, GError **error) {
  PitonGraph *graph =
      piton_model_salvage(get_text(arguments, "model"), get_text(arguments, "weight"), fault);

  if (graph != NULL) {
    g_autoptr(PitonShownModel) model = piton_shown_model_new(graph, fault->message);

    piton_graph_report_set_model(result, model);
  }
  g_propagate_error(error, fault);
  return FALSE;
}

static gboolean run_inspect(const cJSON *arguments, const PitonProgress *progress, cJSON *result,
                            GError **error) {
  GError *fault = NULL;
  g_autoptr(PitonGraph) graph = piton_model_source_read(
      piton_json_get_string(arguments, "model", ""), arguments, result, &fault);
  g_autoptr(PitonShownModel) model = NULL;

  if (graph == NULL)
    return salvage(arguments, fault, result, error);
  if (!check_targets(arguments, graph, error) ||
      !piton_model_source_select(graph, arguments, result, error))
    return FALSE;
  /* An empty list would claim a check that only `convert --check` makes. */
  piton_json_set(result, "problems", NULL);
  piton_pass_annotate_subgraphs(graph);
  model = piton_shown_model_new(g_steal_pointer(&graph), NULL);
  piton_graph_report_set_model(result, model);
  return look_closer(model->graph, arguments, progress, result, error);
}

static void print_inspect(const cJSON *result, GString *out) {
  piton_graph_report_print(result, out);
  for (guint i = 0; i < G_N_ELEMENTS(written); i++) {
    g_autofree char *path =
        piton_report_dup_short_path(piton_json_get_string(result, written[i], ""));

    if (*path != '\0') {
      g_string_append_printf(out, _("Wrote %s"), path);
      g_string_append_c(out, '\n');
    }
  }
}

static const PitonParameter parameters[] = {
    {"model", PITON_PARAMETER_PATH, "MODEL", N_("A model in any format, an .om too"),
     .required = TRUE, .positional = TRUE},
    {"node", PITON_PARAMETER_TEXT, "NAME",
     N_("Describe this node, or the one that it was fused into")},
    {"tensor", PITON_PARAMETER_TEXT, "NAME", N_("Give the statistics of this weight")},
    {"npy", PITON_PARAMETER_PATH, "FILE", N_("Write that weight as a NumPy array")},
    {"svg", PITON_PARAMETER_PATH, "FILE", N_("Draw the graph as SVG, with real text")},
    {"png", PITON_PARAMETER_PATH, "FILE", N_("Draw the graph as PNG")},
    {"subgraph", PITON_PARAMETER_TEXT, "NODE:NAME", N_("Draw and look in this subgraph instead")},
    {"fold", PITON_PARAMETER_TEXT, "WHAT", N_("Draw repeated blocks, or name scopes too, folded"),
     .choices = foldings},
    {"overlay", PITON_PARAMETER_TEXT, "WHAT", N_("Colour the drawing by this, with a legend"),
     .choices = overlays},
    {"profile", PITON_PARAMETER_PATH, "PATH",
     N_("Colour the drawing by the times in this profile")},
    {"soc_version", PITON_PARAMETER_TEXT, "SOC", N_("The chip that --overlay judges by")},
    {NULL},
};

const PitonOperation piton_inspect_operation = {
    .name = "inspect",
    .summary = N_("Describe or draw a model, its nodes and its weights"),
    .groups = {parameters, piton_model_parameters},
    .run = run_inspect,
    .print = print_inspect,
};
