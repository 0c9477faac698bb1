#include "views/transplant/piton-transplant-page-private.h"

#include "project/config/piton-project.h"
#include "project/files/piton-file-edits.h"
#include "project/transplant/piton-direction.h"
#include "project/transplant/piton-review.h"
#include "runtime/base/piton-error.h"
#include "views/transplant/piton-findings-list.h"
#include "views/transplant/piton-plan-files.h"
#include "views/widgets/piton-command-label.h"
#include "views/widgets/piton-focus.h"

#define PAGE_ID "transplant:"

G_DEFINE_FINAL_TYPE(PitonTransplantPage, piton_transplant_page, PITON_TYPE_PAGE)

/* GTK 4.8 does not tell an entry that has become insensitive that it lost the focus. */
static void allow(gpointer part, gboolean is_allowed) {
  if (!is_allowed)
    piton_focus_release(part);
  gtk_widget_set_sensitive(part, is_allowed);
}

static void on_changed(PitonTransplantPage *self) {
  const PitonTransplantState *state = piton_transplanter_get_state(self->transplanter);

  piton_transplant_status_show(self->status, state);
  piton_page_set_busy(PITON_PAGE(self), state->is_running);
  gtk_widget_set_opacity(GTK_WIDGET(self->progress), state->is_running && state->fraction >= 0);
  gtk_progress_bar_set_fraction(self->progress, CLAMP(state->fraction, 0, 1));
  allow(self->form, !piton_transplanter_is_writing(self->transplanter));
  allow(self->content, !state->is_running);
  allow(self->rehearsal, !state->is_running);
  gtk_widget_set_visible(GTK_WIDGET(self->command), state->arguments != NULL);
  if (state->arguments != NULL)
    piton_command_label_show(self->command, state->arguments, NULL);
  _piton_transplant_page_update_actions(self);
}

static void on_exported(PitonTransplantPage *self) {
  piton_workbench_toast(self->workbench, _("The report is saved"));
}

static void offer_rehearsal(PitonTransplantPage *self, const PitonTransplantState *state) {
  g_autofree char *entry = piton_transplant_form_dup_entry(self->form);
  g_autofree char *real = entry != NULL ? piton_project_canonicalize(entry) : NULL;
  const char *script = real != NULL ? piton_path_get_below(real, state->plan->root) : NULL;

  piton_rehearsal_form_offer(
      self->rehearsal, state->result != NULL ? state->result : state->plan->root,
      script != NULL ? script : piton_review_guess_script(state->plan), script != NULL);
}

static void on_plan_changed(PitonTransplantPage *self) {
  const PitonTransplantState *state = piton_transplanter_get_state(self->transplanter);
  const PitonTransplant *plan = state->plan;
  gboolean has_choices = plan != NULL && state->result == NULL && plan->edits->len > 0;
  gboolean can_rehearse =
      plan != NULL && !has_choices && g_str_equal(plan->direction, piton_torch_npu_direction.name);
  g_autofree char *title =
      g_strdup_printf(_("Findings (%u)"), plan != NULL ? plan->findings->len : 0);

  gtk_stack_page_set_title(gtk_stack_get_page(self->content, GTK_WIDGET(self->findings)), title);
  gtk_stack_set_visible_child(self->content,
                              GTK_WIDGET(has_choices ? self->changes : self->findings));
  gtk_widget_set_visible(self->switcher, has_choices);
  gtk_widget_set_visible(GTK_WIDGET(self->content), plan != NULL);
  gtk_widget_set_visible(self->hint, plan == NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->rehearsal), can_rehearse);
  if (can_rehearse)
    offer_rehearsal(self, state);
}

static gboolean piton_transplant_page_grab_focus(GtkWidget *widget) {
  return gtk_widget_grab_focus(GTK_WIDGET(PITON_TRANSPLANT_PAGE(widget)->form));
}

