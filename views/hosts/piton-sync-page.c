#include "views/hosts/piton-sync-page.h"

#include "runtime/base/piton-error.h"
#include "views/hosts/piton-file-list.h"
#include "views/hosts/piton-work-strip.h"
#include "views/model/piton-facts.h"

#define MOST_NAMED 5

struct _PitonSyncPage {
  PitonPage parent_instance;

  GtkLabel *heading;
  GtkLabel *summary;
  GtkWidget *overwrite_button;
  GtkBox *warnings;
  PitonWorkStrip *work;
  PitonFileList *list;

  char *host, *project;
  cJSON *plan; /* the latest result */
};

G_DEFINE_FINAL_TYPE(PitonSyncPage, piton_sync_page, PITON_TYPE_PAGE)

static void start(PitonSyncPage *self, const char *flag);

static int count(PitonSyncPage *self, const char *action) {
  return (int)piton_json_get_number(piton_json_get(self->plan, "counts"), action, 0);
}

static const cJSON *get_first(PitonSyncPage *self, const char *key) {
  return cJSON_GetArrayItem(piton_json_get(self->plan, key), 0);
}

static char *dup_size(const cJSON *object, const char *key) {
  return g_format_size((guint64)piton_json_get_number(object, key, 0));
}

static void show_changes(PitonSyncPage *self, gboolean is_done) {
  static const struct {
    const char *action, *icon_name, *style, *planned, *done;
  } looks[] = {
      {"add", "list-add-symbolic", "success", N_("New"), N_("Added")},
      {"update", "go-up-symbolic", "accent", N_("Changed here"), N_("Updated")},
      {"remove", "list-remove-symbolic", "dim-label", N_("Gone from here"), N_("Removed")},
      {"conflict", "dialog-warning-symbolic", "error", N_("Differs on both sides")},
      {"kept", "changes-prevent-symbolic", "warning", N_("The host’s version is kept")},
  };

  for (const cJSON *change = get_first(self, "changes"); change != NULL; change = change->next)
    for (guint i = 0; i < G_N_ELEMENTS(looks); i++)
      if (g_str_equal(piton_json_get_string(change, "action", ""), looks[i].action))
        piton_file_list_add(
            self->list, &(PitonListedFile){
                            piton_json_get_string(change, "path", ""), looks[i].icon_name,
                            _(is_done && looks[i].done != NULL ? looks[i].done : looks[i].planned),
                            looks[i].style,
                            g_str_equal(looks[i].action, "remove")
                                ? -1
                                : piton_json_get_number(change, "size", -1)});
}

static char *dup_large_warning(PitonSyncPage *self) {
  g_autofree char *total = dup_size(self->plan, "bytes");
  GString *text = g_string_new(NULL);

  g_string_printf(
      text, _("This is a large upload: %s. What .gitignore names stays here. The largest files:"),
      total);
  for (const cJSON *file = get_first(self, "largest"); file != NULL; file = file->next) {
    g_autofree char *size = dup_size(file, "size");

    g_string_append_printf(text, "\n%s (%s)", piton_json_get_string(file, "path", ""), size);
  }
  return g_string_free(text, FALSE);
}

static void show_warnings(PitonSyncPage *self) {
  int n_conflicts = count(self, "conflict");

  if (n_conflicts > 0)
    piton_facts_add_printf(
        self->warnings, "run-alarm",
        g_dngettext(
            GETTEXT_PACKAGE, "%d file was also made or edited on the host. Sync asks what to do.",
            "%d files were also made or edited on the host. Sync asks what to do.", n_conflicts),
        n_conflicts);
  for (const cJSON *note = get_first(self, "notes"); note != NULL; note = note->next)
    piton_facts_add_text(self->warnings, cJSON_GetStringValue(note), "run-alarm");
}

static char *dup_size_with_conflicts(PitonSyncPage *self) {
  double size = piton_json_get_number(self->plan, "bytes", 0);

  for (const cJSON *change = get_first(self, "changes"); change != NULL; change = change->next)
    if (g_str_equal(piton_json_get_string(change, "action", ""), "conflict"))
      size += piton_json_get_number(change, "size", 0);
  return g_format_size((guint64)size);
}

