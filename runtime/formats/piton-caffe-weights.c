/* The field numbers are those of caffe.proto. The old "layers" have other ones than "layer". */
#include "runtime/formats/piton-caffe-weights.h"

#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-mapping.h"

enum {
  NET_OLD_LAYER = 2,
  NET_LAYER = 100
};
enum {
  LAYER_NAME = 1,
  LAYER_BLOB = 7,
  OLD_LAYER_NAME = 4,
  OLD_LAYER_BLOB = 6
};
enum {
  BLOB_WIDTH = 4, /* the last of four old fields for the shape */
  BLOB_DATA = 5,
  BLOB_SHAPE = 7
};

static PitonValue *read_blob(const PitonPb *message, const char *layer, guint index) {
  g_autoptr(GArray) dims = g_array_new(FALSE, FALSE, sizeof(gint64));
  g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(float));
  g_autofree char *name = g_strdup_printf("%s/weight_%u", layer, index);
  PitonPb shape = piton_pb_find(message, BLOB_SHAPE);
  PitonPb packed = piton_pb_find(message, BLOB_DATA);
  PitonValue *value = piton_value_new(name);

  for (PitonPb field = piton_pb_enter(&shape); piton_pb_next(&field);)
    piton_pb_append_ints(&field, dims);
  for (guint32 i = 1; shape.number == 0 && i <= BLOB_WIDTH; i++)
    g_array_append_vals(dims, &(gint64){(gint64)piton_pb_find(message, i).value}, 1);
  value->dtype = PITON_DTYPE_F32;
  piton_read_shape(message->file, value, dims);
  if (packed.size == piton_shape_count(&value->shape) * sizeof(float)) {
    value->data = piton_pb_dup_bytes(&packed);
    return value;
  }
  for (PitonPb field = piton_pb_enter(message); piton_pb_next(&field);)
    if (field.number == BLOB_DATA)
      piton_pb_append_fixed(&field, numbers);
  value->data = g_bytes_new(numbers->data, numbers->len * sizeof(float));
  piton_read_check_data(message->file, value);
  return value;
}

static void read_layer(const PitonPb *message, GHashTable *layers) {
  gboolean is_old = message->number == NET_OLD_LAYER;
  char *name = piton_pb_dup_member(message, is_old ? OLD_LAYER_NAME : LAYER_NAME);
  GPtrArray *blobs = g_ptr_array_new_with_free_func((GDestroyNotify)piton_value_free);

  for (PitonPb field = piton_pb_enter(message); piton_pb_next(&field);)
    if (field.number == (is_old ? OLD_LAYER_BLOB : LAYER_BLOB))
      g_ptr_array_add(blobs, read_blob(&field, name, blobs->len));
  g_hash_table_insert(layers, name, blobs);
}

GHashTable *piton_caffe_weights_read(const char *path, GError **error) {
  g_autoptr(GHashTable) layers = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free,
                                                       (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GBytes) bytes = piton_mapping_new(path, error);
  PitonPbFile file = {bytes};
  PitonPb root;

  if (bytes == NULL)
    return NULL;
  root = piton_pb_root(&file, 0, g_bytes_get_size(bytes));
  for (PitonPb field = piton_pb_enter(&root); piton_pb_next(&field);)
    if (field.number == NET_LAYER || field.number == NET_OLD_LAYER)
      read_layer(&field, layers);
  if (g_hash_table_size(layers) == 0)
    piton_pb_fail(&file, PITON_ERROR_INVALID, _("it holds no Caffe layer"));
  if (file.error == NULL)
    return g_steal_pointer(&layers);
  g_propagate_prefixed_error(error, file.error, _("its weights %s cannot be read: "), path);
  return NULL;
}

gboolean piton_caffe_weights_sniff(GBytes *bytes) {
  PitonPbFile file = {bytes};
  PitonPb root = piton_pb_root(&file, 0, g_bytes_get_size(bytes));
  PitonPb field = piton_pb_enter(&root);
  gboolean found = FALSE;

  /* Only a name and the inputs come before the layers. */
  for (int i = 0; i < 16 && !found && piton_pb_next(&field); i++)
    found = field.number == NET_LAYER || (field.number == NET_OLD_LAYER && i == 1);
  g_clear_error(&file.error);
  return found;
}
