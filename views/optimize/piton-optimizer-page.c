#include "views/optimize/piton-optimizer-page.h"

#include "project/operations/piton-model-settings.h"
#include "runtime/base/piton-error.h"
#include "views/hosts/piton-work-strip.h"
#include "views/model/piton-graph-pane.h"
#include "views/model/piton-model-at-hand.h"
#include "views/model/piton-model-page.h"
#include "views/optimize/piton-optimizer-form.h"
#include "views/optimize/piton-optimizer-report.h"

#define PAGE_ID "optimizer:"

#define PITON_TYPE_OPTIMIZER_PAGE (piton_optimizer_page_get_type())
G_DECLARE_FINAL_TYPE(PitonOptimizerPage, piton_optimizer_page, PITON, OPTIMIZER_PAGE, PitonPage)

struct _PitonOptimizerPage {
  PitonPage parent_instance;

  PitonWorkStrip *work;
  GtkStack *content;
  GtkWidget *mend_button;
  GtkBox *report;

  PitonOptimizerForm *form; /* the page's details */
  cJSON *given;             /* the settings that it started from, or NULL */
  cJSON *arguments;         /* of the latest work */
  char *output;
};

G_DEFINE_FINAL_TYPE(PitonOptimizerPage, piton_optimizer_page, PITON_TYPE_PAGE)

static void on_ended(gpointer page, const cJSON *result, gboolean succeeded) {
  PitonOptimizerPage *self = page;

  piton_page_set_busy(page, FALSE);
  if (piton_json_get(result, "message") == NULL) {
    piton_model_page_offer_mending(self->mend_button, self->arguments, result);
    gtk_stack_set_visible_child_name(self->content, "empty");
    return;
  }
  /* A missed limit is the report's verdict. */
  piton_work_strip_hide_error(self->work);
  g_free(self->output);
  self->output = g_strdup(piton_json_get_string(result, "output", ""));
  piton_optimizer_report_fill(self->report, result);
  gtk_stack_set_visible_child_name(self->content, "report");
}

static void start(PitonPage *page) {
  PitonOptimizerPage *self = PITON_OPTIMIZER_PAGE(page);
  g_autoptr(GError) error = NULL;
  g_autoptr(cJSON) arguments = piton_optimizer_form_dup_arguments(self->form, &error);

  if (arguments == NULL) {
    piton_workbench_toast(piton_workbench_from_widget(GTK_WIDGET(self)), "%s", error->message);
    return;
  }
  /* An earlier report would pass for that of these settings. */
  gtk_stack_set_visible_child_name(self->content, "working");
  piton_page_set_busy(page, TRUE);
  piton_work_strip_run(self->work, "optimize", arguments, _("Optimizing"), on_ended, self);
  cJSON_Delete(self->arguments);
  self->arguments = g_steal_pointer(&arguments);
}

static gboolean is_about(const cJSON *settings, const char *model) {
  return g_strcmp0(piton_json_get_string(settings, "model", ""), model) == 0;
}

/* Ready to run on the same pictures. The form has no field for their labels. */
static void open_action(GtkWidget *widget, const char *name, GVariant *parameter) {
  PitonOptimizerPage *self = PITON_OPTIMIZER_PAGE(widget);
  g_autoptr(cJSON) settings = piton_model_settings_carry_over(self->arguments, self->output);

  if (is_about(self->given, piton_json_get_string(self->arguments, "model", NULL)))
    piton_json_set(settings, "labels",
                   cJSON_Duplicate(piton_json_get(self->given, "labels"), TRUE));
  piton_model_page_open(piton_workbench_from_widget(widget), settings);
}

static void show_node_action(GtkWidget *widget, const char *name, GVariant *node) {
  open_action(widget, name, NULL);
  piton_graph_pane_open(piton_workbench_from_widget(widget), PITON_OPTIMIZER_PAGE(widget)->output,
                        g_variant_get_string(node, NULL), NULL);
}

static void stop(PitonPage *page) {
  piton_work_strip_cancel(PITON_OPTIMIZER_PAGE(page)->work);
}

