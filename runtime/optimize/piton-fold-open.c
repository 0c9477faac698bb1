/* Shape rules only know fixed sizes. So the graph is inferred several times over, with ordinary,
 * least, odd and large sizes in the open places, and a size that comes out the same in all is taken
 * as known. Only sizes are learnt that way: every other number is computed from constants. */
#include "runtime/base/piton-hash.h"
#include "runtime/optimize/piton-simplify-private.h"
#include "runtime/passes/piton-branches.h"
#include "runtime/passes/piton-infer.h"

/* Enough for the arithmetic that exporters do on shapes. */
#define PROBE_FOLD_BYTES (64 << 10)
#define FOLD_BYTES ((gsize)1 << 30)
#define MAX_ROUNDS 1000

typedef enum {
  ORDINARY,
  DOUBLE,
  LEAST,
  UNEQUAL, /* only sizes of one name are alike */
  LARGE,
  N_PROBES,
} ProbeKind;

typedef struct {
  PitonGraph *graph;
  PitonGraph *probes[N_PROBES];
  /* Those in which the present node could be inferred. */
  const PitonGraph *sound[N_PROBES];
  guint n_sound;
  PitonFoldBudget budget;
} Folder;

static gint64 number_size(GHashTable *numbers, const PitonValue *input, int axis) {
  char *name = input->dim_names != NULL && input->dim_names[axis][0] != '\0'
                   ? g_strdup(input->dim_names[axis])
                   : g_strdup_printf("%s\n%d", input->name, axis);
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));

  number = number > 0 ? number : g_hash_table_size(numbers) + 1;
  g_hash_table_insert(numbers, name, GUINT_TO_POINTER(number));
  return number;
}

static PitonGraph *new_probe(const PitonGraph *graph, const PitonShape *sizes, ProbeKind kind) {
  g_autoptr(GHashTable) numbers = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL);
  PitonGraph *probe = piton_graph_dup(graph);

  for (guint i = 0; i < probe->inputs->len; i++) {
    PitonValue *input = piton_graph_get_input(probe, i);

    for (int k = 0; k < input->shape.rank; k++) {
      gint64 size = sizes[i].dims[k];
      gint64 choices[N_PROBES] = {size, 2 * size, 1, size + 2 * number_size(numbers, input, k) + 1,
                                  k == 0 ? 4099 * size : 4096 + 64 * k};

      if (input->shape.dims[k] < 0)
        input->shape.dims[k] = choices[kind];
    }
  }
  return probe;
}

static void infer_in_probes(Folder *self, const PitonNode *node) {
  self->n_sound = 0;
  for (int i = 0; i < N_PROBES; i++) {
    PitonGraph *probe = self->probes[i];
    gboolean folded = FALSE;

    if (piton_infer_is_ready(probe, node) &&
        piton_infer_node(probe, node, &(PitonFoldBudget){PROBE_FOLD_BYTES, G_MAXSSIZE}, &folded,
                         NULL)) {
      self->sound[self->n_sound++] = probe;
      continue;
    }
    for (guint k = 0; k < node->n_outputs; k++)
      if (node->outputs[k] != PITON_NONE)
        piton_graph_get_value(probe, node->outputs[k])->dtype = PITON_DTYPE_UNKNOWN;
  }
}

static const PitonShape *get_shape(const Folder *self, guint probe, int id) {
  return &piton_graph_get_value(self->sound[probe], id)->shape;
}

/* What the file says of a result is often true only of the example that it was traced on. */
static void learn_shape(const Folder *self, int id) {
  PitonValue *value = piton_graph_get_value(self->graph, id);
  PitonShape shape = self->n_sound > 0 ? *get_shape(self, 0, id) : PITON_SHAPE_UNKNOWN;

  for (guint i = 0; i < self->n_sound; i++) {
    shape.rank = get_shape(self, i, id)->rank == shape.rank ? shape.rank : -1;
    for (int k = 0; k < shape.rank; k++)
      if (self->n_sound < 2 || get_shape(self, i, id)->dims[k] != shape.dims[k])
        shape.dims[k] = -1;
  }
  if (shape.rank != value->shape.rank)
    g_clear_pointer(&value->dim_names, g_strfreev);
  if (self->n_sound > 0)
    value->dtype = piton_graph_get_value(self->sound[0], id)->dtype;
  value->shape = shape;
}

static gboolean has_constants_from(const PitonGraph *graph, const PitonNode *node, guint first) {
  for (guint i = first; i < node->n_inputs; i++)
    if (node->inputs[i] != PITON_NONE &&
        piton_graph_get_value(graph, node->inputs[i])->data == NULL)
      return FALSE;
  return TRUE;
}

