#include "project/compare/piton-case.h"

#include "project/model/piton-build-settings.h"
#include "project/model/piton-inference.h"
#include "project/model/piton-model-source.h"
#include "project/model/piton-picture-settings.h"
#include "project/model/piton-report.h"
#include "runtime/base/piton-error.h"
#include "runtime/base/piton-mapping.h"
#include "runtime/compare/piton-dump-match.h"
#include "runtime/graph/piton-problem.h"
#include "runtime/ops/piton-own.h"

struct PitonCase {
  cJSON *arguments;
  PitonAttrs settings;
  PitonGraph *source;
  PitonGraph *reference;
  PitonFeed *feed;   /* NULL if the inputs are a dump's */
  GPtrArray *dumped; /* PitonTensor: those */
  PitonTensor *inputs;
  PitonFedModel fed;
  PitonSession *session;  /* the reference's, once it is needed */
  GHashTable *remembered; /* from a batch to a GPtrArray of the reference's outputs */
};

void piton_outcome_clear(PitonOutcome *self) {
  g_clear_pointer(&self->outputs, g_array_unref);
}

static gboolean correct_aipp(PitonCase *self, guint input, const cJSON *given, cJSON *report,
                             GError **error) {
  const char *name = piton_graph_get_input(self->source, input)->name;
  g_autoptr(cJSON) colours = cJSON_CreateObject();
  g_autoptr(cJSON) unread = cJSON_CreateObject();
  PitonExpectedColours expected = {0};
  PitonPreprocessing how;
  PitonAippTarget target;
  PitonAipp aipp;

  if (!piton_aipp_node_read(piton_aipp_node_find(self->source, input), &aipp, &target, NULL))
    return TRUE;
  if (aipp.is_dynamic) {
    piton_report_add_note(
        report, _("The input \"%s\" has dynamic AIPP, whose values were not checked."), name);
    return TRUE;
  }
  /* These say what the source model expects, and no longer what the converted one is fed. */
  for (const char *const *key = (const char *const[]){"channels", "normalize", "mean", "std", NULL};
       *key != NULL; key++) {
    piton_json_set(colours, *key, cJSON_Duplicate(piton_json_get(given, *key), TRUE));
    piton_json_set(self->arguments, *key, NULL);
  }
  expected.is_normalised =
      cJSON_GetArraySize(colours) > (piton_json_get(colours, "channels") != NULL);
  if (!piton_picture_settings_resolve(
          colours,
          &(PitonValue){(char *)name, PITON_DTYPE_F32, {4, {1, target.channels > 1 ? 3 : 1, 8, 8}}},
          &how, unread, error))
    return FALSE;
  expected.bgr = how.bgr;
  memcpy(expected.mean, how.mean, sizeof how.mean);
  memcpy(expected.std, how.std, sizeof how.std);
  piton_reference_correct_aipp(self->reference, input, &expected);
  if (piton_json_get(colours, "channels") == NULL && !how.bgr && target.channels > 1)
    piton_report_add_note(report, _("AIPP was checked for a model that takes RGB. If yours takes "
                                    "BGR, set the channels to that (--channels bgr)."));
  if (!expected.is_normalised)
    piton_report_add_note(
        report, _("AIPP's mean and scale were taken on trust. To check them, give the source "
                  "model's normalisation (--normalize, or --mean and --std)."));
  return TRUE;
}

static gboolean take_dumped_inputs(PitonCase *self, const PitonDump *dump, cJSON *report,
                                   GError **error) {
  for (guint i = 0; i < self->source->inputs->len; i++) {
    const PitonValue *input = piton_graph_get_input(self->source, i);
    const PitonDumpTensor *dumped = piton_dump_match_find_input(dump, input);
    g_auto(PitonHeld) held = {0};

    if (dumped != NULL && !piton_dump_tensor_load(dumped, &input->shape, &held, error))
      return FALSE;
    if (dumped == NULL || !piton_dump_shapes_agree(&held.tensor.shape, &input->shape))
      return piton_fail(
          error, PITON_ERROR_MISSING,
          _("The dump does not hold the input \"%s\" in the model's shape. Give the files that the "
            "dumped run was fed, with --input"),
          input->name);
    held.tensor.shape = input->shape;
    g_ptr_array_add(self->dumped, piton_tensor_dup_as(&held.tensor, input->dtype, error));
    if (self->dumped->pdata[i] == NULL)
      return FALSE;
    self->inputs[i] = *(PitonTensor *)self->dumped->pdata[i];
  }
  piton_report_add_note(report,
                        _("The inputs were taken from the dump. Give --input to check them too."));
  return TRUE;
}

