/* Reads a Caffe network: its definition in text, and the blobs that follow each layer's inputs.
 * The settings in a layer's "..._param" become its attributes, each a list of numbers or a word. */
#include "runtime/base/piton-hash.h"
#include "runtime/formats/piton-caffe-weights.h"
#include "runtime/formats/piton-prototxt.h"

typedef struct {
  PitonPbFile *file;
  PitonGraph *graph;
  GHashTable *weights; /* NULL if there is no such file */
  GHashTable *blobs;   /* a name to the latest value that had it */
} Reader;

static gboolean is_named(const PitonProtoField *field, const char *name) {
  return g_str_equal(field->name, name);
}

static gboolean parse_number(const char *text, double *number) {
  char *end = NULL;

  *number = g_ascii_strcasecmp(text, "true") == 0;
  if (*number != 0 || g_ascii_strcasecmp(text, "false") == 0)
    return TRUE;
  *number = g_ascii_strtod(text, &end);
  return end != text && (*end == '\0' || g_str_equal(end, "f"));
}

/* All the fields of one name. */
static GArray *collect_numbers(const PitonProtoField *message, const char *name) {
  GArray *numbers = g_array_new(FALSE, FALSE, sizeof(double));

  for (guint i = 0; i < piton_proto_field_count(message); i++) {
    const PitonProtoField *field = piton_proto_field_get(message, i);
    double number = 0;

    if (is_named(field, name) && field->text != NULL && parse_number(field->text, &number))
      g_array_append_val(numbers, number);
  }
  return numbers;
}

static void read_settings(const PitonProtoField *message, PitonAttrs *attrs) {
  g_autoptr(GHashTable) seen = g_hash_table_new(piton_hash_text, g_str_equal);

  for (guint i = 0; i < piton_proto_field_count(message) && g_hash_table_size(seen) < 256; i++) {
    const PitonProtoField *field = piton_proto_field_get(message, i);
    gboolean is_shape = is_named(field, "shape");
    g_autoptr(GArray) numbers = NULL;

    if (!g_hash_table_add(seen, field->name))
      continue;
    numbers = is_shape ? collect_numbers(field, "dim") : collect_numbers(message, field->name);
    if (numbers->len > 0)
      piton_attrs_append(attrs, piton_read_numbers(field->name, numbers, is_shape));
    else if (field->text != NULL)
      piton_attrs_set_string(attrs, field->name, field->text);
  }
}

/* A layer that works in place takes its input's name, which the earlier value gives up. */
static int add_blob(Reader *reader, const char *name) {
  gpointer earlier;
  int id = piton_graph_add_value(reader->graph, piton_value_new(name));

  if (g_hash_table_lookup_extended(reader->blobs, name, NULL, &earlier)) {
    PitonValue *value = piton_graph_get_value(reader->graph, GPOINTER_TO_INT(earlier));

    if (value->producer != PITON_NONE) {
      g_free(value->name);
      value->name =
          g_strconcat(piton_graph_get_node(reader->graph, value->producer)->name, ":0", NULL);
    }
  }
  g_hash_table_insert(reader->blobs, (char *)name, GINT_TO_POINTER(id));
  return id;
}

static void add_input(Reader *reader, const char *name, const double *sizes, guint count) {
  g_autoptr(GArray) dims = g_array_new(FALSE, FALSE, sizeof(gint64));
  int id = add_blob(reader, name);
  PitonValue *value = piton_graph_get_value(reader->graph, id);

  for (guint i = 0; i < count; i++)
    g_array_append_vals(dims,
                        &(gint64){sizes[i] > 0 && sizes[i] < G_MAXINT ? (gint64)sizes[i] : -1}, 1);
  value->dtype = PITON_DTYPE_F32;
  if (count > 0)
    piton_read_shape(reader->file, value, dims);
  g_array_append_val(reader->graph->inputs, id);
}

/* Each of the `names` has a shape of its own, the only one, or four of the old "input_dim". */
static void read_inputs(Reader *reader, const PitonProtoField *owner, const char *names,
                        const PitonProtoField *settings, const char *shapes) {
  g_autoptr(GPtrArray) given = g_ptr_array_new();
  g_autoptr(GArray) old = collect_numbers(owner, "input_dim");
  guint index = 0;

  for (guint i = 0; i < piton_proto_field_count(settings); i++)
    if (is_named(piton_proto_field_get(settings, i), shapes))
      g_ptr_array_add(given, (gpointer)piton_proto_field_get(settings, i));
  for (guint i = 0; i < piton_proto_field_count(owner); i++) {
    const PitonProtoField *field = piton_proto_field_get(owner, i);
    g_autoptr(GArray) dims = NULL;

    if (!is_named(field, names) || field->text == NULL)
      continue;
    dims = collect_numbers(given->len > 0 ? given->pdata[MIN(index, given->len - 1)] : NULL, "dim");
    if (++index * 4 <= old->len)
      g_array_append_vals(dims, &g_array_index(old, double, (gsize)(index - 1) * 4), 4);
    add_input(reader, field->text, (double *)dims->data, dims->len);
  }
}

static gboolean is_for_training(const PitonProtoField *layer) {
  return g_str_equal(
             piton_proto_field_find_text(piton_proto_field_find(layer, "include"), "phase", ""),
             "TRAIN") ||
         g_str_equal(
             piton_proto_field_find_text(piton_proto_field_find(layer, "exclude"), "phase", ""),
             "TEST");
}

