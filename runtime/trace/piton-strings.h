#pragma once

#include "runtime/base/piton-hash.h"

/* Numbers distinct byte strings from 0. Unlike a GHashTable, it looks up a slice of a buffer with
 * no copy and no call, which a trace needs several times for each event. All zeros is empty. */
typedef struct {
  char *bytes; /* with a NUL after them */
  gsize length;
  guint64 head, tail; /* they alone tell strings of up to 16 bytes apart */
  guint32 hash;
} PitonString;

typedef struct {
  PitonString *strings;
  guint32 *slots; /* a number plus one, or 0 */
  guint32 count, mask;
} PitonStrings;

void piton_strings_clear(PitonStrings *self);
guint32 piton_strings_add(PitonStrings *self, const PitonString *absent);

/* Valid UTF-8 for bytes that may be GBK, or damaged. */
char *piton_strings_decode(const char *bytes, gsize length);

static inline guint64 piton_load_word(const char *at) {
  guint64 word;

  memcpy(&word, at, sizeof word);
  return GUINT64_FROM_LE(word);
}

static inline guint32 piton_load_half(const char *at) {
  guint32 half;

  memcpy(&half, at, sizeof half);
  return GUINT32_FROM_LE(half);
}

static inline guint32 piton_strings_intern(PitonStrings *self, const char *bytes, gsize length) {
  PitonString sought = {(char *)bytes, length, 0, 0, 0};
  guint64 hash = piton_hash_get_seed() + length;

  if (length >= 8) {
    sought.head = piton_load_word(bytes);
    sought.tail = piton_load_word(bytes + length - 8);
    for (gsize i = 8; i + 8 < length; i += 8)
      hash = piton_hash_mix(hash, piton_load_word(bytes + i));
  } else if (length >= 4) {
    sought.head = piton_load_half(bytes);
    sought.tail = piton_load_half(bytes + length - 4);
  } else if (length > 0) {
    sought.head =
        (guchar)bytes[0] << 16 | (guchar)bytes[length / 2] << 8 | (guchar)bytes[length - 1];
  }
  sought.hash = piton_hash_mix(piton_hash_mix(hash, sought.head), sought.tail);

  for (guint32 i = sought.hash; self->count > 0 && self->slots[i & self->mask] != 0; i++) {
    guint32 number = self->slots[i & self->mask] - 1;
    const PitonString *known = &self->strings[number];

    if (known->hash == sought.hash && known->head == sought.head && known->tail == sought.tail &&
        known->length == length && (length <= 16 || memcmp(known->bytes, bytes, length) == 0))
      return number;
  }
  return piton_strings_add(self, &sought);
}