PitonCase *piton_case_new(PitonGraph *graph, const cJSON *arguments, const PitonDump *dump,
                          cJSON *report, GError **error) {
  g_autoptr(PitonCase) self = g_new0(PitonCase, 1);
  g_autoptr(GPtrArray) problems = piton_problems_new();

  self->source = graph;
  self->arguments = cJSON_Duplicate(arguments, TRUE);
  self->dumped = g_ptr_array_new_with_free_func((GDestroyNotify)piton_tensor_free);
  self->remembered = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  if (!piton_model_source_check(graph, self->arguments, report, error))
    return NULL;
  piton_build_settings_read(self->arguments, &self->settings, problems);
  self->reference = piton_reference_new(graph);
  self->inputs = g_new0(PitonTensor, graph->inputs->len);
  self->fed = (PitonFedModel){self->reference, self->inputs,
                              (int)piton_json_get_number(arguments, "threads", 0)};
  for (guint i = 0; i < graph->inputs->len; i++)
    if (!correct_aipp(self, i, arguments, report, error))
      return NULL;
  if (dump != NULL && piton_json_get(arguments, "input") == NULL)
    return take_dumped_inputs(self, dump, report, error) ? g_steal_pointer(&self) : NULL;
  self->feed = piton_feed_new(graph, self->arguments, report, error);
  return self->feed != NULL && piton_problems_check(problems, error) ? g_steal_pointer(&self)
                                                                     : NULL;
}

void piton_case_free(PitonCase *self) {
  g_hash_table_unref(self->remembered);
  piton_session_free(self->session);
  g_free(self->inputs);
  g_ptr_array_unref(self->dumped);
  g_clear_pointer(&self->feed, piton_feed_free);
  piton_graph_free(self->reference);
  piton_graph_free(self->source);
  piton_attrs_clear(&self->settings);
  cJSON_Delete(self->arguments);
  g_free(self);
}

const cJSON *piton_case_get_arguments(const PitonCase *self) {
  return self->arguments;
}

const PitonGraph *piton_case_get_source(const PitonCase *self) {
  return self->source;
}

guint piton_case_get_n_batches(const PitonCase *self) {
  return self->feed != NULL ? piton_feed_get_n_batches(self->feed) : 1;
}

const char *piton_case_get_file(const PitonCase *self, guint batch) {
  return self->feed != NULL ? piton_feed_get_file(self->feed, batch, 0) : NULL;
}

const PitonFedModel *piton_case_read(PitonCase *self, guint batch, GError **error) {
  if (self->feed != NULL && !piton_feed_read_all(self->feed, batch, self->inputs, error))
    return NULL;
  return &self->fed;
}

GStrv piton_case_dup_kept(const PitonCase *self) {
  return g_strsplit(piton_attrs_get_string(&self->settings, "kept", ""), "\n", -1);
}

PitonGraph *piton_case_convert(const PitonCase *self, const char *const *kept, GError **error) {
  g_autoptr(GString) list = g_string_new(piton_attrs_get_string(&self->settings, "kept", ""));
  g_autoptr(PitonGraph) graph = piton_graph_dup(self->source);
  g_auto(PitonAttrs) settings = {0};

  for (; kept != NULL && *kept != NULL; kept++)
    g_string_append_printf(list, "%s%s", list->len > 0 ? "\n" : "", *kept);
  piton_attrs_copy(&settings, &self->settings);
  piton_attrs_set_string(&settings, "kept", list->str);
  return piton_build_convert(graph, &settings, error) ? g_steal_pointer(&graph) : NULL;
}

