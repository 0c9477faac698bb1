#include "views/compare/piton-accuracy-page.h"

#include "project/compare/piton-accuracy-report.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-file.h"
#include "views/compare/piton-accuracy-form.h"
#include "views/compare/piton-layers-view.h"
#include "views/hosts/piton-work-strip.h"
#include "views/model/piton-export-task.h"
#include "views/model/piton-facts.h"
#include "views/model/piton-model-at-hand.h"
#include "views/model/piton-model-page.h"
#include "views/widgets/piton-chooser.h"

#define PAGE_ID "accuracy:"

#define PITON_TYPE_ACCURACY_PAGE (piton_accuracy_page_get_type())
G_DECLARE_FINAL_TYPE(PitonAccuracyPage, piton_accuracy_page, PITON, ACCURACY_PAGE, PitonPage)

struct _PitonAccuracyPage {
  PitonPage parent_instance;

  PitonAccuracyForm *form;
  PitonWorkStrip *work;
  GtkStack *content;
  GtkToggleButton *settings;
  GtkImage *icon;
  GtkLabel *verdict, *source, *fix_message, *fix_nodes;
  GtkBox *notes;
  GtkWidget *fix, *fix_button, *apply_button, *convert_button, *mend_button;
  PitonLayersView *layers;

  cJSON *report;    /* NULL until there is a verdict */
  cJSON *arguments; /* that gave it */
  cJSON *running;   /* those of the work under way */
};

G_DEFINE_FINAL_TYPE(PitonAccuracyPage, piton_accuracy_page, PITON_TYPE_PAGE)

static PitonWorkbench *get_workbench(PitonAccuracyPage *self) {
  return piton_workbench_from_widget(GTK_WIDGET(self));
}

static void set_sentence(GtkLabel *label, const char *text) {
  /* Translators: this ends a sentence. */
  g_autofree char *sentence = g_strdup_printf(_("%s."), text);

  gtk_label_set_text(label, sentence);
}

static void show_fix(PitonAccuracyPage *self) {
  const cJSON *fix = piton_json_get(self->report, "fix");
  const char *cause = piton_json_get_string(self->report, "cause", "input");
  g_auto(GStrv) nodes = piton_json_dup_strv(fix, "nodes");
  g_autofree char *list = g_strjoinv(", ", nodes);

  gtk_widget_set_visible(self->fix_button,
                         fix == NULL && piton_json_get(self->report, "tested") == NULL &&
                             !g_str_equal(cause, "input") && !g_str_equal(cause, "reference"));
  gtk_widget_set_visible(self->fix, fix != NULL);
  gtk_widget_set_visible(self->apply_button, nodes[0] != NULL);
  gtk_widget_set_visible(self->convert_button,
                         nodes[0] != NULL ||
                             (piton_json_get_boolean(self->report, "passed", FALSE) &&
                              piton_json_get(self->arguments, "keep_dtype") != NULL));
  g_object_set(self->fix_nodes, "label", list, "tooltip-text", list, "visible", nodes[0] != NULL,
               NULL);
  set_sentence(self->fix_message, piton_json_get_string(fix, "message", ""));
}

static void show_report(PitonAccuracyPage *self) {
  gboolean passed = piton_json_get_boolean(self->report, "passed", FALSE);
  g_autofree char *source = piton_accuracy_dup_source(self->report);
  g_auto(GStrv) notes = piton_json_dup_strv(self->report, "notes");

  g_object_set(self->icon, "icon-name", passed ? "emblem-ok-symbolic" : "dialog-error-symbolic",
               "css-classes", (const char *[]){passed ? "success" : "error", NULL}, NULL);
  piton_facts_set_name(self->icon, "%s", passed ? _("Passed") : _("Failed"));
  set_sentence(self->verdict, piton_json_get_string(self->report, "message", ""));
  gtk_label_set_text(self->source, source);
  piton_facts_clear(self->notes);
  for (guint i = 0; notes[i] != NULL; i++)
    piton_facts_add_text(self->notes, notes[i], "caption dim-label");
  show_fix(self);
  gtk_stack_set_visible_child_name(self->content, "results");
  piton_layers_view_set_report(self->layers, self->report, self->arguments);
  /* The focus must leave the form, and selects the verdict if it passes that on its way. */
  if (gtk_widget_get_focus_child(GTK_WIDGET(self)) != NULL)
    gtk_widget_grab_focus(GTK_WIDGET(self->settings));
  gtk_label_select_region(self->verdict, 0, 0);
  gtk_toggle_button_set_active(self->settings, FALSE);
  piton_page_set_details(PITON_PAGE(self), piton_layers_view_get_details(self->layers));
}

