#include "project/transplant/cell/piton-cell-private.h"
#include "runtime/base/piton-file.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-mapping.h"
#include "runtime/formats/piton-protobuf.h"

#define IDENTIFIER G_CSET_a_2_z G_CSET_DIGITS

const char *piton_cell_format(PitonCellWriter *w, const char *format, ...) {
  g_autofree char *text = NULL;
  va_list args;

  va_start(args, format);
  text = g_strdup_vprintf(format, args);
  va_end(args);
  return g_string_chunk_insert(w->texts, text);
}

const char *piton_cell_number(PitonCellWriter *w, double number) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  if (!isfinite(number))
    return isnan(number) ? "float(\"nan\")" : number > 0 ? "float(\"inf\")" : "-float(\"inf\")";
  g_ascii_formatd(text, sizeof text, "%.6g", number);
  if ((float)g_ascii_strtod(text, NULL) != (float)number)
    g_ascii_formatd(text, sizeof text, "%.9g", number);
  return piton_cell_format(w, "%s%s", text, strpbrk(text, ".e") == NULL ? ".0" : "");
}

const char *piton_cell_tuple(PitonCellWriter *w, const gint64 *numbers, gint64 count,
                             gboolean may_be_one) {
  g_autoptr(GString) text = g_string_new(NULL);

  for (gint64 i = 0; i < count; i++) {
    g_string_append_printf(text, "%s%" G_GINT64_FORMAT, i > 0 ? ", " : "", numbers[i]);
    may_be_one &= numbers[i] == numbers[0];
  }
  if (may_be_one && count > 0)
    return piton_cell_format(w, "%" G_GINT64_FORMAT, numbers[0]);
  return piton_cell_format(w, "(%s%s)", text->str, count == 1 ? "," : "");
}

const char *piton_cell_type(PitonCellWriter *w, PitonDType dtype) {
  return piton_cell_format(w, "ms.%s%s", piton_dtype_get_name(dtype),
                           dtype == PITON_DTYPE_BOOL ? "_" : "");
}

/* "/layer1/layer1.0/conv1/Conv" becomes "layer1_0_conv1". */
static char *dup_plain_name(const char *name, const char *op) {
  g_autofree char *lower = g_ascii_strdown(name, (gssize)strnlen(name, 200));
  g_auto(GStrv) words = g_strsplit(g_strcanon(lower, IDENTIFIER, ' '), " ", -1);
  GString *plain = g_string_new(NULL);

  for (guint i = 0; words[i] != NULL; i++)
    if (*words[i] != '\0' && (i == 0 || !g_str_equal(words[i], words[i - 1])) &&
        !(words[i + 1] == NULL && plain->len > 0 && g_ascii_strcasecmp(words[i], op) == 0))
      g_string_append_printf(plain, "%s%s", plain->len > 0 ? "_" : "", words[i]);
  if (!g_ascii_isalpha(plain->str[0]))
    g_string_prepend(plain, "layer_");
  return g_string_free(plain, FALSE);
}

/* A digit keeps a name apart from Python's keywords and from a Cell's own attributes. */
static const char *claim_attribute(PitonCellWriter *w, const char *wanted) {
  g_autofree char *plain = dup_plain_name(wanted, w->call->node->op);
  const char *name = piton_cell_format(w, "%s", plain);
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(w->attributes, name));
  const char *base = name;

  while (strpbrk(name, G_CSET_DIGITS) == NULL || g_hash_table_contains(w->attributes, name))
    name = piton_cell_format(w, "%s_%u", plain, ++number);
  g_hash_table_insert(w->attributes, (char *)name, NULL);
  g_hash_table_insert(w->attributes, (char *)base, GUINT_TO_POINTER(number));
  return name;
}

const char *piton_cell_add_layer(PitonCellWriter *w, const char *constructor) {
  const char *name = claim_attribute(w, w->call->node->name);

  g_string_append_printf(w->layers, "        self.%s = %s\n", name, constructor);
  return name;
}

void piton_cell_add_weight(PitonCellWriter *w, const char *layer, const char *parameter,
                           const PitonValue *value) {
  PitonValue *weight = piton_value_dup(value);

  g_free(weight->name);
  weight->name = g_strjoin(".", layer, parameter, NULL);
  g_ptr_array_add(w->cell->weights, weight);
}

