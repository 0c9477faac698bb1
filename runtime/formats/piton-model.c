/* Tells a model's format from its content, and calls that format's reader. */
#include "runtime/formats/piton-model.h"

#include "runtime/base/piton-file.h"
#include "runtime/base/piton-mapping.h"
#include "runtime/base/piton-text.h"
#include "runtime/formats/piton-caffe-weights.h"
#include "runtime/formats/piton-foreign.h"
#include "runtime/formats/piton-prototxt.h"

#define SNIFFED_SIZE 1024
#define MAX_TEXT_SIZE ((gsize)64 << 20)

static const struct {
  const char *magic;
  const char *what;
} other_files[] = {
    {"PK\x03\x04", N_("it is a zip archive, and none that PyTorch or Keras saves a model as. "
                      "Unpack it, or export the model to ONNX")},
    {"\x80\x02", N_("it is a pickle, and not one of PyTorch's. Export the model to ONNX")},
    {"PICO", N_("it is a HiSilicon PICO model, which is not an Ascend model")},
    {"\x93NUMPY", N_("it is a NumPy array, not a model")},
    {"\x89PNG", N_("it is a picture, not a model")},
    {"\xff\xd8\xff", N_("it is a picture, not a model")},
    {"\x1f\x8b", N_("it is a gzip archive. Unpack it first")},
    {"version https://git-lfs",
     N_("it is a Git LFS pointer (a text file), not the model itself. Run "
        "\"git lfs pull\"")},
};

static gboolean starts_with(GBytes *bytes, const char *magic) {
  gsize length = strlen(magic);

  return g_bytes_get_size(bytes) >= length &&
         memcmp(g_bytes_get_data(bytes, NULL), magic, length) == 0;
}

static gboolean is_text(const guint8 *data, gsize size) {
  if (size >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || memcmp(data, "\xfe\xff", 2) == 0))
    return TRUE;
  for (gsize i = 0; i < MIN(size, SNIFFED_SIZE); i++)
    if (data[i] < ' ' && !g_ascii_isspace(data[i]))
      return FALSE;
  return TRUE;
}

/* It begins with a node, whose name and operator come first. */
static gboolean is_tensorflow(const guint8 *data, gsize size) {
  gsize at = 1;

  while (at < MIN(size, 6) && data[at] >= 0x80)
    at++;
  return data[0] == 0x0a && at + 1 < size && data[at + 1] == 0x0a;
}

/* NULL for what may be an ONNX or TensorFlow model. */
static const char *describe_other(GBytes *bytes) {
  gsize size = 0;
  const guint8 *data = g_bytes_get_data(bytes, &size);
  const char *foreign = piton_foreign_describe(bytes);

  if (size == 0)
    return _("the file is empty");
  if (foreign != NULL)
    return foreign;
  for (guint i = 0; i < G_N_ELEMENTS(other_files); i++)
    if (starts_with(bytes, other_files[i].magic))
      return _(other_files[i].what);
  if (is_text(data, size) && size > MAX_TEXT_SIZE)
    return _("it is a text file over the limit of 64 MiB for a Caffe network");
  if (is_text(data, size))
    return _("it is a text file, and of those only Caffe networks are models");
  /* Writers put fields in order, so the first is the IR version, a producer, the graph or an opset.
   */
  if (data[0] == 0x08 || data[0] == 0x12 || data[0] == 0x3a || data[0] == 0x42 ||
      is_tensorflow(data, size))
    return NULL;
  if (piton_caffe_weights_sniff(bytes))
    return _("it holds a Caffe network's weights. Give the .prototxt as the model, and this file "
             "as --weight");
  return _("it is not an ONNX, TensorFlow, Keras, Caffe or .om model");
}