static void show_summary(PitonSyncPage *self, gboolean is_done) {
  int n_files = count(self, "add") + count(self, "update") + count(self, "conflict");
  g_autofree char *size = dup_size_with_conflicts(self);
  g_autoptr(GString) text = g_string_new(NULL);

  if (n_files + count(self, "remove") == 0)
    g_string_append(text, _("Nothing to send"));
  else if (is_done)
    g_string_printf(text,
                    g_dngettext(GETTEXT_PACKAGE, "Sent %d file, %s", "Sent %d files, %s", n_files),
                    n_files, size);
  else
    g_string_printf(
        text, g_dngettext(GETTEXT_PACKAGE, "%d file to send, %s", "%d files to send, %s", n_files),
        n_files, size);
  g_string_append_printf(text, " · %s", piton_json_get_string(self->plan, "folder", ""));
  gtk_label_set_text(self->summary, text->str);
}

static void set_busy(PitonSyncPage *self, gboolean is_busy) {
  piton_page_set_busy(PITON_PAGE(self), is_busy);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "sync.preview", !is_busy);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "sync.send", !is_busy && self->plan != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "sync.overwrite", !is_busy);
  gtk_widget_set_visible(self->overwrite_button, count(self, "kept") > 0);
}

static void on_answer(PitonSyncPage *self, const char *response) {
  if (!g_str_equal(response, "cancel"))
    start(self, g_str_equal(response, "send") ? NULL : response);
}

/* The responses that the caller adds are flags of `piton sync`, or "send" for none. */
static AdwMessageDialog *new_question(PitonSyncPage *self, const char *body) {
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(
      adw_message_dialog_new(GTK_WINDOW(gtk_widget_get_root(GTK_WIDGET(self))), NULL, body));

  adw_message_dialog_add_response(dialog, "cancel", _("_Cancel"));
  adw_message_dialog_set_close_response(dialog, "cancel");
  g_signal_connect_object(dialog, "response", G_CALLBACK(on_answer), self, G_CONNECT_SWAPPED);
  return dialog;
}

static void ask_to_overwrite(PitonSyncPage *self) {
  int total = count(self, "conflict") + count(self, "kept");
  g_autoptr(GString) body = g_string_new(_("What was made or edited there would be lost:"));
  const cJSON *change = get_first(self, "changes");
  AdwMessageDialog *dialog;

  /* They come first among the changes. */
  for (int i = 0; i < MIN(total, MOST_NAMED) && change != NULL; i++, change = change->next)
    g_string_append_printf(body, "\n%s", piton_json_get_string(change, "path", ""));
  if (total > MOST_NAMED)
    g_string_append_printf(
        g_string_append_c(body, '\n'),
        g_dngettext(GETTEXT_PACKAGE, "and %u more", "and %u more", total - MOST_NAMED),
        (guint)total - MOST_NAMED);
  dialog = new_question(self, body->str);
  adw_message_dialog_format_heading(
      dialog,
      g_dngettext(GETTEXT_PACKAGE, "Overwrite %d File on %s?", "Overwrite %d Files on %s?", total),
      total, self->host);
  adw_message_dialog_add_responses(dialog, "keep", _("_Keep the Host’s"), "overwrite",
                                   _("_Overwrite"), NULL);
  adw_message_dialog_set_response_appearance(dialog, "overwrite", ADW_RESPONSE_DESTRUCTIVE);
  gtk_window_present(GTK_WINDOW(dialog));
}

static void on_ended(gpointer page, const cJSON *result, gboolean succeeded) {
  gboolean is_preview = piton_json_get_boolean(result, "preview", FALSE);
  PitonSyncPage *self = page;

  cJSON_Delete(self->plan);
  self->plan = cJSON_Duplicate(result, TRUE);
  piton_file_list_clear(self->list);
  piton_facts_clear(self->warnings);
  if (!succeeded && count(self, "conflict") == 0) {
    g_clear_pointer(&self->plan, cJSON_Delete);
    gtk_label_set_text(self->summary, _("Not finished. Preview shows what is left to send."));
  } else {
    show_summary(self, succeeded && !is_preview);
    show_warnings(self);
    show_changes(self, succeeded && !is_preview);
  }
  set_busy(self, FALSE);
  if (!succeeded && self->plan != NULL) {
    piton_work_strip_hide_error(self->work);
    ask_to_overwrite(self);
  }
}

