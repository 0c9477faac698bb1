#include "project/logs/piton-metrics.h"

#include <math.h>
#include <string.h>

/* Where the training is. Counters are negative until the log has given them. */
typedef struct {
  double epoch, first_epoch;
  double step, total;
  double step_epoch;   /* the epoch in which `step` was read */
  double steps_before; /* in earlier epochs, when the count restarts with each */
  double x[PITON_N_AXES];
} Clock;

typedef struct {
  PitonCurve *curve;
  gboolean is_percent; /* accuracies with no unit have shown that they are not fractions */
  gboolean has_stated_percent;
} Series;

struct PitonMetrics {
  Series series[PITON_N_METRICS][PITON_N_SPLITS];
  Clock clock;
  /* An axis is of use if it moved between most training losses, and never went back. */
  guint64 n_losses, n_moves[PITON_N_AXES];
  gboolean is_broken[PITON_N_AXES];

  PitonSplit heading; /* of the line before, as in "Test Error:" */
  PitonSplit last_split;
  guint loss_part; /* the part that stands for the loss in a log that gives no whole */
  gboolean has_whole_loss;
  PitonUnit throughput_unit;
  guint64 n_throughputs;
  PitonFigure bar_rate; /* of a bare progress bar on the line before; else its value is 0 */
  gboolean diverged;
  PitonPoint divergence;
};

static gboolean has_metric(const PitonReading *reading, PitonMetric metric) {
  for (guint i = 0; i < reading->n_figures; i++) {
    if (reading->figures[i].metric == metric)
      return TRUE;
  }
  return FALSE;
}

static gboolean has_score(const PitonReading *reading) {
  return has_metric(reading, PITON_METRIC_LOSS) || has_metric(reading, PITON_METRIC_ACCURACY);
}

/* The split of figures whose line names none. */
static PitonSplit guess_split(const PitonMetrics *self, const PitonReading *reading) {
  const Clock *clock = &self->clock;
  gboolean has_counter = reading->epoch >= 0 || reading->step >= 0;

  /* A loop of another length in the same epoch, such as Keras's evaluate() after fit(). */
  if (reading->total > 0 && clock->total > 0 && reading->total != clock->total &&
      reading->epoch < 0 && clock->step_epoch == clock->epoch && clock->step == clock->total)
    return self->heading == PITON_SPLIT_VALIDATION ? PITON_SPLIT_VALIDATION : PITON_SPLIT_TEST;
  if (has_counter)
    return PITON_SPLIT_TRAIN;
  if (self->heading != PITON_SPLIT_UNSTATED)
    return self->heading;
  /* An accuracy alone on its line sums up an evaluation: " * Acc@1 69.7", "{'Accuracy': 0.97}". */
  if (!has_metric(reading, PITON_METRIC_LOSS) && has_metric(reading, PITON_METRIC_ACCURACY))
    return self->last_split != PITON_SPLIT_TRAIN ? self->last_split : PITON_SPLIT_VALIDATION;
  return PITON_SPLIT_TRAIN;
}

static void set_epoch(Clock *clock, const PitonReading *reading) {
  if (reading->epoch < 0)
    return;
  if (clock->epoch < 0)
    clock->first_epoch = reading->epoch == 0 ? 0 : 1;
  clock->epoch = reading->epoch;
}

static void set_step(PitonMetrics *self, const PitonReading *reading) {
  Clock *clock = &self->clock;
  gboolean is_new_epoch = clock->step >= 0 && floor(clock->epoch) != floor(clock->step_epoch);
  /* Where steps count from 0 and no total is given, step 4 was the fifth. */
  double taken = clock->step + (reading->step == 0 && clock->total < 0);

  if (reading->step < clock->step || (is_new_epoch && reading->step == clock->step))
    clock->steps_before += MAX(taken, clock->total);
  else if (!reading->epoch_is_exact && (is_new_epoch || reading->total < 0))
    self->is_broken[PITON_AXIS_EPOCH] = TRUE; /* the step does not tell how far the epoch is */
  clock->step = reading->step;
  clock->total = reading->total;
  clock->step_epoch = clock->epoch;
  clock->x[PITON_AXIS_STEP] = clock->steps_before + clock->step;
}