static char *find_beside(const char *path, const char *ending) {
  const char *dot = strrchr(path, '.');
  g_autofree char *stem = g_strndup(path, dot != NULL ? (gsize)(dot - path) : strlen(path));
  g_autofree char *beside = g_strconcat(stem, ending, NULL);

  if (g_file_test(beside, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&beside);
  for (char *at = beside + strlen(stem); *at != '\0'; at++)
    *at = g_ascii_toupper(*at);
  return g_file_test(beside, G_FILE_TEST_EXISTS) ? g_steal_pointer(&beside) : NULL;
}

/* FALSE if it is not a Caffe network. */
static gboolean read_caffe(PitonPbFile *file, const char *weights, PitonGraph *graph) {
  gsize size = 0;
  const guint8 *data = g_bytes_get_data(file->bytes, &size);
  g_autofree char *beside = NULL;
  g_autofree char *text = NULL;

  if (size > 0 && size <= MAX_TEXT_SIZE && is_text(data, size))
    text = piton_text_decode(file->bytes, NULL, NULL);
  if (text == NULL || !piton_caffe_sniff(text))
    return FALSE;
  beside = find_beside(graph->files->pdata[0], ".caffemodel");
  if (piton_prototxt_count_messages(text) > PITON_MAX_NODES)
    piton_read_refuse_nodes(file);
  else
    piton_caffe_read(file, text, weights != NULL ? weights : beside, graph);
  return TRUE;
}

static void read_any(PitonPbFile *file, const char *weights, PitonGraph *graph) {
  GBytes *bytes = file->bytes;
  const char *other;

  if (read_caffe(file, weights, graph))
    return;
  if (starts_with(bytes, "IMOD"))
    piton_om_read(file, graph);
  else if (starts_with(bytes, "\x89HDF"))
    piton_keras_read(file, graph);
  else if ((other = describe_other(bytes)) != NULL)
    piton_pb_fail(file, PITON_ERROR_UNSUPPORTED, "%s", other);
  else if (is_tensorflow(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)))
    piton_tensorflow_read(file, graph);
  else
    piton_onnx_read(file, graph);
  if (weights != NULL)
    piton_pb_fail(file, PITON_ERROR_INVALID,
                  _("it is not a Caffe network, so it takes no --weight"));
}

/* Drops the nodes that a damaged file has left without an operator. */
static gboolean tidy(PitonGraph *graph) {
  for (guint i = 0; i < graph->nodes->len; i++)
    if (piton_graph_get_node(graph, i)->op[0] == '\0')
      g_clear_pointer((PitonNode **)&graph->nodes->pdata[i], piton_node_free);
  piton_graph_relink(graph);
  return graph->nodes->len > 0 && piton_graph_sort(graph, NULL);
}

/* Takes the graph. */
static PitonGraph *finish(PitonGraph *graph, GError *read_fault, const char *path, GError **error) {
  g_autoptr(PitonGraph) owned = graph;
  g_autoptr(GError) fault = read_fault;

  if (fault == NULL && piton_graph_sort(graph, &fault))
    return g_steal_pointer(&owned);
  piton_error_set(error, fault->domain == PITON_ERROR ? fault->code : PITON_ERROR_INVALID,
                  _("Cannot read the model %s: %s"), path, fault->message);
  return NULL;
}

static PitonGraph *load(const char *path, const char *weights, gboolean is_lenient,
                        GError **error) {
  g_autofree char *saved_model = piton_foreign_find_saved_model(path);
  g_autoptr(GBytes) bytes = piton_mapping_new(saved_model != NULL ? saved_model : path, error);
  g_autoptr(PitonGraph) graph = piton_graph_new();
  PitonPbFile file = {.bytes = bytes, .is_lenient = is_lenient};

  if (bytes == NULL)
    return NULL;
  if (weights == NULL && piton_file_has_suffix(path, (const char *const[]){"caffemodel", NULL})) {
    g_autofree char *definition = find_beside(path, ".prototxt");

    if (definition != NULL)
      return load(definition, path, is_lenient, error);
  }
  g_ptr_array_add(graph->files, g_strdup(path));
  read_any(&file, weights, graph);

  if (!is_lenient)
    return finish(g_steal_pointer(&graph), file.error, path, error);
  g_clear_error(&file.error);
  return tidy(graph) ? g_steal_pointer(&graph) : NULL;
}

PitonGraph *piton_model_load_om(GBytes *bytes, const char *name, GError **error) {
  PitonGraph *graph = piton_graph_new();
  PitonPbFile file = {.bytes = bytes};

  g_ptr_array_add(graph->files, g_strdup(name));
  if (starts_with(bytes, "IMOD"))
    piton_om_read(&file, graph);
  else
    piton_pb_fail(&file, PITON_ERROR_UNSUPPORTED, _("it is not an .om model"));
  return finish(graph, file.error, name, error);
}

PitonGraph *piton_model_load(const char *path, GError **error) {
  return load(path, NULL, FALSE, error);
}

PitonGraph *piton_model_load_with_weights(const char *path, const char *weights, GError **error) {
  return load(path, weights, FALSE, error);
}

PitonGraph *piton_model_salvage(const char *path, const char *weights, const GError *fault) {
  if (!g_error_matches(fault, PITON_ERROR, PITON_ERROR_INVALID))
    return NULL;
  return load(path, weights, TRUE, NULL);
}
