#include "runtime/translate/piton-translate.h"

#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-order.h"
#include "runtime/translate/piton-builder.h"

#define MAX_LISTS 4

static const struct {
  const char *domain;
  const PitonTranslator *lists[MAX_LISTS];
} frameworks[] = {
    {PITON_DOMAIN_CAFFE, {piton_from_caffe}},
    {PITON_DOMAIN_KERAS, {piton_from_keras, piton_from_keras_recurrent, piton_from_keras_spatial}},
    {PITON_DOMAIN_TENSORFLOW,
     {piton_from_tensorflow, piton_from_tensorflow_arrays, piton_from_tensorflow_spatial}},
};

/* From an operator's name to its translator. Empty for any other domain. */
static GHashTable *new_table(const char *domain) {
  GHashTable *table = g_hash_table_new(piton_hash_text, g_str_equal);

  for (guint i = 0; i < G_N_ELEMENTS(frameworks); i++)
    for (guint k = 0; g_str_equal(domain, frameworks[i].domain) && frameworks[i].lists[k] != NULL;
         k++)
      for (const PitonTranslator *entry = frameworks[i].lists[k]; entry->name != NULL; entry++)
        g_hash_table_insert(table, (char *)entry->name, (PitonTranslator *)entry);
  return table;
}

GPtrArray *piton_translate_list(const char *domain) {
  g_autoptr(GHashTable) table = new_table(domain);
  g_autofree gpointer *names = g_hash_table_get_keys_as_array(table, NULL);
  GPtrArray *list = g_ptr_array_new();

  for (guint i = 0; names[i] != NULL; i++)
    g_ptr_array_add(list, names[i]);
  g_ptr_array_sort(list, piton_order_strings);
  return list;
}

/* Such a graph's format is the name of its domain. */
gboolean piton_translate_is_needed(const PitonGraph *graph) {
  return graph->nodes->len > 0 &&
         g_strcmp0(piton_graph_get_node(graph, 0)->domain, graph->format) == 0 &&
         !g_str_equal(graph->format, "onnx");
}

static gboolean is_made(const PitonTwin *twin) {
  return twin->plain != PITON_NONE || twin->first != PITON_NONE;
}

/* A node in a branch that is not taken is dead, and so are its outputs. A Merge ends the branches.
 */
static gboolean spread_death(PitonBuilder *b) {
  const PitonNode *node = b->node;
  guint n_dead = 0;

  for (guint i = 0; i < node->n_inputs; i++)
    n_dead += b->twins[node->inputs[i]].is_dead;
  if (n_dead == 0 || (n_dead < node->n_inputs && g_str_equal(node->op, "Merge")))
    return FALSE;
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != PITON_NONE)
      b->twins[node->outputs[i]].is_dead = TRUE;
  return TRUE;
}

static gboolean follows_fault(const PitonBuilder *b) {
  for (guint i = 0; i < b->node->n_inputs; i++)
    if (!is_made(&b->twins[b->node->inputs[i]]) && !b->twins[b->node->inputs[i]].is_dead)
      return TRUE;
  return FALSE;
}

static void report(PitonBuilder *b, GPtrArray *problems) {
  const PitonNode *node = b->node;
  const char *code = b->error->code == PITON_ERROR_UNSUPPORTED ? "EZ3002" : "E10041";

  if (b->error->code == PITON_ERROR_MISSING)
    code = b->graph->files->len > 1 ? "E11029" : "E10008";
  piton_problems_add(problems, node->name, code, _("Node \"%s\" (%s): %s"), node->name, node->op,
                     b->error->message);
  g_clear_error(&b->error);
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != PITON_NONE)
      b->twins[node->outputs[i]] = (PitonTwin){PITON_NONE, PITON_NONE};
}

