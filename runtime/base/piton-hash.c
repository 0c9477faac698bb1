#include "runtime/base/piton-hash.h"

/* The loader puts the program at a random address, which needs no call and no lock. */
guint64 piton_hash_get_seed(void) {
  static const char anchor = 0;

  return piton_hash_mix(0, (guintptr)&anchor);
}

static guint hash_data(const void *data, gsize size) {
  const guchar *bytes = data;
  guint64 hash = piton_hash_mix(piton_hash_get_seed(), size);
  guint64 word;

  for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
    memcpy(&word, bytes, sizeof word);
    hash = piton_hash_mix(hash, word);
  }
  for (word = 0; size > 0; size--)
    word = word << 8 | bytes[size - 1];
  return piton_hash_mix(hash, word);
}

guint piton_hash_text(gconstpointer text) {
  return hash_data(text, strlen(text));
}

guint piton_hash_bytes(gconstpointer bytes) {
  gsize size;
  const void *data = g_bytes_get_data((GBytes *)bytes, &size);

  return hash_data(data, size);
}

GHashTable *piton_texts_new(void) {
  return g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL);
}

const char *piton_texts_keep(GHashTable *texts, const char *text) {
  char *kept = g_hash_table_lookup(texts, text);

  if (kept == NULL) {
    kept = g_strdup(text);
    g_hash_table_add(texts, kept);
  }
  return kept;
}
