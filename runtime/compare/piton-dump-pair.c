#include "runtime/compare/piton-dump-pair.h"

#include <math.h>

#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"
#include "runtime/compare/piton-input-check.h"
#include "runtime/compare/piton-lockstep.h"
#include "runtime/compare/piton-summaries.h"
#include "runtime/dump/piton-dumper.h"

/* One of the reference's outputs. `tensor` is NULL for a layer as a whole. */
typedef struct {
  const PitonDumpLayer *layer;
  const PitonDumpTensor *tensor;
} Partner;

typedef struct {
  const PitonDump *dumps[2]; /* the tested one, and the reference */
  PitonAudit *audit;
  gboolean has_elements;
  GHashTable *partners; /* from a key to a GQueue of Partner: a layer may run several times */
  GHashTable *matched;  /* the layers of both sides */
  guint n_compared;
} Pairing;

static void queue_free(gpointer queue) {
  g_queue_free_full(queue, g_free);
}

static void add_partner(Pairing *self, const char *key, Partner partner) {
  if (!g_hash_table_contains(self->partners, key))
    g_hash_table_insert(self->partners, g_strdup(key), g_queue_new());
  g_queue_push_tail(g_hash_table_lookup(self->partners, key), g_memdup2(&partner, sizeof partner));
}

static Partner take_partner(Pairing *self, const char *key) {
  GQueue *queue = g_hash_table_lookup(self->partners, key);
  g_autofree Partner *partner = queue != NULL ? g_queue_pop_head(queue) : NULL;

  return partner != NULL ? *partner : (Partner){0};
}

/* What conversion added: a change of type or layout, or the bytes from which AIPP makes an input.
 */
static gboolean is_helper(const PitonDump *dump, const PitonDumpLayer *layer) {
  for (guint i = 0;
       g_str_equal(layer->type, "Data") && layer->outputs->len > 0 && i < dump->layers->len; i++) {
    const PitonDumpLayer *other = dump->layers->pdata[i];

    if (g_str_equal(other->type, "Aipp") && other->outputs->len > 0 &&
        g_str_equal(((const PitonDumpTensor *)other->outputs->pdata[0])->key,
                    ((const PitonDumpTensor *)layer->outputs->pdata[0])->key))
      return TRUE;
  }
  return piton_dumper_is_inserted(layer->name);
}

/* An inserted node may be the only one to give a tensor of the source model. */
static gboolean is_passed_over(const PitonDump *dump, const PitonDumpLayer *layer) {
  return is_helper(dump, layer) && !piton_dumper_is_inserted(layer->name);
}

static void index_reference(Pairing *self) {
  for (guint i = 0; i < self->dumps[1]->layers->len; i++) {
    const PitonDumpLayer *layer = self->dumps[1]->layers->pdata[i];
    g_autofree char *key = piton_dump_dup_key(layer->name, "");

    if (is_passed_over(self->dumps[1], layer))
      continue;
    add_partner(self, key, (Partner){layer});
    for (guint k = 0; k < layer->outputs->len; k++)
      add_partner(self, ((const PitonDumpTensor *)layer->outputs->pdata[k])->key,
                  (Partner){layer, layer->outputs->pdata[k]});
  }
}

static const PitonDumpTensor *find_slot(const GPtrArray *tensors, const char *slot) {
  for (guint i = 0; i < tensors->len; i++)
    if (g_str_equal(((const PitonDumpTensor *)tensors->pdata[i])->slot, slot))
      return tensors->pdata[i];
  return NULL;
}

static GArray *pair_inputs(const PitonDumpLayer *layer, const PitonDumpLayer *namesake) {
  GArray *pairs = g_array_new(FALSE, FALSE, sizeof(PitonDumpPair));

  for (guint i = 0; namesake != NULL && i < layer->inputs->len; i++) {
    const PitonDumpTensor *tensor = layer->inputs->pdata[i];
    PitonDumpPair pair = {tensor, find_slot(namesake->inputs, tensor->slot)};

    if (pair.reference != NULL)
      g_array_append_val(pairs, pair);
  }
  return pairs;
}

/* A file too damaged to name its origin still has its layer's name. Two single files are a pair,
 * whatever they are called. */
static GArray *pair_outputs(Pairing *self, const PitonDumpLayer *layer,
                            const PitonDumpLayer *namesake) {
  GArray *pairs = g_array_new(FALSE, FALSE, sizeof(PitonDumpPair));
  gboolean are_files = self->has_elements &&
                       !g_file_test(self->dumps[0]->path, G_FILE_TEST_IS_DIR) &&
                       !g_file_test(self->dumps[1]->path, G_FILE_TEST_IS_DIR);

  if (are_files)
    namesake = self->dumps[1]->layers->pdata[0];
  for (guint i = 0; i < layer->outputs->len; i++) {
    const PitonDumpTensor *tensor = layer->outputs->pdata[i];
    const PitonDumpTensor *same =
        namesake != NULL ? find_slot(namesake->outputs, tensor->slot) : NULL;
    Partner partner = take_partner(self, tensor->key);

    if (partner.tensor == NULL && same != NULL &&
        (are_files || tensor->problem != NULL || same->problem != NULL))
      partner = (Partner){namesake, same};
    if (partner.tensor != NULL)
      g_hash_table_add(self->matched, (gpointer)partner.layer);
    if (partner.tensor != NULL || tensor->problem != NULL)
      g_array_append_val(pairs, ((PitonDumpPair){tensor, partner.tensor}));
  }
  return pairs;
}