static gboolean fold_constants(Folder *self, const PitonNode *node) {
  gboolean folded = FALSE;

  if (!has_constants_from(self->graph, node, 0) || !piton_infer_is_ready(self->graph, node) ||
      !piton_infer_node(self->graph, node, &self->budget, &folded, NULL) || !folded)
    return FALSE;
  for (guint i = 0; i < N_PROBES * node->n_outputs; i++) {
    int id = node->outputs[i / N_PROBES];
    GPtrArray *values = self->probes[i % N_PROBES]->values;

    if (id != PITON_NONE) {
      piton_value_free(values->pdata[id]);
      values->pdata[id] = piton_value_dup(piton_graph_get_value(self->graph, id));
    }
  }
  return TRUE;
}

static gboolean picks_sizes(const PitonGraph *graph, const PitonNode *node) {
  int producer = piton_graph_get_value(graph, node->inputs[0])->producer;
  const PitonNode *before = producer != PITON_NONE ? piton_graph_get_node(graph, producer) : NULL;

  if (piton_node_is(node, "Shape") || piton_node_is(node, "Size"))
    return TRUE;
  return (piton_node_is(node, "Gather") || piton_node_is(node, "Slice")) && before != NULL &&
         piton_node_is(before, "Shape") && has_constants_from(graph, node, 1);
}

static gboolean fold_sizes(const Folder *self, const PitonNode *node) {
  GBytes *data = piton_graph_get_value(self->sound[0], node->outputs[0])->data;

  if (data == NULL || !picks_sizes(self->graph, node))
    return FALSE;
  for (guint i = 1; i < self->n_sound; i++) {
    GBytes *other = piton_graph_get_value(self->sound[i], node->outputs[0])->data;

    if (other == NULL || !g_bytes_equal(data, other))
      return FALSE;
  }
  piton_graph_get_value(self->graph, node->outputs[0])->data = g_bytes_ref(data);
  return TRUE;
}

static gboolean keeps_size(const Folder *self, const PitonNode *node, int axis) {
  for (guint i = 0; i < self->n_sound; i++)
    if (axis >= get_shape(self, i, node->inputs[0])->rank ||
        get_shape(self, i, node->inputs[0])->dims[axis] !=
            get_shape(self, i, node->outputs[0])->dims[axis])
      return FALSE;
  return TRUE;
}

/* A computed target becomes a constant, in which 0 keeps a size and -1 takes what is left. */
static void settle_target(Folder *self, PitonNode *node) {
  PitonShape target = piton_graph_get_value(self->graph, node->outputs[0])->shape;
  int n_open = 0;

  for (int i = 0; i < target.rank; i++) {
    if (target.dims[i] == 0)
      return;
    if (target.dims[i] < 0 && keeps_size(self, node, i))
      target.dims[i] = 0;
    n_open += target.dims[i] < 0;
  }
  if (target.rank < 0 || n_open > 1)
    return;
  node->inputs[1] =
      piton_simplify_add_constant(self->graph, node->name, ".shape",
                                  &(PitonTensor){PITON_DTYPE_I64, {1, {target.rank}}, target.dims});
  piton_attrs_remove(&node->attrs, "allowzero");
}

/* TRUE if its results have become constants. */
static gboolean fold_node(Folder *self, PitonNode *node) {
  if (fold_constants(self, node))
    return TRUE;
  infer_in_probes(self, node);
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != PITON_NONE)
      learn_shape(self, node->outputs[i]);
  if (self->n_sound < 2 || piton_node_get_input(node, 0) == PITON_NONE ||
      node->outputs[0] == PITON_NONE)
    return FALSE;
  if (piton_node_is(node, "Reshape") && !has_constants_from(self->graph, node, 1))
    settle_target(self, node);
  return fold_sizes(self, node);
}

/* FALSE if there are branches to settle. */
static gboolean fold_round(PitonGraph *graph, const PitonShape *sizes) {
  Folder self = {graph, .budget = {FOLD_BYTES, FOLD_BYTES}};
  gboolean is_last = TRUE;

  for (int i = 0; i < N_PROBES; i++)
    self.probes[i] = new_probe(graph, sizes, i);
  for (guint i = 0; i < graph->nodes->len; i++) {
    is_last &= piton_branches_find_taken(graph, piton_graph_get_node(graph, i)) == NULL;
    if (fold_node(&self, piton_graph_get_node(graph, i)))
      g_clear_pointer((PitonNode **)&graph->nodes->pdata[i], piton_node_free);
  }
  for (int i = 0; i < N_PROBES; i++)
    piton_graph_free(self.probes[i]);
  piton_graph_relink(graph);
  return is_last;
}

void piton_fold_open(PitonGraph *graph, const PitonShape *sizes) {
  for (int round = 0; !fold_round(graph, sizes) && round < MAX_ROUNDS; round++)
    piton_branches_settle(graph);
}