static void advance(PitonMetrics *self, const PitonReading *reading, gboolean is_training) {
  Clock *clock = &self->clock;
  /* An evaluation's own batches say nothing about the training. */
  gboolean has_step =
      reading->step >= 0 && (is_training || (reading->total < 0 && reading->step > clock->step));
  double done = has_step && reading->total > 0 ? reading->step / reading->total : 1;

  if (has_step)
    set_step(self, reading);
  if (reading->epoch_is_exact)
    clock->x[PITON_AXIS_EPOCH] = reading->epoch;
  else if (clock->epoch >= 0 && (is_training || reading->epoch >= 0))
    clock->x[PITON_AXIS_EPOCH] = clock->epoch - clock->first_epoch + done;
}

static void rate_axes(PitonMetrics *self, const PitonPoint *last) {
  self->n_losses++;
  for (PitonAxis axis = 0; axis < PITON_AXIS_REPORT; axis++) {
    double before = last != NULL ? last->x[axis] : 0;

    if (self->clock.x[axis] < before)
      self->is_broken[axis] = TRUE;
    if (self->clock.x[axis] > before)
      self->n_moves[axis]++;
  }
}

/* A whole loss is preferred to its parts, and one part is kept to if that is all there is. */
static gboolean accept_loss(PitonMetrics *self, const PitonReading *reading,
                            const PitonFigure *figure) {
  for (guint i = 0; i < reading->n_figures; i++) {
    if (reading->figures[i].metric == PITON_METRIC_LOSS && reading->figures[i].part == 0)
      self->has_whole_loss = TRUE;
  }
  if (self->has_whole_loss)
    return figure->part == 0;
  if (self->loss_part == 0)
    self->loss_part = figure->part;
  return figure->part == self->loss_part;
}

static gboolean accept_throughput(PitonMetrics *self, const PitonReading *reading,
                                  const PitonFigure *figure) {
  /* Bars also count downloads and the preparing of data. */
  if ((reading->is_bar || reading->total > 0) && !has_score(reading) &&
      (reading->is_bar || figure->unit == PITON_UNIT_STEPS))
    return FALSE;
  /* A better unit in an evaluation or a final summary must not wipe out the training's curve. */
  if (figure->unit > self->throughput_unit && self->n_throughputs < 3 &&
      (figure->split == PITON_SPLIT_TRAIN || self->throughput_unit == PITON_UNIT_NONE)) {
    for (PitonSplit split = 0; split < PITON_N_SPLITS; split++) {
      Series *series = &self->series[PITON_METRIC_THROUGHPUT][split];

      piton_curve_free(series->curve);
      series->curve = piton_curve_new();
    }
    self->throughput_unit = figure->unit;
  }
  return figure->unit == self->throughput_unit;
}

static double to_percent(Series *series, const PitonFigure *figure, double value) {
  if (figure->unit == PITON_UNIT_PERCENT) {
    series->has_stated_percent = TRUE;
    return value;
  }
  if (value > 1 && value <= 100 && !series->is_percent) {
    series->is_percent = TRUE;
    if (!series->has_stated_percent)
      piton_curve_scale(series->curve, 0.01);
  }
  return series->is_percent ? value : value * 100;
}