static gboolean load(const PitonDumpPair *pair, PitonHeld *tested, PitonHeld *reference,
                     GError **error) {
  gboolean lends_shape =
      pair->reference != NULL && pair->reference->shape.rank < 0 && pair->tested->shape.rank >= 0;

  if (pair->reference == NULL || pair->tested->problem != NULL)
    return piton_fail(error, PITON_ERROR_INVALID, "%s", pair->tested->problem);
  if (!piton_dump_tensor_load(pair->reference, lends_shape ? &pair->tested->shape : NULL, reference,
                              error))
    return FALSE;
  /* With no shape on either side, the blocks are compared as they are. */
  return piton_dump_tensor_load(
      pair->tested,
      pair->reference->shape.rank >= 0 || lends_shape ? &reference->tensor.shape : NULL, tested,
      error);
}

static void compare_elements(const Pairing *self, PitonAuditRow *row, const PitonDumpPair *pair,
                             gboolean is_input) {
  g_auto(PitonHeld) tested = {0};
  g_auto(PitonHeld) reference = {0};
  g_autoptr(GError) error = NULL;

  if (!load(pair, &tested, &reference, &error))
    row->problem = g_strdup(error->message);
  else if (is_input)
    piton_input_check(self->audit, row, &tested.tensor, &reference.tensor);
  else
    piton_audit_measure(self->audit, row, &tested.tensor, &reference.tensor);
}

/* The largest error among the inputs that can be compared, or NAN. */
static double measure_inputs(const GArray *pairs, gboolean *are_sound) {
  double error = NAN;

  *are_sound = TRUE;
  for (guint i = 0; i < pairs->len; i++) {
    g_auto(PitonHeld) tested = {0};
    g_auto(PitonHeld) reference = {0};
    PitonComparison comparison;

    if (!load(&g_array_index(pairs, PitonDumpPair, i), &tested, &reference, NULL) ||
        !piton_dump_shapes_agree(&tested.tensor.shape, &reference.tensor.shape))
      continue;
    comparison = piton_comparison_make(&tested.tensor, &reference.tensor);
    error = fmax(error, comparison.nan + comparison.infinite > 0 ? INFINITY
                                                                 : comparison.relative_distance);
    *are_sound &= piton_comparison_get_badness(&comparison) < 1;
  }
  return error;
}

/* Only CANN's files say what is an input. Elsewhere the name must. */
static gboolean is_model_input(const PitonDumpLayer *layer) {
  if (*layer->type != '\0')
    return g_str_equal(layer->type, "Data") || g_str_equal(layer->type, "Aipp");
  return g_regex_match_simple("^(x|data|(actual_)?inputs?|images?|pixel_values)([_.:]?[0-9]+)?$",
                              layer->name, G_REGEX_CASELESS, 0);
}

/* A device's name for a fused layer is none of the source model's. */
static const char *get_name(const Pairing *self, const PitonDumpLayer *layer,
                            const PitonDumpTensor *tensor) {
  return tensor->origin != NULL && (!self->dumps[0]->is_simulated || is_model_input(layer))
             ? tensor->origin
             : layer->name;
}

static void add_tensor_rows(Pairing *self, const PitonDumpLayer *layer, const GArray *inputs,
                            const GArray *outputs) {
  gboolean is_input = is_model_input(layer);
  gboolean are_sound;
  double inherited = measure_inputs(inputs, &are_sound);

  for (guint i = 0; i < outputs->len; i++) {
    const PitonDumpPair *pair = &g_array_index(outputs, PitonDumpPair, i);
    PitonAuditRow *row = piton_audit_add_row(is_input ? self->audit->inputs : self->audit->layers,
                                             get_name(self, layer, pair->tested), layer->type);

    row->slot = g_strdup(pair->tested->slot);
    compare_elements(self, row, pair, is_input);
    row->inherited = inherited;
    if (!isnan(inherited) && are_sound)
      row->own_fault = g_strdup(row->fault);
    self->n_compared += row->problem == NULL;
  }
}

static void check_first_input(Pairing *self, const PitonDumpLayer *layer,
                              const PitonDumpPair *pair) {
  PitonAuditRow *row = piton_audit_add_row(self->audit->inputs, layer->name, "Data");

  if (self->has_elements)
    compare_elements(self, row, pair, TRUE);
  else
    piton_summaries_judge_input(row, pair);
}