static gboolean run(PitonCase *self, PitonSession *session, guint batch, GError **error) {
  if (piton_case_read(self, batch, error) == NULL)
    return FALSE;
  for (guint i = 0; i < self->source->inputs->len; i++)
    if (!piton_session_set_input(session, i, &self->inputs[i], error))
      return FALSE;
  return piton_session_run(session, error);
}

static GPtrArray *dup_wanted(PitonCase *self, guint batch, gboolean remembers, GError **error) {
  GPtrArray *known = g_hash_table_lookup(self->remembered, GUINT_TO_POINTER(batch));
  g_autoptr(GPtrArray) outputs = NULL;

  if (known != NULL)
    return g_ptr_array_ref(known);
  if (self->session == NULL)
    self->session = piton_inference_start(piton_graph_dup(self->reference), self->arguments, error);
  if (self->session == NULL || !run(self, self->session, batch, error))
    return NULL;
  outputs = g_ptr_array_new_with_free_func((GDestroyNotify)piton_tensor_free);
  for (guint i = 0; i < self->source->outputs->len; i++) {
    const PitonTensor *output = piton_session_get_output(self->session, i);

    g_ptr_array_add(outputs, piton_tensor_dup_as(output, output->dtype, error));
    if (outputs->pdata[i] == NULL)
      return NULL;
  }
  if (remembers)
    g_hash_table_insert(self->remembered, GUINT_TO_POINTER(batch), g_ptr_array_ref(outputs));
  return g_steal_pointer(&outputs);
}

/* The outputs come from one of `session` and `recording`. */
static gboolean judge(PitonCase *self, PitonSession *session, PitonRecording *recording,
                      const GArray *batches, const PitonProgress *progress, PitonOutcome *outcome,
                      GError **error) {
  guint count = batches != NULL ? batches->len : piton_case_get_n_batches(self);
  gint64 shown_ns = 0;

  piton_outcome_clear(outcome);
  *outcome = (PitonOutcome){g_array_new(FALSE, FALSE, sizeof(PitonComparison))};
  while (outcome->outputs->len < self->source->outputs->len)
    g_array_append_vals(outcome->outputs, &PITON_COMPARISON_EXACT, 1);
  for (guint k = 0; k < count; k++) {
    guint batch = batches != NULL ? g_array_index(batches, guint, k) : k;
    g_autoptr(GPtrArray) wanted = dup_wanted(self, batch, batches != NULL, error);

    piton_inference_show_batch(progress, k, count, &shown_ns);
    if (wanted == NULL || (session != NULL && !run(self, session, batch, error)))
      return FALSE;
    for (guint i = 0; i < wanted->len; i++) {
      PitonComparison comparison =
          piton_comparison_make(session != NULL ? piton_session_get_output(session, i)
                                                : &piton_recording_get_outputs(recording, batch)[i],
                                wanted->pdata[i]);

      piton_comparison_merge(&g_array_index(outcome->outputs, PitonComparison, i), &comparison);
      if (piton_comparison_get_badness(&comparison) > outcome->badness) {
        outcome->badness = piton_comparison_get_badness(&comparison);
        outcome->worst_batch = batch;
      }
    }
  }
  return piton_mapping_check_all(error);
}

gboolean piton_case_judge(PitonCase *self, PitonGraph *converted, const GArray *batches,
                          const PitonProgress *progress, PitonOutcome *outcome, GError **error) {
  g_autoptr(PitonSession) session = piton_inference_start(converted, self->arguments, error);

  return session != NULL && judge(self, session, NULL, batches, progress, outcome, error);
}

gboolean piton_case_judge_recording(PitonCase *self, PitonRecording *recording,
                                    const PitonProgress *progress, PitonOutcome *outcome,
                                    GError **error) {
  guint count = piton_recording_get_graph(recording)->outputs->len;

  if (count != self->source->outputs->len)
    return piton_fail(error, PITON_ERROR_INVALID,
                      _("The device's model has %u outputs, and its source has %u"), count,
                      self->source->outputs->len);
  return piton_recording_check_batches(recording, piton_case_get_n_batches(self), error) &&
         judge(self, NULL, recording, NULL, progress, outcome, error);
}