static void add_point(PitonMetrics *self, const PitonReading *reading, const PitonFigure *figure) {
  Series *series = &self->series[figure->metric][figure->split];
  PitonPoint *last;
  PitonPoint point = {.y = figure->split == PITON_SPLIT_TRAIN ? figure->value : figure->average};

  if (figure->metric == PITON_METRIC_ACCURACY) {
    point.y = to_percent(series, figure, point.y);
    if (point.y < 0 || point.y > 100)
      return;
  }
  if (!isfinite(point.y))
    return;

  last = piton_curve_get_last(series->curve);
  if (figure->split == PITON_SPLIT_TRAIN) {
    /* A bar is drawn twice for each step: when it moves, and when it gets the new figures. */
    if (last != NULL && reading->is_bar &&
        last->x[PITON_AXIS_STEP] == self->clock.x[PITON_AXIS_STEP]) {
      last->y = point.y;
      return;
    }
    self->n_throughputs += figure->metric == PITON_METRIC_THROUGHPUT;
    if (figure->metric == PITON_METRIC_LOSS)
      rate_axes(self, last);
    if (last == NULL ? self->clock.x[PITON_AXIS_REPORT] == 0
                     : last->x[PITON_AXIS_REPORT] == self->clock.x[PITON_AXIS_REPORT])
      self->clock.x[PITON_AXIS_REPORT]++;
  } else if (last != NULL && reading->is_bar && last->y == point.y) {
    return; /* Lightning's bar carries the last validation all through the next epoch. */
  }

  memcpy(point.x, self->clock.x, sizeof point.x);
  /* An evaluation's running figures end in its result. */
  if (last != NULL && last->x[PITON_AXIS_EPOCH] == point.x[PITON_AXIS_EPOCH] &&
      last->x[PITON_AXIS_STEP] == point.x[PITON_AXIS_STEP] &&
      last->x[PITON_AXIS_REPORT] == point.x[PITON_AXIS_REPORT])
    *last = point;
  else
    piton_curve_add(series->curve, &point);
}

static void watch_for_divergence(PitonMetrics *self, const PitonFigure *figure) {
  if (figure->metric != PITON_METRIC_LOSS || isfinite(figure->value) || self->diverged)
    return;
  self->diverged = TRUE;
  self->divergence.y = figure->value;
  memcpy(self->divergence.x, self->clock.x, sizeof self->clock.x);
  self->divergence.x[PITON_AXIS_REPORT]++;
}

/* Training figures come first, so that a validation on the same line lands beside them. Of two
 * for one curve, the first counts. */
static void add_figures(PitonMetrics *self, const PitonReading *reading, PitonSplit split) {
  gboolean is_done[PITON_N_METRICS] = {FALSE};

  for (guint i = 0; i < reading->n_figures; i++) {
    const PitonFigure *figure = &reading->figures[i];
    PitonUnit unit = self->throughput_unit;

    if (figure->split != split)
      continue;
    watch_for_divergence(self, figure);
    if ((figure->metric == PITON_METRIC_LOSS && !accept_loss(self, reading, figure)) ||
        (figure->metric == PITON_METRIC_THROUGHPUT && !accept_throughput(self, reading, figure)) ||
        (is_done[figure->metric] && unit == self->throughput_unit))
      continue;
    is_done[figure->metric] = TRUE;
    self->last_split = split;
    add_point(self, reading, figure);
  }
}

/* Hugging Face's trainer prints its loss between the frames of a bar that has only the rate. */
static void borrow_bar_rate(PitonMetrics *self, PitonReading *reading) {
  PitonFigure rate = self->bar_rate;

  self->bar_rate.value = 0;
  if (reading->is_bar && reading->n_figures == 1 && reading->step < reading->total &&
      reading->figures[0].unit == PITON_UNIT_STEPS)
    self->bar_rate = reading->figures[0];
  else if (rate.value > 0 && !reading->is_bar && has_metric(reading, PITON_METRIC_LOSS) &&
           !has_metric(reading, PITON_METRIC_THROUGHPUT) &&
           reading->figures[0].split == rate.split && reading->n_figures < PITON_READING_FIGURES)
    reading->figures[reading->n_figures++] = rate;
}