/* A step that writes goes on to its end without the page. */
static void piton_transplant_page_closed(PitonPage *page) {
  PitonTransplantPage *self = PITON_TRANSPLANT_PAGE(page);

  g_signal_handlers_disconnect_by_data(self->transplanter, self);
  piton_transplanter_cancel(self->transplanter);
}

static void piton_transplant_page_finalize(GObject *object) {
  g_object_unref(PITON_TRANSPLANT_PAGE(object)->transplanter);
  G_OBJECT_CLASS(piton_transplant_page_parent_class)->finalize(object);
}

static void piton_transplant_page_class_init(PitonTransplantPageClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);

  G_OBJECT_CLASS(klass)->finalize = piton_transplant_page_finalize;
  widget_class->grab_focus = piton_transplant_page_grab_focus;
  PITON_PAGE_CLASS(klass)->closed = piton_transplant_page_closed;

  g_type_ensure(PITON_TYPE_REHEARSAL_FORM);
  g_type_ensure(PITON_TYPE_TRANSPLANT_FORM);
  g_type_ensure(PITON_TYPE_TRANSPLANT_STATUS);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/io/github/piton/Piton/ui/piton-transplant-page.ui");
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, form);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, status);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, switcher);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, cancel_button);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, save_button);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, undo_button);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, export_button);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, open_button);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, apply_buttons);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, progress);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, rehearsal);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, hint);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, content);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, changes);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, findings);
  gtk_widget_class_bind_template_child(widget_class, PitonTransplantPage, command);
  _piton_transplant_page_install_actions(widget_class);
}

static void follow(PitonTransplantPage *self, gpointer source, const char *signal,
                   void (*callback)(PitonTransplantPage *self)) {
  g_signal_connect_object(source, signal, G_CALLBACK(callback), self, G_CONNECT_SWAPPED);
}

static void piton_transplant_page_init(PitonTransplantPage *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  piton_page_set_id(PITON_PAGE(self), PAGE_ID);
  piton_page_set_title(PITON_PAGE(self), _("Framework Trans"));
  piton_page_set_icon_name(PITON_PAGE(self), "edit-find-replace-symbolic");
  self->transplanter = piton_transplanter_new();
  adw_bin_set_child(self->changes, piton_plan_files_new(self->transplanter));
  adw_bin_set_child(self->findings, piton_findings_list_new(self->transplanter));
  follow(self, self->form, "submitted", _piton_transplant_page_preview);
  follow(self, self->transplanter, "changed", on_changed);
  follow(self, self->transplanter, "choices-changed", on_changed);
  follow(self, self->transplanter, "plan-changed", on_plan_changed);
  follow(self, self->transplanter, "exported", on_exported);
  on_plan_changed(self);
  on_changed(self);
}

static void open_action(GSimpleAction *action, GVariant *parameter, gpointer workbench) {
  PitonPage *page = piton_workbench_find_page(workbench, PAGE_ID);
  const char *folder = piton_workbench_get_folder(workbench);

  if (page == NULL) {
    PitonTransplantPage *self = g_object_new(PITON_TYPE_TRANSPLANT_PAGE, NULL);

    page = PITON_PAGE(self);
    self->workbench = workbench;
    if (folder != NULL) {
      piton_transplant_form_set_folder(self->form, folder);
      _piton_transplant_page_preview(self);
    }
  }
  piton_workbench_show_page(workbench, page);
}

void piton_transplant_page_attach(PitonWorkbench *workbench) {
  static const GActionEntry actions[] = {{"framework-trans", open_action}};
  static const PitonCommand commands[] = {
      {"win.framework-trans", N_("Framework Trans"), N_("Ascend")},
  };

  g_action_map_add_action_entries(G_ACTION_MAP(workbench), actions, G_N_ELEMENTS(actions),
                                  workbench);
  piton_workbench_add_commands(workbench, commands, G_N_ELEMENTS(commands));
}
