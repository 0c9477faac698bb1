#include "runtime/preflight/piton-parser-rules.h"

#include "piton-preflight-resources.h"
#include "runtime/base/piton-hash.h"

#define ONNX_GROUP "onnx "
#define MAX_OPSET 63

typedef struct {
  char *version;
  int oldest_opset;
  int newest_opset;
  GHashTable *tensorflow; /* a name to its verdict */
  GHashTable *onnx;       /* "domain::operator" to a guint64 with a bit for each opset */
} Rules;

static void read_tensorflow(Rules *self, GKeyFile *file, const char *group,
                            PitonParserVerdict verdict) {
  g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);

  for (guint i = 0; keys[i] != NULL; i++) {
    g_autofree char **names = g_key_file_get_string_list(file, group, keys[i], NULL, NULL);

    for (guint k = 0; names[k] != NULL; k++)
      g_hash_table_insert(self->tensorflow, names[k], GINT_TO_POINTER(verdict));
  }
}

static void read_onnx(Rules *self, GKeyFile *file, const char *group) {
  g_auto(GStrv) ops = g_key_file_get_keys(file, group, NULL, NULL);

  for (guint i = 0; ops[i] != NULL; i++) {
    g_auto(GStrv) runs = g_key_file_get_string_list(file, group, ops[i], NULL, NULL);
    guint64 *opsets = g_new0(guint64, 1);

    for (guint k = 0; runs[k] != NULL; k++) {
      char *end = NULL;
      guint64 first = g_ascii_strtoull(runs[k], &end, 10);
      guint64 last = *end == '-' ? g_ascii_strtoull(end + 1, NULL, 10) : first;

      for (; first <= MIN(last, MAX_OPSET); first++)
        *opsets |= (guint64)1 << first;
    }
    g_hash_table_insert(self->onnx, g_strconcat(group + strlen(ONNX_GROUP), "::", ops[i], NULL),
                        opsets);
  }
}

static gpointer load(gpointer unused) {
  g_autoptr(GBytes) bytes = g_resource_lookup_data(
      piton_preflight_get_resource(), "/io/github/piton/preflight/parsers.ini", 0, NULL);
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) groups = NULL;
  Rules *self = g_new(Rules, 1);

  if (!g_key_file_load_from_bytes(file, bytes, G_KEY_FILE_NONE, &error))
    g_error("parsers.ini: %s", error->message);
  *self = (Rules){g_key_file_get_string(file, "cann", "Version", NULL),
                  g_key_file_get_integer(file, "cann", "OldestOpset", NULL),
                  g_key_file_get_integer(file, "cann", "NewestOpset", NULL),
                  g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL),
                  g_hash_table_new(piton_hash_text, g_str_equal)};
  read_tensorflow(self, file, "tensorflow registered", PITON_PARSER_REGISTERED);
  read_tensorflow(self, file, "tensorflow declared", PITON_PARSER_REGISTERED);
  read_tensorflow(self, file, "tensorflow refused", PITON_PARSER_REFUSED);
  groups = g_key_file_get_groups(file, NULL);
  for (guint i = 0; groups[i] != NULL; i++)
    if (g_str_has_prefix(groups[i], ONNX_GROUP))
      read_onnx(self, file, groups[i]);
  return self;
}

static const Rules *get_rules(void) {
  static GOnce once = G_ONCE_INIT;

  return g_once(&once, load, NULL);
}

static PitonParserVerdict judge_onnx(const Rules *rules, const PitonNode *node) {
  g_autofree char *key =
      g_strconcat(node->domain != NULL ? node->domain : "ai.onnx", "::", node->op, NULL);
  const guint64 *opsets = g_hash_table_lookup(rules->onnx, key);

  /* The parser itself reads these, in any opset. */
  if (piton_node_is(node, "Constant"))
    return PITON_PARSER_REGISTERED;
  if (opsets == NULL)
    return PITON_PARSER_UNLISTED;
  return node->opset >= 0 && node->opset <= MAX_OPSET && (*opsets >> node->opset & 1) != 0
             ? PITON_PARSER_REGISTERED
             : PITON_PARSER_OTHER_OPSET;
}

PitonParserVerdict piton_parser_rules_judge(const PitonNode *node) {
  const Rules *rules = get_rules();
  gpointer verdict;

  if (g_strcmp0(node->domain, PITON_DOMAIN_TENSORFLOW) != 0)
    return judge_onnx(rules, node);
  return g_hash_table_lookup_extended(rules->tensorflow, node->op, NULL, &verdict)
             ? (PitonParserVerdict)GPOINTER_TO_INT(verdict)
             : PITON_PARSER_UNLISTED;
}

const char *piton_parser_rules_get_version(void) {
  return get_rules()->version;
}

int piton_parser_rules_get_oldest_opset(void) {
  return get_rules()->oldest_opset;
}

int piton_parser_rules_get_newest_opset(void) {
  return get_rules()->newest_opset;
}
