#include "views/device/piton-device-private.h"

#include "remote/probe/piton-explain.h"
#include "views/device/piton-explain-view.h"
#include "views/widgets/piton-text-view.h"
#include "views/widgets/piton-worker.h"

#define TYPING_PAUSE_MS 200

#define PITON_TYPE_EXPLAIN_PAGE (piton_explain_page_get_type())
G_DECLARE_FINAL_TYPE(PitonExplainPage, piton_explain_page, PITON, EXPLAIN_PAGE, PitonPage)

struct _PitonExplainPage {
  PitonPage parent_instance;

  GtkTextView *input;
  PitonExplainView *explanations;

  GCancellable *work;
  guint timer;
};

G_DEFINE_FINAL_TYPE(PitonExplainPage, piton_explain_page, PITON_TYPE_PAGE)

static void explain_in_thread(GTask *task, gpointer source, gpointer text,
                              GCancellable *cancellable) {
  g_task_return_pointer(task, *(char *)text != '\0' ? piton_explain_text(text) : NULL,
                        (GDestroyNotify)cJSON_Delete);
}

static void on_explained(GObject *source, GAsyncResult *result, gpointer user_data) {
  g_autoptr(GError) error = NULL;
  g_autoptr(cJSON) errors = g_task_propagate_pointer(G_TASK(result), &error);

  if (error == NULL)
    piton_explain_view_show(PITON_EXPLAIN_PAGE(user_data)->explanations, errors, TRUE);
}

static void on_paused(gpointer data) {
  PitonExplainPage *self = data;
  g_autoptr(GTask) task = g_task_new(NULL, piton_worker_renew(&self->work), on_explained, self);
  char *text = NULL;

  self->timer = 0;
  g_object_get(gtk_text_view_get_buffer(self->input), "text", &text, NULL);
  g_task_set_task_data(task, text, g_free);
  g_task_run_in_thread(task, explain_in_thread);
}

static void on_changed(PitonExplainPage *self) {
  g_clear_handle_id(&self->timer, g_source_remove);
  self->timer = g_timeout_add_once(TYPING_PAUSE_MS, on_paused, self);
}

static gboolean piton_explain_page_grab_focus(GtkWidget *widget) {
  return gtk_widget_grab_focus(GTK_WIDGET(PITON_EXPLAIN_PAGE(widget)->input));
}

static void piton_explain_page_dispose(GObject *object) {
  PitonExplainPage *self = PITON_EXPLAIN_PAGE(object);

  g_clear_handle_id(&self->timer, g_source_remove);
  piton_worker_stop(&self->work);
  G_OBJECT_CLASS(piton_explain_page_parent_class)->dispose(object);
}

static void piton_explain_page_class_init(PitonExplainPageClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = piton_explain_page_dispose;
  widget_class->grab_focus = piton_explain_page_grab_focus;
  g_type_ensure(PITON_TYPE_EXPLAIN_VIEW);
  g_type_ensure(PITON_TYPE_TEXT_VIEW);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/piton/Piton/ui/piton-explain-page.ui");
  gtk_widget_class_bind_template_child(widget_class, PitonExplainPage, input);
  gtk_widget_class_bind_template_child(widget_class, PitonExplainPage, explanations);
}

static void piton_explain_page_init(PitonExplainPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  piton_page_set_title(PITON_PAGE(self), _("Explain an Error"));
  piton_page_set_icon_name(PITON_PAGE(self), "dialog-question-symbolic");
  g_signal_connect_object(gtk_text_view_get_buffer(self->input), "changed", G_CALLBACK(on_changed),
                          self, G_CONNECT_SWAPPED);
}

void piton_explain_page_open(PitonWorkbench *workbench) {
  _piton_device_show_page(workbench, PITON_TYPE_EXPLAIN_PAGE, "explain", NULL);
}
