#include "project/operations/piton-shape-questions.h"

#include <inttypes.h>

#include "runtime/base/piton-error.h"
#include "runtime/base/piton-hash.h"

typedef struct {
  char *name;
  PitonShape shape;
  guint questions[PITON_MAX_RANK]; /* for each unknown dimension, or first for an unknown rank */
} Input;

struct PitonShapeQuestions {
  GArray *inputs;
  GArray *questions;
};

static void clear_input(gpointer input) {
  g_free(((Input *)input)->name);
}

static void clear_question(gpointer question) {
  g_free(((PitonShapeQuestion *)question)->title);
}

static guint add_question(PitonShapeQuestions *self, int axis, char *title,
                          const char *suggestion) {
  PitonShapeQuestion question = {self->inputs->len, axis, title, suggestion};

  g_array_append_val(self->questions, question);
  return self->questions->len - 1;
}

/* `asked` has the question of each named dimension so far. */
static guint ask(PitonShapeQuestions *self, const PitonValue *value, int axis, GHashTable *asked) {
  const char *name = value->dim_names != NULL ? value->dim_names[axis] : "";
  const char *suggestion = axis == 0 && value->shape.rank > 1 ? "1" : "";
  g_autofree char *key = g_strdup_printf("%d %s", axis, name);
  gpointer question = NULL;

  /* Some exporters give every unknown dimension one of these names. */
  if (g_strv_contains((const char *const[]){"", "?", "-1", "None", NULL}, name))
    return add_question(self, axis,
                        *suggestion != '\0' ? g_strdup(_("Batch (dimension 0)"))
                                            : g_strdup_printf(_("Dimension %d"), axis),
                        suggestion);
  if (!g_hash_table_lookup_extended(asked, key, NULL, &question)) {
    question = GUINT_TO_POINTER(add_question(self, axis, g_strdup(name), suggestion));
    g_hash_table_insert(asked, g_steal_pointer(&key), question);
  }
  return GPOINTER_TO_UINT(question);
}

PitonShapeQuestions *piton_shape_questions_new(const PitonGraph *graph) {
  g_autoptr(GHashTable) asked = g_hash_table_new_full(piton_hash_text, g_str_equal, g_free, NULL);
  PitonShapeQuestions *self = g_new(PitonShapeQuestions, 1);

  self->inputs = g_array_new(FALSE, FALSE, sizeof(Input));
  self->questions = g_array_new(FALSE, FALSE, sizeof(PitonShapeQuestion));
  g_array_set_clear_func(self->inputs, clear_input);
  g_array_set_clear_func(self->questions, clear_question);
  for (guint i = 0; i < graph->inputs->len; i++) {
    const PitonValue *value = piton_graph_get_input(graph, i);
    Input input = {g_strdup(value->name), value->shape};

    if (value->shape.rank < 0)
      input.questions[0] = add_question(self, -1, g_strdup(_("Shape")), "");
    for (int axis = 0; axis < value->shape.rank; axis++)
      if (value->shape.dims[axis] < 0)
        input.questions[axis] = ask(self, value, axis, asked);
    g_array_append_val(self->inputs, input);
  }
  return self;
}

void piton_shape_questions_free(PitonShapeQuestions *self) {
  if (self == NULL)
    return;
  g_array_unref(self->inputs);
  g_array_unref(self->questions);
  g_free(self);
}

guint piton_shape_questions_count(const PitonShapeQuestions *self) {
  return self->questions->len;
}

const PitonShapeQuestion *piton_shape_questions_get(const PitonShapeQuestions *self, guint index) {
  return &g_array_index(self->questions, PitonShapeQuestion, index);
}

static gboolean read_size(char *word, guint64 *size) {
  return g_ascii_string_to_unsigned(g_strstrip(word), 10, 1, G_MAXINT, size, NULL);
}

/* A number, a range, or -1. */
static gboolean append_size(GString *text, char *word) {
  char *tilde = strchr(word, '~');
  guint64 least = 0;
  guint64 most = 0;

  if (tilde != NULL)
    *tilde = '\0';
  if (tilde == NULL && g_str_equal(g_strstrip(word), "-1"))
    g_string_append(text, "-1");
  else if (tilde == NULL && read_size(word, &least))
    g_string_append_printf(text, "%" PRIu64, least);
  else if (tilde != NULL && read_size(word, &least) && read_size(tilde + 1, &most) && least <= most)
    g_string_append_printf(text, "%" PRIu64 "~%" PRIu64, least, most);
  else
    return FALSE;
  return TRUE;
}

