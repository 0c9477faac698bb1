#include "project/operations/piton-convert-modes.h"

#include "project/model/piton-conversion.h"
#include "project/model/piton-model-json.h"
#include "project/model/piton-model-source.h"
#include "project/model/piton-new-folder.h"
#include "project/model/piton-problem-report.h"
#include "project/model/piton-report.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-file.h"
#include "runtime/base/piton-hash.h"
#include "runtime/convert/piton-single-op.h"
#include "runtime/passes/piton-passes.h"

static gboolean write_json(const char *path, const cJSON *json, GError **error) {
  g_autofree char *parent = g_path_get_dirname(path);
  g_autoptr(PitonNewFolder) folder = piton_new_folder_make(parent, error);

  return folder != NULL && piton_json_write(path, json, error);
}

gboolean piton_convert_write_json(const cJSON *arguments, cJSON *result, GError **error) {
  g_autofree char *path =
      g_canonicalize_filename(piton_json_get_string(arguments, "json_file", ""), NULL);
  g_autoptr(PitonGraph) graph =
      piton_model_source_load(piton_json_get_string(arguments, "om", ""), arguments, result, error);
  g_autoptr(cJSON) json = NULL;

  if (graph == NULL || !piton_model_source_check_spared(graph, path, error) ||
      !piton_model_source_select(graph, arguments, result, error))
    return FALSE;
  json = piton_model_json_new(graph);
  if (!write_json(path, json, error))
    return FALSE;
  piton_json_set(result, "output", cJSON_CreateString(path));
  return TRUE;
}

static void add_fact(cJSON *summary, const char *name, char *taken) {
  cJSON *fact = piton_json_append_object(summary);

  cJSON_AddStringToObject(fact, "name", name);
  cJSON_AddStringToObject(fact, "value", taken);
  g_free(taken);
}

static void add_ends(cJSON *summary, const char *name, const PitonGraph *graph, const GArray *ids) {
  for (guint i = 0; i < ids->len; i++) {
    const PitonValue *value = piton_graph_get_value(graph, g_array_index(ids, int, i));
    g_autofree char *shape = piton_shape_to_string(&value->shape);

    add_fact(summary, name,
             g_strdup_printf("%s %s %s", value->name, piton_dtype_get_name(value->dtype), shape));
  }
}

gboolean piton_convert_summarise(const char *path, cJSON *result, GError **error) {
  g_autoptr(PitonGraph) graph = piton_model_source_load(path, NULL, NULL, error);
  gsize weights = 0;
  cJSON *summary;

  if (graph == NULL)
    return FALSE;
  if (graph->kind == PITON_GRAPH_SOURCE)
    return piton_fail(error, PITON_ERROR_INVALID,
                      _("%s is not an .om. \"piton inspect\" describes any model"), path);
  summary = cJSON_AddArrayToObject(result, "summary");
  if (graph->soc_version != NULL)
    add_fact(summary, "soc_version", g_strdup(graph->soc_version));
  for (const PitonAttr *fact = graph->metadata.items;
       fact < graph->metadata.items + graph->metadata.count; fact++)
    add_fact(summary, fact->name,
             fact->kind == PITON_ATTR_STRING ? g_strdup(fact->s) : piton_attr_to_string(fact));
  for (guint i = 0; i < graph->values->len; i++)
    if (piton_graph_get_value(graph, (int)i)->data != NULL)
      weights += g_bytes_get_size(piton_graph_get_value(graph, (int)i)->data);
  add_fact(summary, "weight_data_size", g_strdup_printf("%zu B", weights));
  add_ends(summary, "input", graph, graph->inputs);
  add_ends(summary, "output", graph, graph->outputs);
  return TRUE;
}

