#include "runtime/formats/piton-names.h"

#include "runtime/base/piton-hash.h"

/* Each name leads to the last number that was tried after it. */
GHashTable *piton_names_new(void) {
  return g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL);
}

const char *piton_names_claim(GHashTable *names, const char *wanted) {
  guint suffix = GPOINTER_TO_UINT(g_hash_table_lookup(names, wanted));
  char *name = g_strdup(wanted);

  while (name[0] == '\0' || g_hash_table_contains(names, name)) {
    g_free(name);
    name = g_strdup_printf("%s_%u", wanted, ++suffix);
  }
  /* Inserting keeps the first key, which an earlier caller holds. */
  if (suffix > 0)
    g_hash_table_insert(names, g_strdup(wanted), GUINT_TO_POINTER(suffix));
  g_hash_table_insert(names, name, NULL);
  return name;
}