/* Full-width digits and commas, as a Chinese input method types them, count as plain ones. */
static gboolean append_sizes(GString *text, const char *answer, guint most) {
  g_autofree char *plain = g_utf8_normalize(answer, -1, G_NORMALIZE_NFKC);
  g_auto(GStrv) words = g_regex_split_simple("[,x×]", plain != NULL ? plain : "", 0, 0);

  for (guint i = 0; words[i] != NULL; i++) {
    g_string_append(text, i > 0 ? "," : "");
    if (i == most || !append_size(text, words[i]))
      return FALSE;
  }
  return words[0] != NULL;
}

static gboolean append_answer(const PitonShapeQuestions *self, guint index, const char *answer,
                              GString *text, GError **error) {
  const PitonShapeQuestion *question = piton_shape_questions_get(self, index);
  const char *input = g_array_index(self->inputs, Input, question->input).name;

  if (append_sizes(text, answer, question->axis < 0 ? PITON_MAX_RANK : 1))
    return TRUE;
  if (question->axis < 0)
    return piton_fail(error, PITON_ERROR_INVALID,
                      _("Give the shape of input \"%s\", such as 1,3,224,224"), input);
  return piton_fail(error, PITON_ERROR_INVALID,
                    _("Give \"%s\" of input \"%s\" a size: a whole number of 1 or more, a range "
                      "such as 1~8, or -1 for gears"),
                    question->title, input);
}

char *piton_shape_questions_answer(const PitonShapeQuestions *self, const char *const *answers,
                                   guint *faulty, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);

  for (guint i = 0; i < self->inputs->len; i++) {
    const Input *input = &g_array_index(self->inputs, Input, i);

    if (piton_shape_is_static(&input->shape))
      continue;
    g_string_append_printf(text, "%s%s:", text->len > 0 ? ";" : "", input->name);
    for (int axis = 0; axis < MAX(input->shape.rank, 1); axis++) {
      g_string_append(text, axis > 0 ? "," : "");
      *faulty = input->questions[axis];
      if (input->shape.rank >= 0 && input->shape.dims[axis] >= 0)
        g_string_append_printf(text, "%" PRId64, input->shape.dims[axis]);
      else if (!append_answer(self, *faulty, answers[*faulty], text, error))
        return NULL;
    }
  }
  return g_string_free(g_steal_pointer(&text), FALSE);
}

/* `entry` is "name:1,3,8". */
static void recall_input(const PitonShapeQuestions *self, const char *entry, GStrv answers) {
  const char *colon = strrchr(entry, ':');
  g_autofree char *name = g_strndup(entry, colon != NULL ? colon - entry : 0);
  g_auto(GStrv) sizes = g_strsplit(colon != NULL ? colon + 1 : "", ",", -1);

  for (guint i = 0; colon != NULL && i < self->questions->len; i++) {
    const PitonShapeQuestion *question = piton_shape_questions_get(self, i);

    if (answers[i] == NULL && question->axis < (int)g_strv_length(sizes) &&
        g_str_equal(g_array_index(self->inputs, Input, question->input).name, name))
      answers[i] = g_strdup(question->axis < 0 ? colon + 1 : sizes[question->axis]);
  }
}

GStrv piton_shape_questions_recall(const PitonShapeQuestions *self, const char *input_shape) {
  g_auto(GStrv) entries = g_strsplit(input_shape, ";", -1);
  g_auto(GStrv) answers = g_new0(char *, self->questions->len + 1);
  g_autofree char *again = NULL;
  guint faulty = 0;

  for (guint i = 0; entries[i] != NULL; i++)
    recall_input(self, entries[i], answers);
  for (guint i = 0; i < self->questions->len; i++)
    if (answers[i] == NULL)
      answers[i] = g_strdup("");
  again = piton_shape_questions_answer(self, (const char *const *)answers, &faulty, NULL);
  return g_strcmp0(again, input_shape) == 0 ? g_steal_pointer(&answers) : NULL;
}