/* The old "layers" name their types in capitals: INNER_PRODUCT. */
static char *dup_type(const PitonProtoField *layer) {
  static const char *const irregular[] = {"ReLU", "LRN", "TanH", "AbsVal", "ArgMax"};
  const char *type = piton_proto_field_find_text(layer, "type", "");
  GString *name;

  if (is_named(layer, "layer"))
    return g_strdup(type);
  for (guint i = 0; i < G_N_ELEMENTS(irregular); i++)
    if (g_ascii_strcasecmp(type, irregular[i]) == 0)
      return g_strdup(irregular[i]);
  name = g_string_new(NULL);
  for (const char *at = type; *at != '\0'; at++)
    if (*at != '_')
      g_string_append_c(name, at == type || at[-1] == '_' ? *at : g_ascii_tolower(*at));
  return g_string_free(name, FALSE);
}

static void read_bottom(Reader *reader, PitonNode *node, const PitonProtoField *field) {
  gpointer id = NULL;

  if (g_hash_table_lookup_extended(reader->blobs, field->text, NULL, &id))
    piton_node_set_input(node, node->n_inputs, GPOINTER_TO_INT(id));
  else
    piton_pb_fail(reader->file, PITON_ERROR_INVALID,
                  _("line %d: layer \"%s\" reads \"%s\", which no earlier layer produces"),
                  field->line, node->name, field->text);
}

static void read_layer(Reader *reader, const PitonProtoField *layer) {
  g_autoptr(PitonNode) node =
      piton_node_new(piton_proto_field_find_text(layer, "name", ""), NULL, 0, 0);
  g_autoptr(GArray) tops = g_array_new(FALSE, FALSE, sizeof(int));
  const GPtrArray *blobs =
      reader->weights != NULL ? g_hash_table_lookup(reader->weights, node->name) : NULL;

  node->op = dup_type(layer);
  node->domain = g_strdup(PITON_DOMAIN_CAFFE);
  if (g_str_equal(node->op, "Input")) {
    read_inputs(reader, layer, "top", piton_proto_field_find(layer, "input_param"), "shape");
    return;
  }
  if (node->name[0] == '\0') {
    g_free(node->name);
    node->name = g_strdup_printf("%s_%u", node->op, reader->graph->nodes->len);
  }
  for (guint i = 0; i < piton_proto_field_count(layer); i++) {
    const PitonProtoField *field = piton_proto_field_get(layer, i);

    if (is_named(field, "bottom") && field->text != NULL)
      read_bottom(reader, node, field);
    else if (g_str_has_suffix(field->name, "_param") && node->attrs.count < 1024)
      read_settings(field, &node->attrs);
  }
  for (guint i = 0; blobs != NULL && i < blobs->len; i++)
    piton_node_set_input(node, node->n_inputs,
                         piton_graph_add_value(reader->graph, piton_value_dup(blobs->pdata[i])));
  for (guint i = 0; i < piton_proto_field_count(layer); i++) {
    const PitonProtoField *field = piton_proto_field_get(layer, i);

    if (is_named(field, "top") && field->text != NULL)
      g_array_append_vals(tops, &(int){add_blob(reader, field->text)}, 1);
  }
  node->n_outputs = tops->len;
  node->outputs = g_array_steal(tops, NULL);
  piton_graph_add_node(reader->graph, g_steal_pointer(&node));
}

static void read_network(Reader *reader, const PitonProtoField *root) {
  PitonGraph *graph = reader->graph;
  g_autofree guint *uses = NULL;

  g_free(graph->name);
  graph->name = g_strdup(piton_proto_field_find_text(root, "name", ""));
  read_inputs(reader, root, "input", root, "input_shape");
  for (guint i = 0; i < piton_proto_field_count(root) && reader->file->error == NULL; i++) {
    const PitonProtoField *field = piton_proto_field_get(root, i);

    if (!is_named(field, "layer") && !is_named(field, "layers"))
      continue;
    graph->n_stored_nodes++;
    if (!is_for_training(field))
      read_layer(reader, field);
  }
  uses = piton_graph_count_uses(graph);
  for (int id = 0; id < (int)graph->values->len; id++)
    if (uses[id] == 0 && piton_graph_get_value(graph, id)->producer != PITON_NONE)
      g_array_append_val(graph->outputs, id);
}

gboolean piton_caffe_sniff(const char *text) {
  return g_regex_match_simple("^[^#\\r\\n]*\\blayers?\\s*:?\\s*\\{", text, G_REGEX_MULTILINE, 0);
}

/* The layers before a fault: each try drops the last one, and an eighth of the rest. */
static PitonProtoField *parse_start(const char *text) {
  g_autofree char *start = g_strdup(text);
  PitonProtoField *root = piton_prototxt_parse(start, NULL);
  gsize size = strlen(start);

  while (root == NULL) {
    char *end = g_strrstr_len(start, (gssize)size, "\n}");

    if (end == NULL)
      return NULL;
    end[2] = '\0';
    size = (end - start) - (end - start) / 8;
    root = piton_prototxt_parse(start, NULL);
  }
  return root;
}

void piton_caffe_read(PitonPbFile *file, const char *text, const char *weights, PitonGraph *graph) {
  g_autoptr(PitonProtoField) root =
      file->is_lenient ? parse_start(text) : piton_prototxt_parse(text, &file->error);
  g_autoptr(GHashTable) blobs = g_hash_table_new(piton_hash_text, g_str_equal);
  g_autoptr(GHashTable) layers = NULL;

  graph->format = "caffe";
  if (root != NULL && weights != NULL) {
    layers = piton_caffe_weights_read(weights, file->is_lenient ? NULL : &file->error);
    g_ptr_array_add(graph->files, g_strdup(weights));
  }
  if (root != NULL && file->error == NULL)
    read_network(&(Reader){file, graph, layers, blobs}, root);
}
