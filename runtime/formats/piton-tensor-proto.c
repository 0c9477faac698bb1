#include "runtime/formats/piton-tensor-proto.h"

#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-mapping.h"
#include "runtime/formats/piton-onnx-tensor.h"

static PitonValue *parse(GBytes *bytes, const char *path, GError **error) {
  g_autoptr(GHashTable) mapped =
      g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
  PitonPbFile file = {.bytes = bytes};
  PitonPb root = piton_pb_root(&file, 0, g_bytes_get_size(bytes));
  g_autoptr(PitonValue) value = NULL;

  g_ptr_array_add(files, g_strdup(path));
  value = piton_onnx_read_tensor(&root, &(PitonOnnxStore){mapped, files});
  if (value->data == NULL)
    piton_pb_fail(&file, PITON_ERROR_INVALID, _("it holds no array of numbers"));
  if (file.error == NULL)
    return g_steal_pointer(&value);
  g_propagate_prefixed_error(error, file.error, _("Cannot read %s as an ONNX tensor: "), path);
  return NULL;
}

PitonTensor *piton_tensor_proto_read(const char *path, GError **error) {
  g_autoptr(GBytes) bytes = piton_mapping_new(path, error);
  g_autoptr(PitonValue) value = bytes != NULL ? parse(bytes, path, error) : NULL;
  g_autoptr(PitonTensor) tensor = NULL;
  PitonTensor view;

  if (value == NULL)
    return NULL;
  view = piton_value_view(value);
  tensor = piton_tensor_dup_as(&view, view.dtype, error);
  return tensor != NULL && piton_mapping_check_all(error) ? g_steal_pointer(&tensor) : NULL;
}
