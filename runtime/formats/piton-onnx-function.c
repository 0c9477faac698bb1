/* A model's own operators (FunctionProto) are replaced by their nodes as they are read. What they
 * add is named "<call>/<name>". */
#include "runtime/formats/piton-onnx-private.h"

#include "runtime/base/piton-hash.h"

#define MAX_DEPTH 32

enum {
  FUNCTION_NAME = 1,
  FUNCTION_INPUT = 4,
  FUNCTION_OUTPUT = 5,
  FUNCTION_NODE = 7,
  FUNCTION_OPSET = 9,
  FUNCTION_DOMAIN = 10,
  FUNCTION_DEFAULT = 11,
  FUNCTION_OVERLOAD = 13
};

/* What one call adds, with the calls in it. */
typedef struct {
  double nodes;
  double bytes;
  double references; /* attributes that are copies of one of the call's */
} Expansion;

typedef struct {
  PitonPb message;
  gboolean is_measured;
  Expansion expansion;
} Function;

static char *dup_key(const char *domain, const char *name, const char *overload) {
  return g_strjoin("\n", domain != NULL ? domain : "", name, overload, NULL);
}

GHashTable *piton_onnx_read_functions(const PitonPb *message, guint32 number) {
  GHashTable *functions = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, g_free);

  for (PitonPb field = piton_pb_enter(message); piton_pb_next(&field);) {
    if (field.number == number) {
      g_autofree char *domain = piton_onnx_dup_domain(&field, FUNCTION_DOMAIN);
      g_autofree char *name = piton_pb_dup_member(&field, FUNCTION_NAME);
      g_autofree char *overload = piton_pb_dup_member(&field, FUNCTION_OVERLOAD);

      g_hash_table_insert(functions, dup_key(domain, name, overload),
                          g_memdup2(&(Function){field}, sizeof(Function)));
    }
  }
  return functions;
}

static guint count_references(const PitonPb *node) {
  guint count = 0;

  for (PitonPb field = piton_pb_enter(node); piton_pb_next(&field);)
    count += field.number == NODE_ATTR && piton_pb_find(&field, ATTR_REFERENCE).size > 0;
  return count;
}

/* Calls that nest too deeply, or in a circle, are left for the expansion to refuse. */
static Expansion measure(GHashTable *functions, Function *function, guint depth) {
  Expansion sum = {0};

  if (function == NULL || function->is_measured || depth == MAX_DEPTH)
    return function != NULL ? function->expansion : sum;
  function->is_measured = TRUE;
  sum.bytes = (double)function->message.size;
  for (PitonPb field = piton_pb_enter(&function->message); piton_pb_next(&field);) {
    if (field.number == FUNCTION_NODE) {
      g_autofree char *domain = piton_onnx_dup_domain(&field, NODE_DOMAIN);
      g_autofree char *op = piton_pb_dup_member(&field, NODE_OP);
      g_autofree char *overload = piton_pb_dup_member(&field, NODE_OVERLOAD);
      g_autofree char *key = dup_key(domain, op, overload);
      Expansion inner = measure(functions, g_hash_table_lookup(functions, key), depth + 1);

      sum.nodes += 1 + inner.nodes;
      sum.bytes += inner.bytes + inner.references * (double)field.size;
      sum.references += count_references(&field) + inner.references;
    }
  }
  function->expansion = sum;
  return sum;
}

/* Only an outermost call, since its measure covers those in it. */
static void check_expansion(PitonOnnxReader *reader, Function *function, gsize call_size) {
  Expansion added = measure(reader->functions, function, 0);

  reader->expanded_bytes += added.bytes + added.references * (double)call_size;
  piton_read_check_expansion(reader->file, reader->n_nodes + added.nodes,
                             reader->expanded_bytes -
                                 (double)g_bytes_get_size(reader->file->bytes));
}

/* An output that the call leaves out is still the function's to use. */
static void bind(GHashTable *ids, const PitonPb *function, guint32 number, const int *given,
                 guint count) {
  guint index = 0;

  for (PitonPb field = piton_pb_enter(function); piton_pb_next(&field);) {
    int id = index < count ? given[index] : PITON_NONE;

    index += field.number == number;
    if (field.number == number && (id != PITON_NONE || number == FUNCTION_INPUT))
      g_hash_table_insert(ids, piton_pb_dup_string(&field), GINT_TO_POINTER(id));
  }
}

static void expand(PitonOnnxScope *scope, PitonNode *call, const PitonPb *function) {
  PitonOnnxReader *reader = scope->reader;
  const PitonAttrs *outer_arguments = reader->arguments;
  GHashTable *outer_opsets = reader->opsets;
  g_autoptr(GHashTable) opsets = piton_onnx_read_opsets(function, FUNCTION_OPSET);
  g_autoptr(GHashTable) ids = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL);
  g_autofree char *name = g_utf8_substring(call->name, 0, MIN(g_utf8_strlen(call->name, -1), 512));
  g_autofree char *prefix = g_strconcat(name, "/", NULL);
  PitonOnnxScope inner = {reader, scope->graph, ids, scope->defined, prefix};
  guint index = 0;

  bind(ids, function, FUNCTION_OUTPUT, call->outputs, call->n_outputs);
  bind(ids, function, FUNCTION_INPUT, call->inputs, call->n_inputs);
  reader->depth++;
  reader->arguments = NULL;
  /* The first attribute of a name counts, so the defaults go last. */
  piton_onnx_read_attrs(reader, function, FUNCTION_DEFAULT, &call->attrs);
  reader->arguments = &call->attrs;
  reader->opsets = opsets;
  for (PitonPb field = piton_pb_enter(function); piton_pb_next(&field);)
    if (field.number == FUNCTION_NODE)
      piton_onnx_read_node(&inner, &field, index++);
  reader->opsets = outer_opsets;
  reader->arguments = outer_arguments;
  reader->depth--;
}

gboolean piton_onnx_expand_function(PitonOnnxScope *scope, PitonNode *call, const char *overload,
                                    gsize size) {
  g_autofree char *key = NULL;
  Function *function;

  if (g_hash_table_size(scope->reader->functions) == 0)
    return FALSE;
  key = dup_key(call->domain, call->op, overload);
  function = g_hash_table_lookup(scope->reader->functions, key);
  if (function != NULL && scope->reader->depth == 0)
    check_expansion(scope->reader, function, size);
  if (function != NULL && scope->reader->depth == MAX_DEPTH)
    piton_pb_fail(scope->reader->file, PITON_ERROR_LIMIT,
                  _("function \"%s\" calls itself, or calls are nested beyond the limit of %d"),
                  call->op, MAX_DEPTH);
  else if (function != NULL)
    expand(scope, call, &function->message);
  return function != NULL;
}