static const char *add_constant(PitonCellWriter *w, const PitonValue *value) {
  const char *name = claim_attribute(w, *value->name != '\0' ? value->name : "constant");
  PitonTensor tensor = piton_value_view(value);
  gboolean is_real = piton_dtype_is_float(value->dtype);

  if (value->shape.rank == 0) {
    g_string_append_printf(
        w->layers, "        self.%s = ms.Tensor(%s, %s)\n", name,
        is_real ? piton_cell_number(w, piton_tensor_get_real(&tensor, 0))
                : piton_cell_format(w, "%" G_GINT64_FORMAT, piton_tensor_get_int(&tensor, 0)),
        piton_cell_type(w, value->dtype));
  } else {
    g_string_append_printf(w->layers, "        self.%s = ms.Parameter(ops.zeros(%s, %s)%s)\n", name,
                           piton_cell_tuple(w, value->shape.dims, value->shape.rank, FALSE),
                           piton_cell_type(w, value->dtype),
                           is_real ? "" : ", requires_grad=False");
    piton_cell_add_weight(w, name, NULL, value);
  }
  return piton_cell_format(w, "self.%s", name);
}

static const char *get_name(PitonCellWriter *w, int id) {
  if (id != PITON_NONE && w->names[id] == NULL)
    w->names[id] = add_constant(w, piton_graph_get_value(w->graph, id));
  return id != PITON_NONE ? w->names[id] : "None";
}

const char *piton_cell_input(PitonCellWriter *w, guint input) {
  return get_name(w, piton_node_get_input(w->call->node, input));
}

/* A variable is used again once its tensor is dead, so a chain of layers reads x = f(x). */
typedef struct {
  guint *uses;
  GPtrArray *free_names;
  guint n_names;
} Variables;

static const char *take_variable(PitonCellWriter *w, Variables *variables) {
  if (variables->free_names->len > 0)
    return g_ptr_array_steal_index(variables->free_names, variables->free_names->len - 1);
  return variables->n_names++ == 0 ? "x" : piton_cell_format(w, "x%u", variables->n_names);
}

static const char *write_statement(PitonCellWriter *w, Variables *variables, gboolean *is_gap) {
  const PitonNode *node = w->call->node;
  const char *expression = node->is_late ? NULL : piton_cell_write_layer(w);
  g_autoptr(GString) targets = g_string_new(NULL);
  g_autofree char *op = g_strescape(node->op, NULL);

  expression = expression != NULL || node->is_late ? expression : piton_cell_write_function(w);
  *is_gap = expression == NULL;
  for (guint i = node->n_inputs; i-- > 0;) {
    int id = node->inputs[i];

    if (id != PITON_NONE && piton_graph_get_value(w->graph, id)->data == NULL &&
        --variables->uses[id] == 0)
      g_ptr_array_add(variables->free_names, (char *)w->names[id]);
  }
  for (guint i = 0; i < node->n_outputs; i++) {
    const char *name = node->outputs[i] != PITON_NONE ? take_variable(w, variables) : "_";

    if (node->outputs[i] != PITON_NONE)
      w->names[node->outputs[i]] = name;
    if (i == 0 || node->outputs[i] != PITON_NONE || piton_node_is(node, "Split"))
      g_string_append_printf(targets, "%s%s", i > 0 ? ", " : "", name);
  }
  return piton_cell_format(w, "        %s = %s\n", targets->str,
                           *is_gap ? piton_cell_format(w, "not_mapped(\"%s\")", op) : expression);
}

static GString *write_construct(PitonCellWriter *w) {
  const PitonGraph *graph = w->graph;
  g_autofree guint *uses = piton_graph_count_uses(graph);
  g_autoptr(GPtrArray) free_names = g_ptr_array_new();
  Variables variables = {uses, free_names};
  GString *text = g_string_new("    def construct(self");
  PitonCall ending = {.node = &(PitonNode){.op = ""}};

  for (guint i = 0; i < graph->inputs->len; i++) {
    const char *name = take_variable(w, &variables);

    w->names[g_array_index(graph->inputs, int, i)] = name;
    g_string_append_printf(text, ", %s", name);
  }
  g_string_append(text, "):\n");
  for (guint i = 0; i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);
    g_auto(PitonCall) call = piton_call_new(piton_op_find(node), graph, node);
    gboolean is_gap = FALSE;

    w->call = &call;
    g_string_append(text, write_statement(w, &variables, &is_gap));
    if (is_gap)
      g_array_append_vals(w->cell->gaps, &(PitonCellGap){node, (int)i + 2}, 1);
  }
  w->call = &ending;
  g_string_append(text, "        return ");
  for (guint i = 0; i < graph->outputs->len; i++)
    g_string_append_printf(text, "%s%s", i > 0 ? ", " : "",
                           get_name(w, g_array_index(graph->outputs, int, i)));
  w->call = NULL;
  return text;
}

static void append_comment(GString *text, const char *words) {
  g_autofree char *line = g_utf8_make_valid(words, -1);

  g_string_append_printf(text, "# %s\n", g_strdelimit(line, "\r\n\f", ' '));
}

