#pragma once

#include <glib.h>

/* Hashes for tables whose keys come from files. GLib's own are easy to make collide, and a table of
 * colliding keys takes time by the square of their number. These differ from one process to the
 * next, so no result may depend on a table's order. */

guint piton_hash_text(gconstpointer text);
guint piton_hash_bytes(gconstpointer bytes);

/* For a hash of one's own: start from the seed, and mix in each word. */
guint64 piton_hash_get_seed(void) G_GNUC_CONST;

static inline guint64 piton_hash_mix(guint64 hash, guint64 word) {
  __uint128_t product = (__uint128_t)(hash ^ word) * G_GUINT64_CONSTANT(0x9E3779B97F4A7C15);

  return (guint64)product ^ (guint64)(product >> 64);
}

/* A set of texts that it owns. */
GHashTable *piton_texts_new(void);
/* The set's one copy of `text`. */
const char *piton_texts_keep(GHashTable *texts, const char *text);