static void on_ended(gpointer page, const cJSON *result, gboolean succeeded) {
  PitonAccuracyPage *self = page;
  G_GNUC_UNUSED g_autoptr(cJSON) earlier = NULL; /* the layers borrow it until they get the next */

  piton_page_set_busy(PITON_PAGE(self), FALSE);
  if (piton_json_get(result, "message") == NULL) {
    if (piton_json_get(self->running, "fix") == NULL) {
      piton_model_page_offer_mending(self->mend_button, self->running, result);
      gtk_stack_set_visible_child_name(self->content, "empty");
      gtk_toggle_button_set_active(self->settings, TRUE);
    }
    return;
  }
  earlier = self->report;
  self->report = cJSON_Duplicate(result, TRUE);
  cJSON_Delete(self->arguments);
  self->arguments = g_steal_pointer(&self->running);
  /* A failed verdict is no error of the page's, but a search that broke off is. */
  if (piton_json_get(result, "fix") == NULL ||
      piton_json_get(piton_json_get(result, "fix"), "message") != NULL)
    piton_work_strip_hide_error(self->work);
  else
    piton_json_set(self->report, "fix", NULL);
  show_report(self);
}

/* Takes `arguments`. */
static void start(PitonAccuracyPage *self, cJSON *arguments) {
  g_autoptr(cJSON) detailed = cJSON_Duplicate(arguments, TRUE);

  cJSON_Delete(self->running);
  self->running = arguments;
  piton_json_set(detailed, "details", cJSON_CreateTrue());
  /* An earlier verdict would pass for that of these settings. */
  if (piton_json_get(arguments, "fix") == NULL) {
    gtk_stack_set_visible_child_name(self->content, "working");
    piton_page_set_details(PITON_PAGE(self), NULL);
  }
  piton_page_set_busy(PITON_PAGE(self), TRUE);
  piton_work_strip_run(self->work, "compare", detailed, _("Comparing"), on_ended, self);
}

static void compare(PitonPage *page) {
  PitonAccuracyPage *self = PITON_ACCURACY_PAGE(page);
  g_autoptr(GError) error = NULL;
  cJSON *arguments = piton_accuracy_form_dup_arguments(self->form, &error);

  if (arguments != NULL)
    start(self, arguments);
  else
    piton_workbench_toast(get_workbench(self), "%s", error->message);
}

static void compare_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  compare(PITON_PAGE(widget));
}

/* Beside the model, or else in the project. */
static void ask_where(PitonAccuracyPage *self, const char *title, const char *name,
                      PitonChosenFunc chosen) {
  const char *model = piton_json_get_string(self->report, "model", NULL);
  const char *project = piton_workbench_get_folder(get_workbench(self));
  g_autofree char *folder = model != NULL ? g_path_get_dirname(model)
                                          : g_strdup(project != NULL ? project : g_get_home_dir());
  g_autofree char *path = g_build_filename(folder, name, NULL);

  piton_chooser_show(GTK_WIDGET(self), GTK_FILE_CHOOSER_ACTION_SAVE, title, path, NULL, chosen);
}

static void on_fix_chosen(GtkWidget *owner, const char *path) {
  PitonAccuracyPage *self = PITON_ACCURACY_PAGE(owner);
  cJSON *arguments = cJSON_Duplicate(self->arguments, TRUE);

  piton_json_set(arguments, "fix", cJSON_CreateString(path));
  start(self, arguments);
}

static void fix_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  ask_where(PITON_ACCURACY_PAGE(widget), _("Save the Nodes to Keep in fp32"), "keep_dtype.cfg",
            on_fix_chosen);
}

static cJSON *dup_fixed_arguments(PitonAccuracyPage *self) {
  cJSON *arguments = cJSON_Duplicate(self->arguments, TRUE);

  if (piton_json_get(arguments, "fix") != NULL)
    piton_json_set(arguments, "keep_dtype", cJSON_DetachItemFromObject(arguments, "fix"));
  return arguments;
}

static void apply_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  PitonAccuracyPage *self = PITON_ACCURACY_PAGE(widget);
  cJSON *arguments = dup_fixed_arguments(self);

  piton_accuracy_form_set_arguments(self->form, arguments);
  start(self, arguments);
}

static void convert_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  g_autoptr(cJSON) arguments = dup_fixed_arguments(PITON_ACCURACY_PAGE(widget));

  piton_model_page_open(piton_workbench_from_widget(widget), arguments);
  piton_workbench_toast(piton_workbench_from_widget(widget), "%s",
                        _("The fix is under More Options. Press Convert or Run Model."));
}

