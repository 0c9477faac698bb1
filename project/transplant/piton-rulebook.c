#include "project/transplant/piton-rulebook.h"

#include <gio/gio.h>

#include "project/transplant/piton-direction.h"
#include "project/transplant/piton-transplant-rules.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"

#define RESOURCE_PATH "/io/github/piton/Piton/transplant/%s.ini"
#define MAX_FILE_SIZE ((gsize)1 << 20)

typedef struct {
  GHashTable *exact;
  GPtrArray *patterns; /* the later ones win */
} Table;

struct PitonRulebook {
  const char *direction;
  GHashTable *strings;
  GPtrArray *owned; /* rules and entries */
  GHashTable *shipped;
  GHashTable *tables;
};

typedef struct {
  PitonRulebook *book;
  GKeyFile *file;
  const char *id;
  gboolean ships;
} Group;

static const char *const plain_keys[] = {"Within",    "To",        "ImportTo", "Reason", "Message",
                                         "Advice",    "Severity",  "Together", "Source", "Checked",
                                         "Direction", "Arguments", NULL};
static const char *const sentence_keys[] = {"Reason", "Message", "Advice", NULL};
static const char *const common_tables[] = {"Names", "Imports", "Attributes", NULL};

static void free_table(gpointer data) {
  Table *table = data;

  g_hash_table_unref(table->exact);
  g_ptr_array_unref(table->patterns);
  g_free(table);
}

static const char *keep(PitonRulebook *self, const char *text) {
  return piton_texts_keep(self->strings, text);
}

/* People end a line with a comment, though the format has none, and paste no-break spaces. In a
 * list, a semicolon is no comment. */
static char *dup_without_comment(const Group *group, const char *key) {
  g_autofree char *value = g_key_file_get_value(group->file, group->id, key, NULL);
  GString *text;

  if (value == NULL || group->ships || g_strv_contains(sentence_keys, key))
    return g_steal_pointer(&value);
  text = g_string_new(value);
  g_string_replace(text, "\u00a0", " ", 0);
  g_string_truncate(text, strcspn(text->str, g_strv_contains(plain_keys, key) ? "#;" : "#"));
  return g_string_free(text, FALSE);
}

static const char *get_value(const Group *group, const char *key) {
  g_autofree char *value = dup_without_comment(group, key);
  char *closing;

  if (value == NULL || *g_strstrip(value) == '\0')
    return NULL;
  /* People quote a whole value, though the format has no need of it. */
  closing = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : NULL;
  if (closing == NULL || closing[1] != '\0')
    return keep(group->book, value);
  *closing = '\0';
  return keep(group->book, value + 1);
}

static const char *get_text(const Group *group, const char *key) {
  const char *text = get_value(group, key);

  return text != NULL && group->ships ? g_dgettext(GETTEXT_PACKAGE, text) : text;
}

/* A "*" in the new name stands for the name as it is listed. */
static const char *get_new_name(const Group *group, const char *key, const char *listed) {
  const char *pattern = get_value(group, key);
  g_autoptr(GString) name = g_string_new(pattern);

  g_string_replace(name, "*", listed, 0);
  return pattern != NULL ? keep(group->book, name->str) : NULL;
}

static void add_entry(const Group *group, Table *table, const PitonRule *rule, const char *listed) {
  const char *within = get_value(group, "Within");
  g_autofree char *name = within != NULL ? g_strjoin(".", within, listed, NULL) : g_strdup(listed);
  PitonRuleEntry *entry = g_new0(PitonRuleEntry, 1);

  entry->rule = rule;
  entry->name = keep(group->book, name);
  entry->to = get_new_name(group, "To", listed);
  entry->imported = get_new_name(group, "ImportTo", listed);
  if (entry->imported == NULL)
    entry->imported = entry->to;
  g_ptr_array_add(group->book->owned, entry);
  if (strchr(name, '*') != NULL)
    g_ptr_array_add(table->patterns, entry);
  else
    g_hash_table_insert(table->exact, (gpointer)entry->name, entry);
}

static gboolean add_table(const Group *group, const PitonRule *rule, const char *key,
                          GError **error) {
  Table *table = g_hash_table_lookup(group->book->tables, key);
  const char *value = get_value(group, key);
  g_auto(GStrv) names = g_strsplit_set(value != NULL ? value : "", " \t;,\"'", -1);

  if (table == NULL && !group->ships && !g_strv_contains(common_tables, key))
    return piton_fail(error, PITON_ERROR_INVALID, _("The rule \"%s\" has the unknown key \"%s\""),
                      group->id, key);
  if (table == NULL) {
    table = g_new(Table, 1);
    *table = (Table){g_hash_table_new(piton_hash_text, g_str_equal), g_ptr_array_new()};
    g_hash_table_insert(group->book->tables, (gpointer)keep(group->book, key), table);
  }
  for (guint i = 0; names[i] != NULL; i++) {
    if (strchr(names[i], '*') != NULL && get_value(group, "To") != NULL)
      return piton_fail(error, PITON_ERROR_INVALID,
                        _("The rule \"%s\" renames, so it cannot list the pattern \"%s\""),
                        group->id, names[i]);
    if (names[i][0] != '\0')
      add_entry(group, table, rule, names[i]);
  }
  return TRUE;
}

static gboolean is_direction(const char *name) {
  for (const PitonDirection *const *each = piton_directions_get_all(); *each != NULL; each++)
    if (g_str_equal((*each)->name, name))
      return TRUE;
  return FALSE;
}