static void piton_optimizer_page_finalize(GObject *object) {
  cJSON_Delete(PITON_OPTIMIZER_PAGE(object)->given);
  cJSON_Delete(PITON_OPTIMIZER_PAGE(object)->arguments);
  g_free(PITON_OPTIMIZER_PAGE(object)->output);
  G_OBJECT_CLASS(piton_optimizer_page_parent_class)->finalize(object);
}

static void piton_optimizer_page_class_init(PitonOptimizerPageClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = piton_optimizer_page_finalize;
  PITON_PAGE_CLASS(klass)->run = start;
  PITON_PAGE_CLASS(klass)->stop = stop;
  g_type_ensure(PITON_TYPE_WORK_STRIP);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/piton/Piton/ui/piton-optimizer-page.ui");
  gtk_widget_class_bind_template_child(widget_class, PitonOptimizerPage, work);
  gtk_widget_class_bind_template_child(widget_class, PitonOptimizerPage, content);
  gtk_widget_class_bind_template_child(widget_class, PitonOptimizerPage, mend_button);
  gtk_widget_class_bind_template_child(widget_class, PitonOptimizerPage, report);
  gtk_widget_class_install_action(widget_class, "optimizer.open", NULL, open_action);
  gtk_widget_class_install_action(widget_class, "optimizer.show-node", "s", show_node_action);
}

static void piton_optimizer_page_init(PitonOptimizerPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  piton_page_set_id(PITON_PAGE(self), PAGE_ID);
  piton_page_set_title(PITON_PAGE(self), _("Optimizer"));
  piton_page_set_icon_name(PITON_PAGE(self), "media-seek-forward-symbolic");
}

/* `settings` may be NULL. */
static void show_page(PitonWorkbench *workbench, const cJSON *settings) {
  PitonOptimizerPage *self = (PitonOptimizerPage *)piton_workbench_find_page(workbench, PAGE_ID);

  if (self == NULL) {
    self = g_object_new(PITON_TYPE_OPTIMIZER_PAGE, NULL);
    self->form = piton_optimizer_form_new(piton_workbench_get_folder(workbench));
    piton_page_set_details(PITON_PAGE(self), GTK_WIDGET(self->form));
    g_signal_connect_object(self->form, "start", G_CALLBACK(start), self, G_CONNECT_SWAPPED);
  }
  if (settings != NULL && !cJSON_Compare(settings, self->given, TRUE)) {
    cJSON_Delete(self->given);
    self->given = cJSON_Duplicate(settings, TRUE);
    piton_optimizer_form_set_settings(self->form, settings);
    piton_work_strip_hide_error(self->work);
    gtk_widget_hide(self->mend_button);
    if (!piton_work_strip_is_busy(self->work))
      gtk_stack_set_visible_child_name(self->content, "empty");
  }
  piton_workbench_show_page(workbench, PITON_PAGE(self));
  gtk_widget_child_focus(GTK_WIDGET(self->form), GTK_DIR_TAB_FORWARD);
}

/* An open page changes only for another model in front, and not for its own result. */
static void show_action(GSimpleAction *action, GVariant *parameter, gpointer workbench) {
  PitonOptimizerPage *self = (PitonOptimizerPage *)piton_workbench_find_page(workbench, PAGE_ID);
  g_autoptr(cJSON) settings =
      self == NULL ? piton_model_at_hand_dup(workbench) : piton_model_at_hand_dup_front(workbench);
  gboolean is_known =
      self != NULL && (is_about(settings, self->output) ||
                       is_about(settings, piton_json_get_string(self->given, "model", NULL)));

  show_page(workbench, is_known ? NULL : settings);
}

static void optimize_action(GSimpleAction *action, GVariant *text, gpointer workbench) {
  g_autoptr(cJSON) settings = piton_json_parse(g_variant_get_string(text, NULL), NULL, NULL);

  show_page(workbench, settings);
}

void piton_optimizer_page_attach(PitonWorkbench *workbench) {
  static const GActionEntry actions[] = {{"optimizer", show_action},
                                         {"optimize-model", optimize_action, "s"}};
  static const PitonCommand command = {"win.optimizer", N_("Optimizer"), N_("Ascend")};

  g_action_map_add_action_entries(G_ACTION_MAP(workbench), actions, G_N_ELEMENTS(actions),
                                  workbench);
  piton_workbench_add_commands(workbench, &command, 1);
}
