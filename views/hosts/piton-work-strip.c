#include "views/hosts/piton-work-strip.h"

#include "project/operations/piton-operation.h"
#include "runtime/base/piton-error.h"
#include "views/hosts/piton-host-words.h"
#include "views/widgets/piton-child.h"
#include "views/widgets/piton-worker.h"

struct _PitonWorkStrip {
  GtkBox parent_instance;

  GtkWidget *working;
  GtkLabel *activity;
  GtkProgressBar *progress;
  GtkWidget *failure;
  GtkLabel *heading;
  GtkLabel *message;

  GCancellable *cancellable;
  PitonWorkFunc ended;
  gpointer page;
};

G_DEFINE_FINAL_TYPE(PitonWorkStrip, piton_work_strip, GTK_TYPE_BOX)

static void on_event(PitonWorkStrip *self, const cJSON *event) {
  double fraction = piton_json_get_number(event, "fraction", -1);

  if (!g_str_equal(piton_json_get_string(event, "event", ""), "progress"))
    return;
  gtk_label_set_text(self->activity, piton_json_get_string(event, "message", ""));
  gtk_widget_set_visible(GTK_WIDGET(self->progress), fraction >= 0);
  gtk_progress_bar_set_fraction(self->progress, CLAMP(fraction, 0, 1));
}

static void on_ended(GObject *child, GAsyncResult *result, gpointer user_data) {
  const cJSON *printed = piton_child_get_result(PITON_CHILD(child));
  const char *step = piton_json_get_string(piton_json_get(printed, "error"), "step", NULL);
  PitonWorkStrip *self = user_data;
  g_autoptr(GError) error = NULL;

  if (piton_child_was_cancelled(PITON_CHILD(child), result, &error))
    return;
  gtk_widget_hide(self->working);
  gtk_widget_set_visible(self->failure, error != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->heading), step != NULL);
  gtk_label_set_text(self->heading, piton_host_words_get_failure(step));
  gtk_label_set_text(self->message, error != NULL ? error->message : "");
  self->ended(self->page, printed, error == NULL);
}

void piton_work_strip_cancel(PitonWorkStrip *self) {
  piton_worker_stop(&self->cancellable);
  gtk_widget_hide(self->working);
  self->ended(self->page, NULL, FALSE);
}

static void piton_work_strip_dispose(GObject *object) {
  piton_worker_stop(&PITON_WORK_STRIP(object)->cancellable);
  G_OBJECT_CLASS(piton_work_strip_parent_class)->dispose(object);
}

static void piton_work_strip_class_init(PitonWorkStripClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->dispose = piton_work_strip_dispose;
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/piton/Piton/ui/piton-work-strip.ui");
  gtk_widget_class_bind_template_child(widget_class, PitonWorkStrip, working);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkStrip, activity);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkStrip, progress);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkStrip, failure);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkStrip, heading);
  gtk_widget_class_bind_template_child(widget_class, PitonWorkStrip, message);
  gtk_widget_class_bind_template_callback(widget_class, piton_work_strip_cancel);
}

static void piton_work_strip_init(PitonWorkStrip *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

void piton_work_strip_run(PitonWorkStrip *self, const char *verb, const cJSON *arguments,
                          const char *message, PitonWorkFunc ended, gpointer page) {
  g_auto(GStrv) words = piton_operation_dup_argv(piton_operations_find(verb), arguments);
  g_autoptr(PitonChild) child = piton_child_new((const char *const *)words, NULL);

  piton_worker_renew(&self->cancellable);
  self->ended = ended;
  self->page = page;
  gtk_label_set_text(self->activity, message);
  gtk_widget_hide(GTK_WIDGET(self->progress));
  gtk_widget_hide(self->failure);
  gtk_widget_show(self->working);
  g_signal_connect_object(child, "event", G_CALLBACK(on_event), self, G_CONNECT_SWAPPED);
  piton_child_run_async(child, self->cancellable, on_ended, self);
}

gboolean piton_work_strip_is_busy(PitonWorkStrip *self) {
  return gtk_widget_get_visible(self->working);
}

void piton_work_strip_hide_error(PitonWorkStrip *self) {
  gtk_widget_hide(self->failure);
}