/* `flag` may be NULL. */
static void start(PitonSyncPage *self, const char *flag) {
  g_autoptr(cJSON) arguments = cJSON_CreateObject();

  cJSON_AddStringToObject(arguments, "host", self->host);
  cJSON_AddStringToObject(arguments, "project", self->project);
  if (flag != NULL)
    cJSON_AddTrueToObject(arguments, flag);
  set_busy(self, TRUE);
  piton_work_strip_run(self->work, "sync", arguments,
                       g_strcmp0(flag, "preview") == 0 ? _("Comparing…") : _("Sending…"), on_ended,
                       self);
}

static void preview_saved(PitonWorkbench *workbench, gpointer page) {
  if (gtk_widget_get_root(page) != NULL)
    start(page, "preview");
}

static void send_saved(PitonWorkbench *workbench, gpointer page) {
  PitonSyncPage *self = page;
  g_autofree char *warning = NULL;
  AdwMessageDialog *dialog;

  if (gtk_widget_get_root(page) == NULL)
    return;
  if (!piton_json_get_boolean(self->plan, "large", FALSE) ||
      !piton_json_get_boolean(self->plan, "preview", FALSE)) {
    start(self, NULL);
    return;
  }
  warning = dup_large_warning(self);
  dialog = new_question(self, warning);
  adw_message_dialog_format_heading(dialog, _("Send All This to %s?"), self->host);
  adw_message_dialog_add_response(dialog, "send", _("_Send"));
  gtk_window_present(GTK_WINDOW(dialog));
}

static void sync_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  if (g_str_equal(name, "sync.overwrite"))
    ask_to_overwrite(PITON_SYNC_PAGE(widget));
  else
    piton_workbench_save_all(piton_workbench_from_widget(widget),
                             g_str_equal(name, "sync.send") ? send_saved : preview_saved,
                             g_object_ref(widget), g_object_unref);
}

static void piton_sync_page_finalize(GObject *object) {
  PitonSyncPage *self = PITON_SYNC_PAGE(object);

  g_free(self->host);
  g_free(self->project);
  cJSON_Delete(self->plan);
  G_OBJECT_CLASS(piton_sync_page_parent_class)->finalize(object);
}

static void piton_sync_page_class_init(PitonSyncPageClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = piton_sync_page_finalize;
  g_type_ensure(PITON_TYPE_FILE_LIST);
  g_type_ensure(PITON_TYPE_WORK_STRIP);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/piton/Piton/ui/piton-sync-page.ui");
  gtk_widget_class_bind_template_child(widget_class, PitonSyncPage, heading);
  gtk_widget_class_bind_template_child(widget_class, PitonSyncPage, summary);
  gtk_widget_class_bind_template_child(widget_class, PitonSyncPage, overwrite_button);
  gtk_widget_class_bind_template_child(widget_class, PitonSyncPage, warnings);
  gtk_widget_class_bind_template_child(widget_class, PitonSyncPage, work);
  gtk_widget_class_bind_template_child(widget_class, PitonSyncPage, list);
  gtk_widget_class_install_action(widget_class, "sync.preview", NULL, sync_action);
  gtk_widget_class_install_action(widget_class, "sync.send", NULL, sync_action);
  gtk_widget_class_install_action(widget_class, "sync.overwrite", NULL, sync_action);
}

static void piton_sync_page_init(PitonSyncPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  piton_page_set_icon_name(PITON_PAGE(self), "emblem-synchronizing-symbolic");
  set_busy(self, FALSE);
}

void piton_sync_page_show(PitonWorkbench *workbench, const char *host) {
  g_autofree char *id = g_strconcat("sync:", host, NULL);
  g_autofree char *title = g_strdup_printf(_("Sync to %s"), host);
  PitonPage *page = piton_workbench_find_page(workbench, id);

  if (page == NULL) {
    PitonSyncPage *self = g_object_new(PITON_TYPE_SYNC_PAGE, "id", id, "title", title, NULL);

    self->host = g_strdup(host);
    self->project = g_strdup(piton_workbench_get_folder(workbench));
    gtk_label_set_text(self->heading, title);
    page = PITON_PAGE(self);
  }
  piton_workbench_show_page(workbench, page);
  /* It is off while a sync is under way. */
  gtk_widget_activate_action(GTK_WIDGET(page), "sync.preview", NULL);
}
