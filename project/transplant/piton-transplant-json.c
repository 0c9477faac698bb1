#include "project/transplant/piton-transplant.h"

#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"

#define MAX_JSON_SIZE ((gsize)G_MAXINT)

static const char *const severity_names[] = {
    [PITON_FINDING_ERROR] = "error",
    [PITON_FINDING_WARNING] = "warning",
    [PITON_FINDING_NOTE] = "note",
};

const char *piton_transplant_get_severity_name(PitonFindingSeverity severity) {
  return severity_names[severity];
}

const char *piton_transplant_get_severity_title(PitonFindingSeverity severity) {
  return severity == PITON_FINDING_ERROR     ? C_("finding", "error")
         : severity == PITON_FINDING_WARNING ? C_("finding", "warning")
                                             : C_("finding", "note");
}

gboolean piton_transplant_parse_severity(const char *name, PitonFindingSeverity *severity) {
  for (guint i = 0; i < G_N_ELEMENTS(severity_names); i++) {
    if (g_ascii_strcasecmp(name, severity_names[i]) == 0) {
      *severity = i;
      return TRUE;
    }
  }
  return FALSE;
}

static void write_file(const PitonTransplantFile *file, cJSON *object) {
  cJSON_AddStringToObject(object, "file", file->name);
  cJSON_AddStringToObject(object, "checksum", file->checksum);
  cJSON_AddStringToObject(object, "encoding", file->encoding.charset);
  cJSON_AddBoolToObject(object, "bom", file->encoding.has_bom);
  cJSON_AddNumberToObject(object, "edits", file->edits->len);
  cJSON_AddNumberToObject(object, "findings", file->findings->len);
}

static void write_edit(const PitonEdit *edit, cJSON *object) {
  cJSON *needs = cJSON_CreateArray();

  cJSON_AddNumberToObject(object, "id", edit->id);
  cJSON_AddStringToObject(object, "file", edit->file->name);
  cJSON_AddNumberToObject(object, "line", edit->line);
  cJSON_AddNumberToObject(object, "column", edit->column);
  cJSON_AddNumberToObject(object, "start", edit->start);
  cJSON_AddStringToObject(object, "before", edit->before);
  cJSON_AddStringToObject(object, "after", edit->after);
  cJSON_AddStringToObject(object, "rule", edit->rule);
  cJSON_AddStringToObject(object, "reason", edit->reason);
  cJSON_AddNumberToObject(object, "group", edit->group->id);
  for (const GSList *link = edit->needs; link != NULL; link = link->next)
    cJSON_AddItemToArray(needs, cJSON_CreateNumber(((const PitonEdit *)link->data)->id));
  cJSON_AddItemToObject(object, "needs", needs);
  cJSON_AddBoolToObject(object, "accepted", edit->accepted);
}

static void write_finding(const PitonTransplantFinding *finding, cJSON *object) {
  cJSON_AddStringToObject(object, "file", finding->file->name);
  cJSON_AddNumberToObject(object, "line", finding->line);
  cJSON_AddNumberToObject(object, "column", finding->column);
  cJSON_AddStringToObject(object, "severity", severity_names[finding->severity]);
  cJSON_AddStringToObject(object, "rule", finding->rule);
  cJSON_AddStringToObject(object, "message", finding->message);
  cJSON_AddStringToObject(object, "advice", finding->advice);
}

void piton_transplant_to_json(const PitonTransplant *self, cJSON *object) {
  cJSON *array;

  cJSON_AddNumberToObject(object, "format", PITON_TRANSPLANT_FORMAT);
  cJSON_AddStringToObject(object, "root", self->root);
  if (self->only != NULL)
    cJSON_AddStringToObject(object, "only", self->only);
  cJSON_AddStringToObject(object, "to", self->direction);
  cJSON_AddNumberToObject(object, "files_read", self->files_read);
  array = cJSON_AddArrayToObject(object, "files");
  for (guint i = 0; i < self->files->len; i++)
    write_file(self->files->pdata[i], piton_json_append_object(array));
  array = cJSON_AddArrayToObject(object, "edits");
  for (guint i = 0; i < self->edits->len; i++)
    write_edit(self->edits->pdata[i], piton_json_append_object(array));
  array = cJSON_AddArrayToObject(object, "findings");
  for (guint i = 0; i < self->findings->len; i++)
    write_finding(self->findings->pdata[i], piton_json_append_object(array));
  array = cJSON_AddArrayToObject(object, "skipped");
  for (guint i = 0; i < self->skipped->len; i++) {
    const PitonTransplantSkip *skip = self->skipped->pdata[i];
    cJSON *item = piton_json_append_object(array);

    cJSON_AddStringToObject(item, "file", skip->name);
    cJSON_AddStringToObject(item, "reason", skip->reason);
  }
}

typedef struct {
  PitonTransplant *plan;
  GHashTable *files; /* by name */
  gboolean damaged;
} Reader;

static const char *read_text(Reader *self, const cJSON *object, const char *key) {
  const char *text = piton_json_get_string(object, key, NULL);

  self->damaged |= text == NULL;
  return piton_transplant_keep(self->plan, text);
}

static int read_count(Reader *self, const cJSON *number, guint most) {
  if (cJSON_IsNumber(number) && number->valuedouble >= 0 && number->valuedouble <= most)
    return number->valueint;
  self->damaged = TRUE;
  return 0;
}

static int read_member(Reader *self, const cJSON *object, const char *key) {
  return read_count(self, piton_json_get(object, key), G_MAXINT);
}

