#include "project/model/piton-detector.h"

#include <math.h>

#include "project/model/piton-report.h"
#include "runtime/base/piton-error.h"

/* YOLOv5's own. */
#define DEFAULT_CONFIDENCE 0.25
#define DEFAULT_IOU 0.45

static const char *const version_names[] = {
    [PITON_YOLO_DETECT] = "auto",
    [PITON_YOLO_V3] = "v3",
    [PITON_YOLO_V5] = "v5",
    [PITON_YOLO_V8] = "v8",
};

static gboolean read_fraction(const cJSON *arguments, const char *key, double *value,
                              GError **error) {
  *value = piton_json_get_number(arguments, key, *value);
  return (*value >= 0 && *value <= 1) ||
         piton_fail(error, PITON_ERROR_USAGE, _("--%s: %g is not from 0 to 1"), key, *value);
}

gboolean piton_detector_init(PitonDetector *self, const cJSON *arguments, GError **error) {
  const char *version = piton_json_get_string(arguments, "boxes", "auto");
  const char *anchors = piton_json_get_string(arguments, "anchors", NULL);

  *self = (PitonDetector){
      .is_off = g_str_equal(version, "none"), .confidence = DEFAULT_CONFIDENCE, .iou = DEFAULT_IOU};
  for (guint i = 0; i < G_N_ELEMENTS(version_names); i++)
    if (g_str_equal(version_names[i], version))
      self->options.version = (PitonYoloVersion)i;
  return read_fraction(arguments, "confidence", &self->confidence, error) &&
         read_fraction(arguments, "iou", &self->iou, error) &&
         (anchors == NULL || piton_yolo_parse_anchors(anchors, &self->options, error));
}

/* v5 is built with SiLU or a kin of it, and v3 with leaky ReLU. */
static gboolean has_silu(const PitonGraph *graph) {
  static const char *const names[] = {"Sigmoid", "Swish", "HardSigmoid", "HardSwish", NULL};

  for (guint i = 0; i < graph->nodes->len; i++) {
    const PitonNode *node = piton_graph_get_node(graph, i);

    if (g_strv_contains(names, piton_attrs_get_string(&node->attrs, "activation", node->op)))
      return TRUE;
  }
  return FALSE;
}

/* A device's AIPP comes as its file has it, where what is switched off may still have sizes. */
static PitonWindow find_frame(const PitonAipp *aipp) {
  PitonWindow frame = {0, 0, aipp->source_width, aipp->source_height};

  if (aipp->crops)
    frame = (PitonWindow){-aipp->crop_x, -aipp->crop_y, aipp->crop_width, aipp->crop_height};
  if (aipp->pads)
    frame = (PitonWindow){frame.x + aipp->pad_left, frame.y + aipp->pad_top,
                          aipp->pad_left + frame.width + aipp->pad_right,
                          aipp->pad_top + frame.height + aipp->pad_bottom};
  return frame;
}

void piton_detector_set_model(PitonDetector *self, const PitonGraph *graph, const PitonFeed *feed,
                              const char *const *labels) {
  const PitonFeedAipp *aipp = piton_feed_get_aipp(feed);

  if (aipp != NULL)
    self->input = aipp->preprocessing;
  else if (piton_feed_has_pictures(feed))
    self->input = *piton_feed_get_preprocessing(feed);
  else if (graph->inputs->len == 0 ||
           !piton_preprocess_fit(&self->input, &piton_graph_get_input(graph, 0)->shape))
    self->input = (PitonPreprocessing){0};
  self->frame = aipp != NULL ? find_frame(&aipp->aipp)
                             : (PitonWindow){0, 0, self->input.width, self->input.height};
  self->labels = labels;
  self->options.width = self->frame.width;
  self->options.height = self->frame.height;
  self->options.batch = self->input.batch;
  self->options.n_classes = labels != NULL ? (int)g_strv_length((GStrv)labels) : 0;
  self->options.has_silu = has_silu(graph);
}

