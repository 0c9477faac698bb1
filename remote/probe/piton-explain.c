#include "remote/probe/piton-explain.h"

#include "remote/probe/piton-probe-rules.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "runtime/base/piton-text.h"

#define MAX_QUOTE 400
/* Bytes are matched as they are: checking a large log's UTF-8 anew for each match is quadratic. */
#define REGEX_FLAGS (G_REGEX_RAW | G_REGEX_OPTIMIZE)

/* Each alternative has one group, for the code. A bare number is a code only after a word that says
 * so, or every pid would be one. */
#define CODE_IN_TEXT                                                                               \
  "(?|\\b([EW][0-9A-Z]\\d{4}|ERR\\d{5}|(?:ACL_ERROR|HCCL_E)_[A-Z0-9_]{2,60})\\b"                   \
  "|\\bret is (-8\\d{3})\\b"                                                                       \
  "|(?:(?i:code|errno|errorno|\\bret|result|\\berror|\\berr|status|failed)|错误码)"             \
  "(?: is|[ =:\\[(]|：){1,6}([1235]\\d{5}|0x[0-9a-fA-F]{5})(?![\\w-]|\\.\\d))"
#define CODE_ALONE                                                                                 \
  "^(?:[EW][0-9A-Z]\\d{4}|ERR\\d{5}|(?:ACL_ERROR|HCCL_E)_\\w+|-?\\d{3,10}|0X[0-9A-F]{1,8})$"

typedef struct {
  GKeyFile *file;
  GStrv groups;
  GHashTable *by_code;  /* to the group */
  GHashTable *patterns; /* from the group to its GRegex */
  GRegex *code_in_text;
} Rules;

typedef struct {
  char *code;
  const char *group; /* NULL if it is unknown */
  gboolean is_generic;
  gsize offset;
  guint count;
} Finding;

static void add_rule(Rules *self, char *group) {
  g_auto(GStrv) codes = g_key_file_get_string_list(self->file, group, "Codes", NULL, NULL);
  g_autofree char *pattern = g_key_file_get_value(self->file, group, "Pattern", NULL);

  for (char **code = codes; code != NULL && *code != NULL; code++)
    g_hash_table_insert(self->by_code, g_strdup(*code), group);
  if (pattern != NULL)
    g_hash_table_insert(self->patterns, group, g_regex_new(pattern, REGEX_FLAGS, 0, NULL));
}

static const Rules *get_rules(void) {
  static Rules rules;
  static gsize ready;

  if (g_once_init_enter(&ready)) {
    rules.file = piton_probe_rules_load("errors.ini");
    rules.groups = g_key_file_get_groups(rules.file, NULL);
    rules.by_code = g_hash_table_new(piton_hash_text, g_str_equal);
    rules.patterns = g_hash_table_new(piton_hash_text, g_str_equal);
    rules.code_in_text = g_regex_new(CODE_IN_TEXT, REGEX_FLAGS, 0, NULL);
    for (char **group = rules.groups; *group != NULL; group++)
      add_rule(&rules, *group);
    g_once_init_leave(&ready, 1);
  }
  return &rules;
}

static char *normalize(const char *typed) {
  g_autofree char *code = g_strstrip(g_ascii_strup(typed, -1));

  if (g_str_has_suffix(code, ":"))
    code[strlen(code) - 1] = '\0';
  if (g_regex_match_simple("^0X[0-9A-F]{1,8}$", code, G_REGEX_RAW, 0))
    return g_strdup_printf("%" G_GUINT64_FORMAT, g_ascii_strtoull(code, NULL, 16));
  return g_steal_pointer(&code);
}

static const char *find_group(const char *code) {
  const char *group = g_hash_table_lookup(get_rules()->by_code, code);
  char any_module[] = "ERR00nnn";

  /* Of torch_npu's five digits, the first two only say which of its five modules failed. */
  if (group != NULL || !g_str_has_prefix(code, "ERR0") || strlen(code) != 8 || code[4] > '4')
    return group;
  g_strlcpy(any_module + 5, code + 5, 4);
  return g_hash_table_lookup(get_rules()->by_code, any_module);
}