static const cJSON *read_first(Reader *self, const cJSON *object, const char *key) {
  const cJSON *array = piton_json_get(object, key);

  self->damaged |= !cJSON_IsArray(array);
  return self->damaged ? NULL : array->child;
}

static PitonTransplantFile *find_file(Reader *self, const cJSON *item) {
  PitonTransplantFile *file = g_hash_table_lookup(self->files, read_text(self, item, "file"));

  self->damaged |= file == NULL;
  return file;
}

static PitonEdit *find_edit(Reader *self, const cJSON *id) {
  int number = read_count(self, id, self->plan->edits->len);

  self->damaged |= number == 0;
  return number > 0 ? self->plan->edits->pdata[number - 1] : NULL;
}

static void read_file(Reader *self, const cJSON *item) {
  PitonTransplantFile *file = piton_transplant_add_file(self->plan, read_text(self, item, "file"));

  file->checksum = read_text(self, item, "checksum");
  file->encoding.charset = read_text(self, item, "encoding");
  file->encoding.has_bom = piton_json_get_boolean(item, "bom", FALSE);
  self->damaged |= !g_hash_table_insert(self->files, (gpointer)file->name, file);
}

static void read_edit(Reader *self, const cJSON *item) {
  PitonTransplantFile *file = find_file(self, item);
  PitonEdit *edit;

  if (file == NULL)
    return;
  edit = piton_transplant_add_edit(self->plan, file);
  self->damaged |= read_member(self, item, "id") != (int)edit->id;
  edit->line = read_member(self, item, "line");
  edit->column = read_member(self, item, "column");
  edit->before = read_text(self, item, "before");
  edit->after = read_text(self, item, "after");
  edit->start = read_member(self, item, "start");
  edit->end = edit->start + strlen(edit->before);
  edit->rule = read_text(self, item, "rule");
  edit->reason = read_text(self, item, "reason");
  piton_edit_tie(find_edit(self, piton_json_get(item, "group")), edit);
}

static void read_choices(Reader *self, const cJSON *object) {
  g_autoptr(GPtrArray) rejected = g_ptr_array_new();

  for (const cJSON *item = read_first(self, object, "edits"); item != NULL; item = item->next) {
    PitonEdit *edit = find_edit(self, piton_json_get(item, "id"));

    for (const cJSON *id = read_first(self, item, "needs"); id != NULL; id = id->next)
      piton_edit_need(edit, find_edit(self, id));
    if (!piton_json_get_boolean(item, "accepted", TRUE))
      g_ptr_array_add(rejected, edit);
  }
  if (!self->damaged)
    piton_transplant_choose(self->plan, (PitonEdit **)rejected->pdata, rejected->len, FALSE);
}

static void read_finding(Reader *self, const cJSON *item) {
  PitonTransplantFile *file = find_file(self, item);
  PitonTransplantFinding *finding;

  if (file == NULL)
    return;
  finding = piton_transplant_add_finding(self->plan, file);
  finding->line = read_member(self, item, "line");
  finding->column = read_member(self, item, "column");
  self->damaged |=
      !piton_transplant_parse_severity(read_text(self, item, "severity"), &finding->severity);
  finding->rule = read_text(self, item, "rule");
  finding->message = read_text(self, item, "message");
  finding->advice = read_text(self, item, "advice");
}

PitonTransplant *piton_transplant_from_json(const cJSON *object, GError **error) {
  double format = piton_json_get_number(object, "format", 0);
  g_autoptr(GHashTable) files = g_hash_table_new(piton_hash_text, g_str_equal);
  g_autoptr(PitonTransplant) plan = piton_transplant_new(
      piton_json_get_string(object, "root", ""), piton_json_get_string(object, "only", NULL),
      piton_json_get_string(object, "to", ""));
  Reader reader = {plan, files, format != PITON_TRANSPLANT_FORMAT || plan->root[0] != '/'};

  if (format > PITON_TRANSPLANT_FORMAT) {
    piton_error_set(error, PITON_ERROR_UNSUPPORTED,
                    _("This plan has format %g, which needs a newer Piton"), format);
    return NULL;
  }
  plan->files_read = read_member(&reader, object, "files_read");
  for (const cJSON *item = read_first(&reader, object, "files"); item != NULL; item = item->next)
    read_file(&reader, item);
  for (const cJSON *item = read_first(&reader, object, "edits"); item != NULL; item = item->next)
    read_edit(&reader, item);
  read_choices(&reader, object);
  for (const cJSON *item = read_first(&reader, object, "findings"); item != NULL; item = item->next)
    read_finding(&reader, item);
  for (const cJSON *item = read_first(&reader, object, "skipped"); item != NULL; item = item->next)
    piton_transplant_add_skip(plan, read_text(&reader, item, "file"),
                              read_text(&reader, item, "reason"));
  if (!reader.damaged)
    return g_steal_pointer(&plan);
  piton_error_set(error, PITON_ERROR_INVALID,
                  _("This is not a plan as \"piton transplant --json\" prints it"));
  return NULL;
}

cJSON *piton_transplant_read_json(const char *path, GError **error) {
  g_autofree char *text = piton_text_read(path, MAX_JSON_SIZE, error);
  cJSON *json = text != NULL ? piton_json_parse(text, NULL, error) : NULL;

  if (text != NULL && json == NULL)
    g_prefix_error(error, "%s, ", path);
  return json;
}
