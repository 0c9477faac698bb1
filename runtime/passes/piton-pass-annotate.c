/* Shape rules only know fixed sizes. To find what an unknown size leaves known, the graph is
 * inferred twice with different sizes in its place, and what comes out the same is kept. */
#include "runtime/passes/piton-infer.h"
#include "runtime/passes/piton-passes.h"
#include "runtime/translate/piton-translate.h"

/* Enough for the arithmetic that exporters do on shapes. */
#define FOLD_BYTES 4096

static void forget_outputs(PitonGraph *graph, const PitonNode *node) {
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != PITON_NONE)
      piton_graph_get_value(graph, node->outputs[i])->dtype = PITON_DTYPE_UNKNOWN;
}

static PitonGraph *infer_with(const PitonGraph *graph, gint64 size, gboolean trusts_file) {
  PitonGraph *probe = piton_graph_dup(graph);
  PitonFoldBudget budget = {FOLD_BYTES, G_MAXSSIZE};

  for (guint i = 0; i < probe->inputs->len; i++) {
    PitonShape *shape = &piton_graph_get_input(probe, i)->shape;

    for (int k = 0; k < shape->rank; k++)
      shape->dims[k] = shape->dims[k] < 0 ? size : shape->dims[k];
  }
  if (piton_translate_is_needed(probe)) {
    g_autoptr(GPtrArray) problems = piton_problems_new();

    piton_translate(probe, &budget, problems);
    return probe;
  }
  for (guint i = 0; i < probe->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(probe, i);
    gboolean folded = FALSE;

    if (!(piton_infer_is_ready(probe, node) &&
          piton_infer_node(probe, node, &budget, &folded, NULL)) &&
        !trusts_file)
      forget_outputs(probe, node);
  }
  return probe;
}

static void merge(PitonValue *value, const PitonValue *one, const PitonValue *other) {
  if (one->dtype == PITON_DTYPE_UNKNOWN || one->dtype != other->dtype || one->shape.rank < 0 ||
      one->shape.rank != other->shape.rank)
    return;
  if (value->shape.rank != one->shape.rank)
    g_clear_pointer(&value->dim_names, g_strfreev);
  value->dtype = one->dtype;
  value->shape = one->shape;
  for (int i = 0; i < one->shape.rank; i++)
    if (one->shape.dims[i] != other->shape.dims[i])
      value->shape.dims[i] = -1;
}

void piton_pass_annotate(PitonGraph *graph) {
  g_autoptr(PitonGraph) one = NULL;
  g_autoptr(PitonGraph) other = NULL;
  gboolean is_static = TRUE;

  if (graph->kind != PITON_GRAPH_SOURCE)
    return;
  for (guint i = 0; i < graph->inputs->len; i++)
    is_static &= piton_shape_is_static(&piton_graph_get_input(graph, i)->shape);
  /* Multiples of 64 pass through the halvings and doublings of picture networks. The sizes that a
   * file states inside a dynamic model are often those of the one example that it was traced on. */
  one = infer_with(graph, 192, is_static);
  other = is_static ? NULL : infer_with(graph, 256, FALSE);
  for (guint i = 0; i < graph->values->len; i++) {
    PitonValue *value = piton_graph_get_value(graph, (int)i);

    if (value->producer != PITON_NONE)
      merge(value, piton_graph_get_value(one, (int)i),
            piton_graph_get_value(is_static ? one : other, (int)i));
  }
}

/* `first` is the first input of `node` that `subgraph` captures. */
static void pass_types_in(const PitonGraph *graph, const PitonNode *node, guint first,
                          PitonGraph *subgraph) {
  if (subgraph->n_captured > subgraph->inputs->len)
    return;
  for (guint i = 0; i < subgraph->n_captured; i++) {
    PitonValue *inner =
        piton_graph_get_input(subgraph, subgraph->inputs->len - subgraph->n_captured + i);
    int id = piton_node_get_input(node, first + i);
    const PitonValue *outer = id != PITON_NONE ? piton_graph_get_value(graph, id) : NULL;

    if (outer != NULL && inner->data == NULL)
      merge(inner, outer, outer);
  }
}

void piton_pass_annotate_subgraphs(PitonGraph *graph) {
  for (guint i = 0; i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);
    guint first = piton_node_find_captured(node, NULL);

    for (guint k = 0; k < node->attrs.count; k++) {
      const PitonAttr *attr = &node->attrs.items[k];

      if (attr->kind != PITON_ATTR_GRAPH)
        continue;
      pass_types_in(graph, node, first, attr->graph);
      first += attr->graph->n_captured;
      piton_pass_annotate(attr->graph);
      piton_pass_annotate_subgraphs(attr->graph);
    }
  }
}