void piton_metrics_read(PitonMetrics *self, const char *line) {
  PitonReading reading;
  PitonSplit guess;
  gboolean is_training = FALSE;

  if (line[0] == '\0')
    return;
  piton_reading_parse(&reading, line);
  /* Lightning empties its bar for the next epoch, and leaves the last figures on it. */
  if (reading.is_bar && reading.step == 0 && self->clock.step > 0)
    reading.n_figures = 0;
  borrow_bar_rate(self, &reading);
  guess = guess_split(self, &reading);
  set_epoch(&self->clock, &reading);
  if (reading.n_figures == 0) {
    /* A heading is short; a sentence that mentions a test set is not one. */
    self->heading = strlen(line) <= 60 && strpbrk(line, "0123456789") == NULL
                        ? reading.split
                        : PITON_SPLIT_UNSTATED;
    return;
  }

  for (guint i = 0; i < reading.n_figures; i++) {
    PitonFigure *figure = &reading.figures[i];

    if (figure->split == PITON_SPLIT_UNSTATED)
      figure->split = guess;
    if (figure->split == PITON_SPLIT_TRAIN && figure->metric != PITON_METRIC_THROUGHPUT)
      is_training = TRUE;
  }
  if (has_score(&reading))
    advance(self, &reading, is_training);
  for (PitonSplit split = 0; split < PITON_N_SPLITS; split++)
    add_figures(self, &reading, split);
  self->heading = PITON_SPLIT_UNSTATED;
}

PitonMetrics *piton_metrics_new(void) {
  PitonMetrics *self = g_new0(PitonMetrics, 1);

  for (PitonMetric metric = 0; metric < PITON_N_METRICS; metric++) {
    for (PitonSplit split = 0; split < PITON_N_SPLITS; split++)
      self->series[metric][split].curve = piton_curve_new();
  }
  self->clock = (Clock){.epoch = -1, .step = -1, .total = -1, .step_epoch = -1};
  self->heading = PITON_SPLIT_UNSTATED;
  return self;
}

void piton_metrics_free(PitonMetrics *self) {
  for (PitonMetric metric = 0; metric < PITON_N_METRICS; metric++) {
    for (PitonSplit split = 0; split < PITON_N_SPLITS; split++)
      piton_curve_free(self->series[metric][split].curve);
  }
  g_free(self);
}

void piton_metrics_fill_curves(const PitonMetrics *self, PitonCurves *curves) {
  *curves = (PitonCurves){
      .throughput_unit = self->throughput_unit,
      .diverged = self->diverged,
      .divergence = self->divergence,
  };
  for (PitonMetric metric = 0; metric < PITON_N_METRICS; metric++) {
    for (PitonSplit split = 0; split < PITON_N_SPLITS; split++)
      curves->points[metric][split] = piton_curve_dup_points(self->series[metric][split].curve);
  }
  /* A fifth leaves room for several ranks that each print every step. */
  for (PitonAxis axis = 0; axis < PITON_AXIS_REPORT; axis++)
    curves->has_axis[axis] = !self->is_broken[axis] && self->clock.x[axis] > 0 &&
                             self->n_moves[axis] * 5 >= self->n_losses;
  curves->has_axis[PITON_AXIS_REPORT] = TRUE;
}

void piton_curves_clear(PitonCurves *self) {
  for (PitonMetric metric = 0; metric < PITON_N_METRICS; metric++) {
    for (PitonSplit split = 0; split < PITON_N_SPLITS; split++)
      g_clear_pointer(&self->points[metric][split], g_array_unref);
  }
}

gboolean piton_curves_has_metric(const PitonCurves *self, PitonMetric metric) {
  for (PitonSplit split = 0; split < PITON_N_SPLITS; split++) {
    if (self->points[metric][split]->len > 0)
      return TRUE;
  }
  return FALSE;
}

PitonAxis piton_curves_choose_axis(const PitonCurves *self, const PitonCurves *other) {
  PitonAxis axis = 0;

  while (!self->has_axis[axis] || (other != NULL && !other->has_axis[axis]))
    axis++;
  return axis;
}