static void translate_node(PitonBuilder *b, const PitonTranslator *translator,
                           GPtrArray *problems) {
  const PitonNode *node = b->node;

  /* The frameworks' readers leave no input out, but a dynamic .om holds their nodes too. */
  for (guint i = 0; i < node->n_inputs; i++)
    piton_source_get_input(b, i);
  if (b->error != NULL) {
    report(b, problems);
    return;
  }
  if (spread_death(b))
    return;
  if (translator == NULL) {
    piton_problems_add(problems, node->name,
                       g_str_equal(b->graph->format, PITON_DOMAIN_CAFFE) ? "E11009" : "E19010",
                       _("Node \"%s\": the operator %s is not supported by the embedded runtime"),
                       node->name, node->op);
    return;
  }
  if (follows_fault(b))
    return;
  b->n_named = 0;
  translator->translate(b, translator);
  piton_attrs_clear(&b->pending);
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != PITON_NONE && !is_made(&b->twins[node->outputs[i]]) &&
        !b->twins[node->outputs[i]].is_dead)
      piton_builder_fail(b, PITON_ERROR_UNSUPPORTED, _("its output %u is not supported"), i);
  if (b->error != NULL)
    report(b, problems);
}

/* An output keeps its name and the source's layout. */
static void finish_output(PitonBuilder *b, int *output, GHashTable *named, GPtrArray *problems) {
  const PitonValue *source = piton_graph_get_value(b->graph, *output);
  g_autoptr(PitonNode) node = piton_node_new(source->name, "Output", 0, 0);
  PitonValue *value;

  b->node = node;
  b->n_named = 1;
  if (b->twins[*output].is_dead)
    piton_problems_add(problems, source->name, "E10041",
                       _("Output \"%s\" lies in a branch that is never taken"), source->name);
  if (!is_made(&b->twins[*output]))
    return;
  *output = piton_layout_get_plain(b, *output);
  if (*output <= b->scalar || !g_hash_table_add(named, GINT_TO_POINTER(*output)))
    *output = piton_emit(b, "Identity", *output);
  value = piton_graph_get_value(b->graph, *output);
  g_free(value->name);
  value->name = g_strdup(source->name);
  if (b->error != NULL)
    report(b, problems);
}

static void start(PitonBuilder *b) {
  PitonValue *scalar = piton_value_new("");

  for (int id = 0; id < b->n_source_values; id++) {
    const PitonValue *value = piton_graph_get_value(b->graph, id);

    b->twins[id] = (PitonTwin){value->producer == PITON_NONE ? id : PITON_NONE, PITON_NONE};
  }
  /* The check of the inputs tells what is wrong with these. */
  for (guint i = 0; i < b->graph->inputs->len; i++) {
    const PitonValue *input = piton_graph_get_input(b->graph, i);

    if (piton_shape_count(&input->shape) < 0 || piton_dtype_get_size(input->dtype) == 0)
      b->twins[g_array_index(b->graph->inputs, int, i)].plain = PITON_NONE;
  }
  scalar->dtype = PITON_DTYPE_F32;
  scalar->shape.rank = 0;
  b->scalar = piton_graph_add_value(b->graph, scalar);
}

void piton_translate(PitonGraph *graph, PitonFoldBudget *budget, GPtrArray *problems) {
  g_autoptr(GHashTable) table = new_table(graph->format);
  g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
  g_autofree PitonTwin *twins = g_new0(PitonTwin, graph->values->len + 1);
  g_autoptr(GPtrArray) nodes = graph->nodes;
  PitonBuilder b = {graph, budget, twins, (int)graph->values->len};
  guint n_earlier = problems->len;
  gboolean is_whole = TRUE;

  start(&b);
  graph->nodes = g_ptr_array_new_with_free_func((GDestroyNotify)piton_node_free);
  for (guint i = 0; i < nodes->len; i++) {
    b.node = nodes->pdata[i];
    translate_node(&b, g_hash_table_lookup(table, b.node->op), problems);
  }
  for (guint i = 0; i < graph->outputs->len; i++)
    is_whole &= is_made(&twins[g_array_index(graph->outputs, int, i)]);
  /* What failed then feeds only branches that are not taken, such as a dropout's noise. */
  if (is_whole)
    g_ptr_array_set_size(problems, (int)n_earlier);
  for (guint i = 0; i < graph->outputs->len; i++)
    finish_output(&b, &g_array_index(graph->outputs, int, i), named, problems);
  piton_graph_relink(graph);
  piton_graph_prune(graph);
}