static GPtrArray *build_all(const cJSON *arguments, const cJSON *list, GPtrArray *problems) {
  const char *soc = piton_json_get_string(arguments, "soc_version", PITON_DEFAULT_SOC);
  g_autoptr(GHashTable) names = piton_texts_new();
  GPtrArray *graphs = g_ptr_array_new_with_free_func((GDestroyNotify)piton_graph_free);

  if (!cJSON_IsArray(list) || list->child == NULL) {
    piton_problems_add(problems, "", "E10025", _("%s must hold a JSON list of operators"),
                       piton_json_get_string(arguments, "singleop", ""));
    return graphs;
  }
  for (const cJSON *item = list->child; item != NULL; item = item->next) {
    char *name = piton_single_op_dup_name(item, (int)graphs->len);

    if (g_hash_table_contains(names, name))
      piton_problems_add(problems, name, "E10030", _("Two operators have the name \"%s\""), name);
    g_hash_table_add(names, name);
    g_ptr_array_add(graphs, piton_single_op_build(item, soc, problems));
  }
  return graphs;
}

gboolean piton_convert_single_ops(const cJSON *arguments, cJSON *result, GError **error) {
  g_autofree char *folder =
      g_canonicalize_filename(piton_json_get_string(arguments, "output", ""), NULL);
  g_autoptr(GPtrArray) problems = piton_problems_new();
  g_autoptr(GError) fault = NULL;
  g_autoptr(cJSON) list =
      piton_json_read(piton_json_get_string(arguments, "singleop", ""), NULL, &fault);
  g_autoptr(GPtrArray) graphs = list != NULL ? build_all(arguments, list, problems) : NULL;
  cJSON *outputs = cJSON_AddArrayToObject(result, "outputs");
  int index = 0;

  if (list == NULL)
    piton_problems_add(problems, "", fault->domain == PITON_ERROR ? "E10025" : "E10023", "%s",
                       fault->message);
  piton_problem_report_set(result, problems);
  if (!piton_problems_check(problems, error) || graphs == NULL)
    return FALSE;
  for (const cJSON *item = list->child; item != NULL; item = item->next, index++) {
    g_autofree char *name = piton_single_op_dup_name(item, index);
    g_autofree char *path = g_strconcat(folder, "/", name, PITON_CONVERTED_SUFFIX, NULL);

    if (!piton_conversion_write(graphs->pdata[index], path, error))
      return FALSE;
    cJSON_AddItemToArray(outputs, cJSON_CreateString(path));
  }
  piton_json_set(result, "output", cJSON_CreateString(folder));
  cJSON_AddStringToObject(result, "source", PITON_SOURCE_SIMULATED);
  return TRUE;
}

gboolean piton_convert_write_check_report(const char *path, const char *model, const cJSON *result,
                                          GError **error) {
  g_autoptr(cJSON) report = cJSON_CreateObject();
  g_autofree char *name = g_filename_display_basename(model);
  const cJSON *problems = piton_json_get(result, "problems");
  int n_failed = 0;
  cJSON *ops;

  cJSON_AddStringToObject(report, "name", name);
  ops = cJSON_AddArrayToObject(report, "op");
  for (const cJSON *problem = problems->child; problem != NULL; problem = problem->next) {
    gboolean fails = g_str_equal(piton_json_get_string(problem, "severity", "error"), "error");
    cJSON *op = piton_json_append_object(ops);
    cJSON *cause;

    n_failed += fails;
    cJSON_AddStringToObject(op, "name", piton_json_get_string(problem, "node", ""));
    cJSON_AddStringToObject(op, "result", fails ? "failed" : "warning");
    cause = piton_json_append_object(cJSON_AddArrayToObject(op, "cause"));
    cJSON_AddStringToObject(cause, "code", piton_json_get_string(problem, "code", ""));
    cJSON_AddStringToObject(cause, "message", piton_json_get_string(problem, "message", ""));
  }
  cJSON_AddNumberToObject(report, "total", piton_json_get_number(result, "nodes", 0));
  cJSON_AddNumberToObject(report, "fail", n_failed);
  cJSON_AddStringToObject(report, "result", n_failed > 0 ? "failed" : "success");
  return write_json(path, report, error);
}
