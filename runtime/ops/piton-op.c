/* The table of operators, and the checks that they share. */
#include "runtime/base/piton-hash.h"
#include "runtime/ops/piton-control.h"
#include "runtime/ops/piton-op-private.h"
#include "runtime/ops/piton-own.h"

/* The executor runs these itself. */
static const PitonOp control[] = {
    {"If", .variant = PITON_CONTROL_IF, .flags = PITON_OP_CONTROL},
    {"Loop", .variant = PITON_CONTROL_LOOP, .flags = PITON_OP_CONTROL},
    {"Scan", .variant = PITON_CONTROL_SCAN, .flags = PITON_OP_CONTROL},
    {NULL},
};

static GHashTable *new_table(void) {
  const PitonOp *const lists[] = {
      control,           piton_ops_attention, piton_ops_binary,    piton_ops_conv,
      piton_ops_detect,  piton_ops_einsum,    piton_ops_gather,    piton_ops_generate,
      piton_ops_integer, piton_ops_join,      piton_ops_loss,      piton_ops_matmul,
      piton_ops_matrix,  piton_ops_norm,      piton_ops_order,     piton_ops_pad,
      piton_ops_pool,    piton_ops_quantise,  piton_ops_rearrange, piton_ops_recurrent,
      piton_ops_reduce,  piton_ops_reshape,   piton_ops_resize,    piton_ops_sample,
      piton_ops_scatter, piton_ops_select,    piton_ops_signal,    piton_ops_softmax,
      piton_ops_unary,
  };
  GHashTable *table = g_hash_table_new(piton_hash_text, g_str_equal);

  for (guint i = 0; i < G_N_ELEMENTS(lists); i++)
    for (const PitonOp *op = lists[i]; op->name != NULL; op++)
      g_hash_table_insert(table, (char *)op->name, (PitonOp *)op);
  return table;
}

static GHashTable *get_table(void) {
  static GHashTable *table;

  if (g_once_init_enter(&table))
    g_once_init_leave(&table, new_table());
  return table;
}

const PitonOp *piton_op_find(const PitonNode *node) {
  return node->domain == NULL ? g_hash_table_lookup(get_table(), node->op)
                              : piton_op_find_own(node);
}

static int compare_names(gconstpointer a, gconstpointer b) {
  return strcmp((*(const PitonOp *const *)a)->name, (*(const PitonOp *const *)b)->name);
}

GPtrArray *piton_op_list(void) {
  GPtrArray *list = g_ptr_array_new();
  GHashTableIter iter;
  gpointer op;

  for (g_hash_table_iter_init(&iter, get_table()); g_hash_table_iter_next(&iter, NULL, &op);)
    g_ptr_array_add(list, op);
  g_ptr_array_sort(list, compare_names);
  return list;
}

gboolean piton_op_needs_constant(const PitonOp *self, guint input) {
  return input < 32 && (self->constant_inputs & PITON_INPUT(input)) != 0;
}

static PitonTensor *new_views(const PitonGraph *graph, const int *ids, guint count) {
  PitonTensor *views = g_new0(PitonTensor, MAX(count, 1));

  for (guint i = 0; i < count; i++)
    if (ids[i] != PITON_NONE)
      views[i] = piton_value_view(piton_graph_get_value(graph, ids[i]));
  return views;
}

PitonCall piton_call_new(const PitonOp *op, const PitonGraph *graph, const PitonNode *node) {
  return (PitonCall){op, node, new_views(graph, node->inputs, node->n_inputs),
                     new_views(graph, node->outputs, node->n_outputs)};
}

void piton_call_clear(PitonCall *self) {
  g_clear_pointer(&self->inputs, g_free);
  g_clear_pointer(&self->outputs, g_free);
}

static gboolean check_inputs(const PitonCall *self, GError **error) {
  const PitonNode *node = self->node;
  const PitonOp *op = self->op;
  guint required = MAX(op->min_inputs, op->max_inputs == PITON_OP_ANY ? node->n_inputs : 0);

  if (node->n_inputs > op->max_inputs)
    return piton_fail(error, PITON_ERROR_INVALID, _("it has too many inputs: %u"), node->n_inputs);
  for (guint i = 0; i < MAX(node->n_inputs, required); i++) {
    if (piton_node_get_input(node, i) == PITON_NONE) {
      if (i < required)
        return piton_fail(error, PITON_ERROR_INVALID, _("its input %u is missing"), i);
    } else if (piton_dtype_get_size(self->inputs[i].dtype) == 0 ||
               piton_shape_count(&self->inputs[i].shape) < 0) {
      return piton_bad_input(self, i, error);
    } else if (piton_op_needs_constant(op, i) && self->inputs[i].data == NULL) {
      return piton_fail(error, PITON_ERROR_UNSUPPORTED,
                        _("its input %u decides a shape, and is not known yet"), i);
    }
  }
  return TRUE;
}

static gboolean check_outputs(const PitonCall *self, GError **error) {
  const PitonNode *node = self->node;

  if (node->n_outputs == 0)
    return piton_fail(error, PITON_ERROR_INVALID, _("it has no output"));
  for (guint i = 1; i < node->n_outputs; i++)
    if (i > self->op->extra_outputs && node->outputs[i] != PITON_NONE)
      return piton_fail(error, PITON_ERROR_UNSUPPORTED, _("its output %u is not supported"), i);
  if (node->outputs[0] == PITON_NONE && self->op->extra_outputs != PITON_OP_ANY)
    return piton_fail(error, PITON_ERROR_INVALID, _("it has no output"));
  return TRUE;
}

gboolean piton_call_shape(PitonCall *self, GError **error) {
  if (!check_inputs(self, error) || !check_outputs(self, error) || !self->op->shape(self, error))
    return FALSE;
  for (guint i = 0; i < self->node->n_outputs; i++) {
    if (self->node->outputs[i] != PITON_NONE && piton_shape_count(&self->outputs[i].shape) < 0) {
      g_autofree char *shape = piton_shape_to_string(&self->outputs[i].shape);

      return piton_fail(error, PITON_ERROR_LIMIT,
                        _("its output would have the impossible shape %s"), shape);
    }
  }
  return TRUE;
}

gboolean piton_call_run(const PitonCall *self, GError **error) {
  /* Kernels need not think of loops that are vast and yet produce nothing. */
  for (guint i = 0; i < self->node->n_outputs; i++)
    if (piton_call_get_output(self, i) != NULL && piton_tensor_count(&self->outputs[i]) > 0)
      return self->op->run(self, error);
  return TRUE;
}

GPtrArray *piton_call_evaluate(PitonCall *self, GError **error) {
  g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)piton_tensor_free);
  g_autoptr(GBytes) scratch = NULL;

  g_ptr_array_set_size(results, (int)self->node->n_outputs);
  for (guint i = 0; i < results->len; i++) {
    PitonTensor *output = piton_call_get_output(self, i);

    if (output == NULL)
      continue;
    results->pdata[i] = piton_tensor_new(output->dtype, &output->shape, error);
    if (results->pdata[i] == NULL)
      return NULL;
    output->data = ((PitonTensor *)results->pdata[i])->data;
  }
  if (self->op->scratch != NULL) {
    scratch = piton_tensor_memory_new(MAX(piton_call_get_scratch_size(self), 1), error);
    if (scratch == NULL)
      return NULL;
    self->scratch = (void *)g_bytes_get_data(scratch, NULL);
  }
  return piton_call_run(self, error) ? g_steal_pointer(&results) : NULL;
}
