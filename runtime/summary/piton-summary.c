#include "runtime/summary/piton-summary.h"

#include "runtime/base/piton-hash.h"
#include "runtime/formats/piton-om-device.h"

static gboolean is_learnt(const PitonValue *value) {
  gboolean is_quantised = value->dtype == PITON_DTYPE_I8 || value->dtype == PITON_DTYPE_U8;

  return value->shape.rank > 0 && (piton_dtype_is_float(value->dtype) || is_quantised);
}

static void add_input(const PitonGraph *graph, const PitonNode *node, guint input, GHashTable *seen,
                      PitonWeightTotals *totals) {
  const PitonValue *value = piton_graph_get_value(graph, node->inputs[input]);
  gint64 count = piton_shape_count(&value->shape);
  PitonDeviceLayout layout;

  if (value->data == NULL || !g_hash_table_add(seen, (gpointer)g_bytes_get_data(value->data, NULL)))
    return;
  if (graph->kind == PITON_GRAPH_DEVICE && piton_om_get_layout(node, FALSE, input, &layout) &&
      piton_shape_count(&layout.source_shape) > 0)
    count = MIN(count, piton_shape_count(&layout.source_shape));
  totals->weights_bytes += (double)g_bytes_get_size(value->data);
  if (is_learnt(value))
    totals->parameters += (double)MAX(count, 0);
}

static void add_graph(const PitonGraph *graph, GHashTable *seen, PitonWeightTotals *totals) {
  for (guint i = 0; i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);

    for (guint k = 0; k < node->n_inputs; k++)
      if (node->inputs[k] != PITON_NONE)
        add_input(graph, node, k, seen, totals);
    for (guint k = 0; k < node->attrs.count; k++)
      if (node->attrs.items[k].kind == PITON_ATTR_GRAPH)
        add_graph(node->attrs.items[k].graph, seen, totals);
  }
}

PitonWeightTotals piton_summary_count_weights(const PitonGraph *graph) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  PitonWeightTotals totals = {0};

  add_graph(graph, seen, &totals);
  return totals;
}

static int compare_counts(gconstpointer first, gconstpointer second) {
  const PitonTypeCount *a = first;
  const PitonTypeCount *b = second;

  return a->count != b->count ? (a->count < b->count ? 1 : -1) : strcmp(a->node->op, b->node->op);
}

GArray *piton_summary_count_types(const PitonGraph *graph, const guint *nodes, guint count) {
  g_autoptr(GHashTable) places = g_hash_table_new(piton_hash_text, g_str_equal);
  GArray *counts = g_array_new(FALSE, FALSE, sizeof(PitonTypeCount));

  for (guint i = 0; i < count; i++) {
    const PitonNode *node = piton_graph_get_node(graph, nodes != NULL ? nodes[i] : i);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(places, node->op));

    if (number == 0) {
      g_array_append_vals(counts, &(PitonTypeCount){node}, 1);
      number = counts->len;
      g_hash_table_insert(places, node->op, GUINT_TO_POINTER(number));
    }
    g_array_index(counts, PitonTypeCount, number - 1).count++;
  }
  g_array_sort(counts, compare_counts);
  return counts;
}

char *piton_summary_format_count(double count) {
  const char *prefix = "kMGTP";

  if (count < 9999.5)
    return g_strdup_printf("%.0f", count);
  for (count /= 1000; count >= 999.5 && prefix[1] != '\0'; prefix++)
    count /= 1000;
  return g_strdup_printf("%.3g %c", count, *prefix);
}