static void add_member(cJSON *object, const char *name, const char *group, const char *key,
                       gboolean translate) {
  g_autofree char *value = g_key_file_get_string(get_rules()->file, group, key, NULL);

  cJSON_AddStringToObject(object, name, translate ? _(value) : value);
}

static cJSON *describe(const char *code, const char *group) {
  cJSON *object = cJSON_CreateObject();

  cJSON_AddStringToObject(object, "code", code);
  cJSON_AddBoolToObject(object, "known", group != NULL);
  if (group == NULL) {
    cJSON_AddStringToObject(object, "title", _("Unknown code"));
    cJSON_AddStringToObject(object, "cause", _("This code is unknown to Piton."));
    cJSON_AddStringToObject(object, "fix",
                            _("Read the message beside it and the first error of the log, and "
                              "look it up in the error code reference of your CANN release."));
    return object;
  }
  add_member(object, "title", group, "Title", TRUE);
  add_member(object, "cause", group, "Cause", TRUE);
  add_member(object, "fix", group, "Fix", TRUE);
  add_member(object, "source", group, "Source", FALSE);
  add_member(object, "checked", group, "Checked", FALSE);
  return object;
}

gboolean piton_explain_is_code(const char *word) {
  g_autofree char *code = strnlen(word, 100) < 100 ? normalize(word) : NULL;

  return code != NULL && g_regex_match_simple(CODE_ALONE, code, G_REGEX_RAW, 0);
}

cJSON *piton_explain_code(const char *code) {
  g_autofree char *normal = normalize(code);

  return describe(normal, find_group(normal));
}

static void finding_clear(gpointer data) {
  g_free(((Finding *)data)->code);
}

static void note_finding(GArray *findings, const char *code, const char *group, gsize offset) {
  Finding finding = {NULL, group, FALSE, offset, 1};

  for (guint i = 0; i < findings->len; i++)
    if (g_str_equal(g_array_index(findings, Finding, i).code, code)) {
      g_array_index(findings, Finding, i).count++;
      return;
    }
  /* The known ones are only so many, and a flood of others must not hide them. */
  if (group == NULL && findings->len >= PITON_EXPLAIN_LIMIT)
    return;
  finding.code = g_strdup(code);
  finding.is_generic =
      group != NULL && g_key_file_get_boolean(get_rules()->file, group, "Generic", NULL);
  g_array_append_val(findings, finding);
}

/* Looks back only so far, which bounds the work on a text with no line ends. */
static const char *find_line_start(const char *text, gsize offset) {
  const char *start = text + offset;

  while (start > text && text + offset - start < MAX_QUOTE - 100 && !strchr("\r\n", start[-1]))
    start--;
  return start;
}

static gboolean is_chatter(const char *text, gsize offset) {
  const char *line = find_line_start(text, offset);

  return g_str_has_prefix(line, "[INFO] ") || g_str_has_prefix(line, "[DEBUG] ");
}

/* A part number or a hash can look like a code. An unknown one must be written as CANN does. */
static gboolean is_surely_code(const char *word, char next) {
  if (g_str_has_prefix(word, "0x") || g_str_equal(word, "ACL_ERROR_NONE"))
    return FALSE;
  return strlen(word) != 6 || g_ascii_isdigit(*word) || next == ':' || next == '[' || next == ')';
}