static gboolean write_csv(gpointer text, const char *path, GError **error) {
  return piton_file_write(path, text, strlen(text), error);
}

static void on_export_chosen(GtkWidget *owner, const char *path) {
  GString *text = piton_accuracy_dup_csv(PITON_ACCURACY_PAGE(owner)->report);

  piton_export_task_run(owner, path, write_csv, g_string_free(text, FALSE), g_free,
                        _("The layers were exported"), _("Cannot Export"));
}

static void export_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  ask_where(PITON_ACCURACY_PAGE(widget), _("Export the Layers"), "accuracy.csv", on_export_chosen);
}

static void find(PitonPage *page) {
  piton_layers_view_start_search(PITON_ACCURACY_PAGE(page)->layers);
}

static void stop(PitonPage *page) {
  piton_work_strip_cancel(PITON_ACCURACY_PAGE(page)->work);
}

static void piton_accuracy_page_finalize(GObject *object) {
  PitonAccuracyPage *self = PITON_ACCURACY_PAGE(object);

  cJSON_Delete(self->report);
  cJSON_Delete(self->arguments);
  cJSON_Delete(self->running);
  G_OBJECT_CLASS(piton_accuracy_page_parent_class)->finalize(object);
}

static void piton_accuracy_page_class_init(PitonAccuracyPageClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = piton_accuracy_page_finalize;
  PITON_PAGE_CLASS(klass)->run = compare;
  PITON_PAGE_CLASS(klass)->find = find;
  PITON_PAGE_CLASS(klass)->stop = stop;
  g_type_ensure(PITON_TYPE_ACCURACY_FORM);
  g_type_ensure(PITON_TYPE_LAYERS_VIEW);
  g_type_ensure(PITON_TYPE_WORK_STRIP);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/piton/Piton/ui/piton-accuracy-page.ui");
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, form);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, work);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, content);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, mend_button);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, settings);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, icon);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, verdict);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, source);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, fix_message);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, fix_nodes);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, notes);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, fix);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, fix_button);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, apply_button);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, convert_button);
  gtk_widget_class_bind_template_child(widget_class, PitonAccuracyPage, layers);
  gtk_widget_class_install_action(widget_class, "accuracy.compare", NULL, compare_action);
  gtk_widget_class_install_action(widget_class, "accuracy.fix", NULL, fix_action);
  gtk_widget_class_install_action(widget_class, "accuracy.apply", NULL, apply_action);
  gtk_widget_class_install_action(widget_class, "accuracy.convert", NULL, convert_action);
  gtk_widget_class_install_action(widget_class, "accuracy.export", NULL, export_action);
}

static void piton_accuracy_page_init(PitonAccuracyPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  piton_page_set_id(PITON_PAGE(self), PAGE_ID);
  piton_page_set_title(PITON_PAGE(self), _("Accuracy"));
  piton_page_set_icon_name(PITON_PAGE(self), "find-location-symbolic");
}

/* A new page starts from the model at hand. */
static PitonAccuracyPage *show_page(PitonWorkbench *workbench) {
  PitonAccuracyPage *self = (PitonAccuracyPage *)piton_workbench_find_page(workbench, PAGE_ID);

  if (self == NULL) {
    g_autoptr(cJSON) settings = piton_model_at_hand_dup(workbench);

    self = g_object_new(PITON_TYPE_ACCURACY_PAGE, NULL);
    piton_accuracy_form_set_up(self->form, workbench);
    piton_accuracy_form_set_arguments(self->form, settings);
  }
  piton_workbench_show_page(workbench, PITON_PAGE(self));
  return self;
}

static void show_action(GSimpleAction *action, GVariant *parameter, gpointer workbench) {
  show_page(workbench);
}

static void examine_action(GSimpleAction *action, GVariant *parameter, gpointer workbench) {
  g_autoptr(cJSON) arguments = piton_json_parse(g_variant_get_string(parameter, NULL), NULL, NULL);
  PitonAccuracyPage *self = show_page(workbench);

  piton_accuracy_form_set_arguments(self->form, arguments);
  compare(PITON_PAGE(self));
}

void piton_accuracy_page_attach(PitonWorkbench *workbench) {
  static const GActionEntry actions[] = {{"accuracy", show_action},
                                         {"examine-accuracy", examine_action, "s"}};
  static const PitonCommand command = {"win.accuracy", N_("Accuracy"), N_("Ascend")};

  g_action_map_add_action_entries(G_ACTION_MAP(workbench), actions, G_N_ELEMENTS(actions),
                                  workbench);
  piton_workbench_add_commands(workbench, &command, 1);
}
