#include "runtime/preflight/piton-weight-range.h"

#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-mapping.h"
#include "runtime/ops/piton-op.h"

/* The least number that does not round to PITON_HALF_MAX or below. */
#define LEAST_OVERFLOW 65520.0f
#define INFINITY_BITS 0x7f800000
/* Mapped weights beyond these are let go as they are read. */
#define RESIDENT_BYTES ((gsize)256 << 20)

typedef struct {
  GHashTable *kept;
  GPtrArray *problems;
  gsize n_read;
} Scan;

/* Infinities, as in a mask, are the same in fp16. */
static float find_largest_finite(const char *data, gsize count) {
  gint32 largest = 0;

  for (gsize i = 0; i < count; i++) {
    gint32 bits;

    memcpy(&bits, data + i * sizeof bits, sizeof bits);
    bits &= G_MAXINT32;
    bits &= -(gint32)(bits < INFINITY_BITS);
    largest = MAX(largest, bits);
  }
  return piton_float_from_bits((guint32)largest);
}

static float measure(Scan *self, const PitonValue *value) {
  gsize size = 0;
  const char *data = g_bytes_get_data(value->data, &size);
  float largest = find_largest_finite(data, size / sizeof(float));

  self->n_read += size;
  if (self->n_read > RESIDENT_BYTES)
    piton_mapping_evict(data, size);
  return largest;
}

/* Its numbers, of which a large variance is common, never meet fp16 by themselves. */
static gboolean is_folded_norm(const PitonGraph *graph, const PitonNode *node) {
  static const char *const heads[] = {"Conv", "ConvTranspose", "Gemm", "MatMul", NULL};
  int source = piton_node_get_input(node, 0);
  int producer = source != PITON_NONE ? piton_graph_get_value(graph, source)->producer : PITON_NONE;

  if (strstr(node->op, "BatchNorm") == NULL || producer == PITON_NONE)
    return FALSE;
  return node->domain != NULL || g_strv_contains(heads, piton_graph_get_node(graph, producer)->op);
}

static gboolean is_spared(const Scan *self, const PitonGraph *graph, const PitonNode *node) {
  g_autofree char *type = g_strconcat("OpType::", node->op, NULL);

  /* Exporters write the largest fp32 for a Clip that has no bound. */
  return piton_node_is(node, "Clip") || is_folded_norm(graph, node) ||
         g_hash_table_contains(self->kept, node->name) || g_hash_table_contains(self->kept, type);
}

static void scan_graph(Scan *self, const PitonGraph *graph);

/* `largest` has each value's result once it is known, and a negative number before. */
static void scan_node(Scan *self, const PitonGraph *graph, const PitonNode *node, float *largest) {
  const PitonOp *op = piton_op_find(node);

  for (guint i = 0; i < node->attrs.count; i++)
    if (node->attrs.items[i].kind == PITON_ATTR_GRAPH)
      scan_graph(self, node->attrs.items[i].graph);
  for (guint i = 0; i < node->n_inputs; i++) {
    int id = node->inputs[i];
    const PitonValue *value = id != PITON_NONE ? piton_graph_get_value(graph, id) : NULL;
    PitonProblem *problem;

    if (value == NULL || value->data == NULL || value->dtype != PITON_DTYPE_F32 ||
        (op != NULL && ((op->flags & PITON_OP_KEEPS_TYPE) != 0 || piton_op_needs_constant(op, i))))
      continue;
    if (largest[id] < 0)
      largest[id] = measure(self, value);
    if (largest[id] < LEAST_OVERFLOW)
      continue;
    problem = piton_problems_add(
        self->problems, node->name, "",
        _("Node \"%s\" (%s): its weight \"%s\" reaches ±%g, and fp16 ends at ±65504. Keep the node "
          "in fp32 with --keep_dtype"),
        node->name, node->op, value->name, largest[id]);
    problem->severity = PITON_SEVERITY_WARNING;
    problem->repair = PITON_REPAIR_KEEP_DTYPE;
    return;
  }
}

static void scan_graph(Scan *self, const PitonGraph *graph) {
  g_autofree float *largest = g_new(float, graph->values->len + 1);

  for (guint i = 0; i < graph->values->len; i++)
    largest[i] = -1;
  for (guint i = 0; i < graph->nodes->len; i++)
    if (!is_spared(self, graph, piton_graph_get_node(graph, i)))
      scan_node(self, graph, piton_graph_get_node(graph, i), largest);
}

void piton_weight_range_check(const PitonGraph *graph, const char *const *kept,
                              GPtrArray *problems) {
  g_autoptr(GHashTable) names = g_hash_table_new(piton_hash_text, g_str_equal);

  for (; kept != NULL && *kept != NULL; kept++)
    g_hash_table_add(names, (char *)*kept);
  scan_graph(&(Scan){names, problems}, graph);
}