static void compare_layer(Pairing *self, const PitonDumpLayer *layer) {
  g_autofree char *key = piton_dump_dup_key(layer->name, "");
  const PitonDumpLayer *namesake = take_partner(self, key).layer;
  g_autoptr(GArray) inputs = pair_inputs(layer, namesake);
  g_autoptr(GArray) outputs = pair_outputs(self, layer, namesake);
  PitonAuditRow *row;

  /* A call with no tensor for a result is still a step of both runs. */
  if (outputs->len == 0 && (self->has_elements || namesake == NULL))
    return;
  g_hash_table_add(self->matched, (gpointer)layer);
  if (layer == self->dumps[0]->layers->pdata[0] && inputs->len > 0 && self->dumps[0]->is_ordered)
    check_first_input(self, layer, &g_array_index(inputs, PitonDumpPair, 0));
  if (self->has_elements ||
      (outputs->len > 0 && g_array_index(outputs, PitonDumpPair, 0).tested->problem != NULL)) {
    add_tensor_rows(self, layer, inputs, outputs);
    return;
  }
  if (namesake != NULL)
    g_hash_table_add(self->matched, (gpointer)namesake);
  row = piton_audit_add_row(self->audit->layers, layer->name, layer->type);
  piton_summaries_judge_layer(row, inputs, outputs);
  self->n_compared += row->problem == NULL;
}

static const char *find_problem(const PitonDumpLayer *layer) {
  return layer->outputs->len > 0 ? ((const PitonDumpTensor *)layer->outputs->pdata[0])->problem
                                 : NULL;
}

/* Counts one side's layers, and gives its last if that has no partner. */
static const PitonDumpLayer *list_unmatched(Pairing *self, int side, guint *n_layers) {
  const PitonDumpLayer *last = NULL;

  for (guint i = 0; i < self->dumps[side]->layers->len; i++) {
    const PitonDumpLayer *layer = self->dumps[side]->layers->pdata[i];

    if (is_helper(self->dumps[side], layer))
      continue;
    *n_layers += 1;
    last = g_hash_table_contains(self->matched, layer) ? NULL : layer;
    if (last != NULL && find_problem(layer) != NULL)
      piton_audit_add_row(self->audit->layers, layer->name, layer->type)->problem =
          g_strdup(find_problem(layer));
    else if (last != NULL)
      piton_audit_add_unmatched(self->audit, layer->name, layer->type, side == 1);
  }
  return self->dumps[side]->is_ordered ? last : NULL;
}

static char *dup_incomplete(Pairing *self) {
  guint n_layers[2] = {0};
  const PitonDumpLayer *ends[2] = {list_unmatched(self, 0, &n_layers[0]),
                                   list_unmatched(self, 1, &n_layers[1])};
  guint n_fewer = MIN(n_layers[0], n_layers[1]);
  /* A model's input has the same name in many. */
  guint n_inputs = self->has_elements ? MIN(self->audit->inputs->len, n_fewer) : 0;
  guint n_shared = self->audit->layers->len;

  for (int side = 0; side < 2; side++)
    if (self->dumps[side]->is_cut_short)
      return g_strdup_printf(_("%s is truncated, so only its first %u layers were read"),
                             self->dumps[side]->path, self->dumps[side]->layers->len);
  if (n_shared + self->audit->inputs->len == 0 || 2 * n_shared < n_fewer - n_inputs ||
      (ends[0] != NULL && ends[1] != NULL) || (n_shared > 2 && 2 * self->n_compared <= n_shared))
    return g_strdup_printf(
        _("The dumps seem to be of different models: one has %u layers, the other "
          "%u, and %u could be compared"),
        n_layers[0], n_layers[1], self->n_compared);
  for (int side = 0; side < 2; side++)
    if (ends[side] != NULL && self->has_elements)
      return g_strdup_printf(_("The last layer, \"%s\", is not in %s, so that dump stops early or "
                               "is of a different model"),
                             ends[side]->name, self->dumps[1 - side]->path);
  return NULL;
}

void piton_dump_pair_compare(const PitonDump *tested, const PitonDump *reference, PitonAudit *audit,
                             const PitonProgress *progress) {
  g_autoptr(GHashTable) partners =
      g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, queue_free);
  g_autoptr(GHashTable) matched = g_hash_table_new(NULL, NULL);
  Pairing self = {{tested, reference},
                  audit,
                  MAX(tested->kind, reference->kind) <= PITON_DUMP_NPY,
                  partners,
                  matched};

  index_reference(&self);
  for (guint i = 0; i < tested->layers->len; i++) {
    piton_lockstep_show_progress(progress, i, tested->layers->len);
    if (!is_passed_over(tested, tested->layers->pdata[i]))
      compare_layer(&self, tested->layers->pdata[i]);
  }
  audit->incomplete = dup_incomplete(&self);
  /* With no graph to try, a fault can be put down to an earlier one only by the order. */
  audit->first_bad = self.has_elements ? piton_audit_find_fault(audit->layers)
                                       : piton_audit_guess_first_bad(audit);
}