static void find_codes(const char *text, GArray *findings) {
  g_autoptr(GMatchInfo) match = NULL;

  for (g_regex_match(get_rules()->code_in_text, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *word = g_match_info_fetch(match, 1);
    g_autofree char *code = g_str_has_prefix(word, "0x") ? normalize(word) : g_strdup(word);
    const char *group = find_group(code);
    int start, end;

    g_match_info_fetch_pos(match, 1, &start, &end);
    if ((group != NULL || is_surely_code(word, text[end])) && !is_chatter(text, (gsize)start))
      note_finding(findings, code, group, (gsize)start);
  }
}

static gboolean has_group(GArray *findings, const char *group) {
  for (guint i = 0; i < findings->len; i++)
    if (g_array_index(findings, Finding, i).group == group)
      return TRUE;
  return FALSE;
}

static void find_pattern(const char *text, const char *group, GArray *findings) {
  GRegex *regex = g_hash_table_lookup(get_rules()->patterns, group);
  g_autoptr(GMatchInfo) match = NULL;

  if (regex == NULL || has_group(findings, group))
    return;
  for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    int start;

    g_match_info_fetch_pos(match, 0, &start, NULL);
    note_finding(findings, group, group, (gsize)start);
  }
}

static int compare_findings(gconstpointer a, gconstpointer b) {
  const Finding *first = a;
  const Finding *second = b;

  if (first->is_generic != second->is_generic)
    return first->is_generic - second->is_generic;
  return (first->offset > second->offset) - (first->offset < second->offset);
}

static guint count_lines(const char *text, gsize offset) {
  guint line = 1;

  for (gsize i = 0; i < offset; i++)
    line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
  return line;
}

static cJSON *describe_finding(const Finding *self, const char *text) {
  cJSON *object = describe(self->code, self->group);
  const char *start = find_line_start(text, self->offset);
  g_autofree char *quote = g_utf8_make_valid(start, (gssize)MIN(strcspn(start, "\r\n"), MAX_QUOTE));

  cJSON_AddNumberToObject(object, "line", count_lines(text, self->offset));
  cJSON_AddStringToObject(object, "text", g_strstrip(quote));
  cJSON_AddNumberToObject(object, "count", self->count);
  return object;
}

cJSON *piton_explain_text(const char *pasted) {
  g_autofree char *text = piton_text_make_plain(g_strdup(pasted));
  g_autoptr(GArray) findings = g_array_new(FALSE, FALSE, sizeof(Finding));
  cJSON *errors = cJSON_CreateArray();

  if (piton_explain_is_code(text)) {
    cJSON_AddItemToArray(errors, piton_explain_code(text));
    return errors;
  }
  g_array_set_clear_func(findings, finding_clear);
  find_codes(text, findings);
  for (char **group = get_rules()->groups; *group != NULL; group++)
    find_pattern(text, *group, findings);
  g_array_sort(findings, compare_findings);
  for (guint i = 0; i < findings->len; i++)
    cJSON_AddItemToArray(errors, describe_finding(&g_array_index(findings, Finding, i), text));
  return errors;
}

char *piton_explain_dup_advice(const char *text) {
  g_autoptr(cJSON) errors = piton_explain_text(text);

  for (const cJSON *item = errors->child; item != NULL; item = item->next)
    if (piton_json_get_boolean(item, "known", FALSE))
      return g_strdup_printf("%s: %s %s", piton_json_get_string(item, "code", ""),
                             piton_json_get_string(item, "cause", ""),
                             piton_json_get_string(item, "fix", ""));
  return NULL;
}

void piton_explain_print(const cJSON *errors, GString *out) {
  for (const cJSON *item = errors->child; item != NULL; item = item->next) {
    int line = (int)piton_json_get_number(item, "line", 0);

    g_string_append_printf(out, "%s%s: %s\n  ", item != errors->child ? "\n" : "",
                           piton_json_get_string(item, "code", ""),
                           piton_json_get_string(item, "title", ""));
    if (line > 0) {
      g_string_append_printf(out, _("Line %d: %s"), line, piton_json_get_string(item, "text", ""));
      g_string_append(out, "\n  ");
    }
    g_string_append_printf(out, _("Cause: %s"), piton_json_get_string(item, "cause", ""));
    g_string_append(out, "\n  ");
    g_string_append_printf(out, _("Fix: %s"), piton_json_get_string(item, "fix", ""));
    g_string_append_c(out, '\n');
  }
}