static gboolean add_rule(const Group *group, GError **error) {
  g_auto(GStrv) keys = g_key_file_get_keys(group->file, group->id, NULL, NULL);
  const char *direction = get_value(group, "Direction");
  const char *severity = get_value(group, "Severity");
  PitonRule *rule;

  if (direction != NULL && !is_direction(direction))
    return piton_fail(error, PITON_ERROR_INVALID, _("Transplanting to %s is not supported"),
                      direction);
  if (direction != NULL && !g_str_equal(direction, group->book->direction))
    return TRUE;
  rule = g_new0(PitonRule, 1);
  g_ptr_array_add(group->book->owned, rule);
  rule->id = keep(group->book, group->id);
  rule->reason = get_text(group, "Reason");
  rule->message = get_text(group, "Message");
  rule->advice = get_text(group, "Advice");
  rule->arguments = get_value(group, "Arguments");
  rule->together = get_value(group, "Together");
  if (!piton_transplant_parse_severity(severity != NULL ? severity : "warning", &rule->severity))
    return piton_fail(error, PITON_ERROR_INVALID,
                      _("The rule \"%s\" has the severity \"%s\". Use error, warning or note"),
                      group->id, severity);
  if (get_value(group, "To") != NULL && rule->reason == NULL)
    return piton_fail(error, PITON_ERROR_INVALID,
                      _("The rule \"%s\" renames, so it needs a Reason"), group->id);
  if (!group->ships && rule->message == NULL && (severity != NULL || rule->advice != NULL))
    return piton_fail(error, PITON_ERROR_INVALID,
                      _("The rule \"%s\" has a Severity or Advice, so it needs a Message"),
                      group->id);
  if (group->ships)
    g_hash_table_insert(group->book->shipped, (gpointer)rule->id, rule);
  for (guint i = 0; keys[i] != NULL; i++)
    if (!g_strv_contains(plain_keys, keys[i]) && !add_table(group, rule, keys[i], error))
      return FALSE;
  return TRUE;
}

static gboolean add_rules(PitonRulebook *self, const char *text, gboolean ships, GError **error) {
  g_autoptr(GKeyFile) file = g_key_file_new();
  g_auto(GStrv) lines = piton_text_split_lines(text);
  g_autofree char *joined = g_strjoinv("\n", lines);
  g_auto(GStrv) groups = NULL;

  if (!g_key_file_load_from_data(file, joined, strlen(joined), G_KEY_FILE_NONE, error))
    return FALSE;
  groups = g_key_file_get_groups(file, NULL);
  for (guint i = 0; groups[i] != NULL; i++)
    if (!add_rule(&(Group){self, file, groups[i], ships}, error))
      return FALSE;
  return TRUE;
}

PitonRulebook *piton_rulebook_new(const char *direction) {
  PitonRulebook *self = g_new0(PitonRulebook, 1);
  g_autofree char *path = g_strdup_printf(RESOURCE_PATH, direction);
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) bytes =
      g_resource_lookup_data(piton_transplant_rules_get_resource(), path, 0, &error);

  self->strings = piton_texts_new();
  self->direction = keep(self, direction);
  self->owned = g_ptr_array_new_with_free_func(g_free);
  self->shipped = g_hash_table_new(piton_hash_text, g_str_equal);
  self->tables = g_hash_table_new_full(piton_hash_text, g_str_equal, NULL, free_table);
  if (bytes == NULL || !add_rules(self, g_bytes_get_data(bytes, NULL), TRUE, &error))
    g_error("%s: %s", path, error->message);
  return self;
}

gboolean piton_rulebook_add_file(PitonRulebook *self, const char *path, GError **error) {
  g_autofree char *text = piton_text_read(path, MAX_FILE_SIZE, error);

  if (text == NULL)
    return FALSE;
  if (add_rules(self, text, FALSE, error))
    return TRUE;
  g_prefix_error(error, _("Cannot read %s: "), path);
  return FALSE;
}

void piton_rulebook_free(PitonRulebook *self) {
  g_hash_table_unref(self->tables);
  g_hash_table_unref(self->shipped);
  g_ptr_array_unref(self->owned);
  g_hash_table_unref(self->strings);
  g_free(self);
}

const PitonRule *piton_rulebook_get(const PitonRulebook *self, const char *id) {
  const PitonRule *rule = g_hash_table_lookup(self->shipped, id);

  if (rule == NULL)
    g_error("The rules for %s have no [%s]", self->direction, id);
  return rule;
}

static const PitonRuleEntry *find_pattern(const Table *table, const char *name) {
  for (guint i = table->patterns->len; i-- > 0;) {
    const PitonRuleEntry *entry = table->patterns->pdata[i];

    if (entry->name[0] == '*' ? g_str_has_suffix(name, entry->name + 1)
                              : strncmp(name, entry->name, strcspn(entry->name, "*")) == 0)
      return entry;
  }
  return NULL;
}

const PitonRuleEntry *piton_rulebook_find(const PitonRulebook *self, const char *table,
                                          const char *name) {
  const Table *found = name != NULL ? g_hash_table_lookup(self->tables, table) : NULL;
  const PitonRuleEntry *entry = found != NULL ? g_hash_table_lookup(found->exact, name) : NULL;

  return entry != NULL || found == NULL ? entry : find_pattern(found, name);
}

const PitonRuleEntry *piton_rulebook_find_dotted(const PitonRulebook *self, const char *table,
                                                 const char *name) {
  const Table *found = name != NULL ? g_hash_table_lookup(self->tables, table) : NULL;
  char start[256];

  if (found == NULL)
    return NULL;
  g_strlcpy(start, name, sizeof start);
  while (TRUE) {
    const PitonRuleEntry *entry = g_hash_table_lookup(found->exact, start);
    char *dot = strrchr(start, '.');

    if (entry != NULL || dot == NULL)
      return entry != NULL ? entry : find_pattern(found, name);
    *dot = '\0';
  }
}