gboolean piton_detector_find(PitonDetector *self, const PitonTensor *outputs, guint n_outputs,
                             gboolean *found, GError **error) {
  gboolean is_asked = self->options.version != PITON_YOLO_DETECT || self->options.n_anchors > 0;

  *found = FALSE;
  if (self->is_off)
    return TRUE;
  if (self->input.batch == 0)
    return !is_asked ||
           piton_fail(error, PITON_ERROR_INVALID,
                      _("Cannot look for boxes: the first input does not hold pictures"));
  *found = piton_yolo_find_head(&self->head, outputs, n_outputs, &self->options,
                                is_asked ? error : NULL);
  if (*found)
    self->shape = outputs[self->head.boxes[0].output].shape;
  return *found || !is_asked;
}

static void add_rounded(cJSON *object, const char *key, double edge) {
  cJSON_AddNumberToObject(object, key, round(edge * 100) / 100);
}

static void describe_box(const PitonDetector *self, const PitonBox *box, cJSON *object) {
  cJSON_AddNumberToObject(object, "index", box->index);
  if (self->labels != NULL)
    cJSON_AddStringToObject(object, "label", self->labels[box->index]);
  cJSON_AddNumberToObject(object, "score", box->score);
  add_rounded(object, "left", box->left);
  add_rounded(object, "top", box->top);
  add_rounded(object, "right", box->right);
  add_rounded(object, "bottom", box->bottom);
}

gboolean piton_detector_add_boxes(const PitonDetector *self, const PitonTensor *outputs,
                                  gint64 sample, const char *picture, cJSON *result,
                                  GError **error) {
  g_autoptr(PitonPicture) source = picture != NULL ? piton_picture_read(picture, error) : NULL;
  int width = source != NULL ? source->width : self->input.width;
  int height = source != NULL ? source->height : self->input.height;
  PitonWindow place = {0, 0, width, height};
  g_autoptr(GArray) boxes = NULL;
  cJSON *list;

  if (picture != NULL && source == NULL)
    return FALSE;
  if (!piton_shape_equal(&outputs[self->head.boxes[0].output].shape, &self->shape))
    return piton_fail(error, PITON_ERROR_UNSUPPORTED,
                      _("The output with the boxes changes its shape from batch to batch. Give "
                        "--boxes=none"));
  if (source != NULL)
    place = piton_preprocess_place(&self->input, width, height);
  place.x += self->frame.x;
  place.y += self->frame.y;
  boxes = piton_yolo_decode(&self->head, outputs, sample, self->confidence);
  piton_boxes_suppress(boxes, self->iou);
  piton_boxes_move_to_picture(boxes, &place, width, height);

  cJSON_AddNumberToObject(result, "width", width);
  cJSON_AddNumberToObject(result, "height", height);
  list = cJSON_AddArrayToObject(result, "boxes");
  for (guint i = 0; i < boxes->len; i++)
    describe_box(self, &g_array_index(boxes, PitonBox, i), piton_json_append_object(list));
  return TRUE;
}

void piton_detector_describe(const PitonDetector *self, cJSON *report) {
  const PitonYoloOptions *found = &self->head.options;
  cJSON *object = cJSON_CreateObject();

  cJSON_AddStringToObject(object, "layout", version_names[found->version]);
  cJSON_AddBoolToObject(object, "raw", self->head.is_raw);
  cJSON_AddNumberToObject(object, "classes", found->n_classes);
  cJSON_AddNumberToObject(object, "confidence", self->confidence);
  cJSON_AddNumberToObject(object, "iou", self->iou);
  piton_json_set(report, "detector", object);
  if (!self->head.is_raw || found->version == PITON_YOLO_V8)
    return;
  if (self->options.version == PITON_YOLO_DETECT)
    piton_report_add_note(report,
                          _("The outputs were read as a raw YOLO%s head, which their shapes alone "
                            "do not prove. If the boxes are wrong, choose another head (--boxes)."),
                          version_names[found->version]);
  if (self->options.n_anchors == 0)
    piton_report_add_note(report, _("The boxes' sizes rest on COCO's anchors. If the model was "
                                    "trained with others, give those (--anchors)."));
}