static void describe_ends(PitonCellWriter *w, const char *kind, const GArray *ids, GString *text) {
  for (guint i = 0; i < ids->len; i++) {
    const PitonValue *value = piton_graph_get_value(w->graph, g_array_index(ids, int, i));
    g_autofree char *shape = piton_shape_to_string(&value->shape);

    append_comment(text, piton_cell_format(w, "%s %s: %s %s", kind, value->name,
                                           piton_dtype_get_name(value->dtype), shape));
  }
}

PitonCellFiles *piton_cell_files_new(const PitonGraph *graph, const char *title) {
  PitonCellFiles *self = g_new0(PitonCellFiles, 1);
  g_autoptr(GStringChunk) texts = g_string_chunk_new(4096);
  g_autoptr(GHashTable) attributes = g_hash_table_new(piton_hash_text, g_str_equal);
  g_autoptr(GString) layers = g_string_new(NULL);
  g_autofree const char **names = g_new0(const char *, graph->values->len + 1);
  PitonCellWriter w = {graph, self, texts, attributes, layers, names};
  g_autoptr(GString) construct = NULL;
  /* The first two lines of a Python file could name its encoding. */
  GString *text =
      g_string_new("\"\"\"A network for MindSpore. load() gives it with its weights.\"\"\"\n\n");
  int n_lines = 0;

  self->weights = g_ptr_array_new_with_free_func((GDestroyNotify)piton_value_free);
  self->gaps = g_array_new(FALSE, FALSE, sizeof(PitonCellGap));
  construct = write_construct(&w);
  append_comment(text, piton_cell_format(&w, "From %s", title));
  describe_ends(&w, "Input", graph->inputs, text);
  describe_ends(&w, "Output", graph->outputs, text);
  g_string_append(text, "\nfrom pathlib import Path\n\nimport mindspore as ms\n"
                        "from mindspore import nn, ops\n\n\n");
  if (self->gaps->len > 0)
    g_string_append(text, "def not_mapped(operator):\n    raise NotImplementedError("
                          "f\"Write {operator} here by hand\")\n\n\n");
  g_string_append_printf(text,
                         "class Model(nn.Cell):\n    def __init__(self):\n"
                         "        super().__init__()\n%s\n",
                         layers->str);
  for (const char *at = text->str; (at = strchr(at, '\n')) != NULL; at++)
    n_lines++;
  for (guint i = 0; i < self->gaps->len; i++)
    g_array_index(self->gaps, PitonCellGap, i).line += n_lines;
  g_string_append_printf(text, "%s\n\n\ndef load():\n    model = Model()\n", construct->str);
  if (self->weights->len > 0)
    g_string_append(text,
                    "    ms.load_checkpoint(str(Path(__file__).with_name(\"" PITON_CELL_WEIGHTS
                    "\")), model, strict_load=True)\n");
  g_string_append(text, "    return model.set_train(False)\n");
  self->source = g_string_free(text, FALSE);
  return self;
}

void piton_cell_files_free(PitonCellFiles *self) {
  if (self == NULL)
    return;
  g_free(self->source);
  g_ptr_array_unref(self->weights);
  g_array_unref(self->gaps);
  g_free(self);
}

/* A checkpoint is a list of {1: name, 2: {1: sizes, 2: type, 3: bytes}}. */
static void write_weight(PitonOutput *output, const PitonValue *weight) {
  g_autoptr(GString) tensor = g_string_new(NULL);
  g_autoptr(GString) entry = g_string_new(NULL);
  g_autoptr(GString) head = g_string_new(NULL);
  g_autofree char *type = g_strdup(piton_dtype_get_name(weight->dtype));
  gsize size = g_bytes_get_size(weight->data);

  for (int i = 0; i < (type[0] == 'u' || type[0] == 'U' || type[1] == 'f' ? 2 : 1); i++)
    type[i] = g_ascii_toupper(type[i]);
  for (int i = 0; i < weight->shape.rank; i++)
    piton_pb_put_int(tensor, 1, weight->shape.dims[i]);
  piton_pb_put_string(tensor, 2, type);
  piton_pb_put_length(tensor, 3, size);
  piton_pb_put_string(entry, 1, weight->name);
  piton_pb_put_length(entry, 2, tensor->len + size);
  piton_pb_put_length(head, 1, entry->len + tensor->len + size);
  piton_output_write(output, head->str, head->len);
  piton_output_write(output, entry->str, entry->len);
  piton_output_write(output, tensor->str, tensor->len);
  piton_output_write(output, g_bytes_get_data(weight->data, NULL), size);
}

gboolean piton_cell_files_write_weights(const PitonCellFiles *self, const char *path,
                                        GError **error) {
  g_autoptr(PitonOutput) output = piton_output_new(path, error);

  for (guint i = 0; output != NULL && i < self->weights->len; i++)
    write_weight(output, self->weights->pdata[i]);
  return output != NULL && piton_mapping_check_all(error) && piton_output_commit(output, error);
}
