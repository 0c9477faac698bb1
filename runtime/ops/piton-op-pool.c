#include "runtime/ops/piton-op-private.h"
#include "runtime/ops/piton-window.h"

/* Padding lets a kernel outgrow its input. By more than this, the work would have no bound. */
#define MOST_TAPS_PER_ELEMENT 8
#define MOST_SPARE_TAPS 65536

enum {
  MAXIMUM,
  AVERAGE,
  NORM
};

static gboolean pool_shape(PitonCall *call, GError **error) {
  const PitonShape *x = &call->inputs[0].shape;
  PitonWindow window;
  PitonShape shape;
  gint64 taps;

  if (piton_call_get_list(call, "kernel_shape", PITON_OP_ANY).count == 0)
    return piton_bad_attr(call, "kernel_shape", error);
  if (!piton_window_read(call, NULL, &window, error))
    return FALSE;
  taps = piton_shape_count(
      &(PitonShape){3, {window.axes[0].kernel, window.axes[1].kernel, window.axes[2].kernel}});
  if (taps < 0 ||
      taps - MOST_SPARE_TAPS > MOST_TAPS_PER_ELEMENT * piton_shape_count_range(x, 2, x->rank))
    return piton_bad_attr(call, "kernel_shape", error);
  shape = piton_window_get_output(&window, x->dims[0], x->dims[1]);
  piton_call_set_output(call, 1, PITON_DTYPE_I64, &shape);
  return piton_call_set_shape(call, &shape);
}

/* A position in a plane, counted with the first axis running fastest. */
static gint64 to_column_major(const PitonWindow *window, gint64 at) {
  gint64 result = 0;

  for (int i = window->rank - 1; i >= 0; at /= window->axes[i--].input)
    result = result * window->axes[i].input + at % window->axes[i].input;
  return result;
}

static gboolean pool_run(const PitonCall *call, GError **error) {
  const PitonTensor *x = &call->inputs[0];
  PitonTensor *indices = piton_call_get_output(call, 1);
  gint64 plane_size = piton_span_around(&x->shape, 1, 2).inner;
  PitonSpan out = piton_span_around(&call->outputs[0].shape, 1, 2);
  gboolean counts_padding = piton_call_get_int(call, "count_include_pad", 0) != 0;
  gboolean by_columns = piton_call_get_int(call, "storage_order", 0) != 0;
  double order = (double)piton_call_get_int(call, "p", 2);
  int kind = call->op->variant;
  PitonWindow window;

  if (!piton_window_read(call, NULL, &window, error))
    return FALSE;
  for (gint64 i = 0; i < out.outer * out.length * out.inner; i++) {
    gint64 plane = i / out.inner * plane_size;
    double result = kind == MAXIMUM ? -INFINITY : 0;
    double count = 0;
    gint64 best = 0;

    for (gint64 tap = 0; tap < piton_window_count_taps(&window); tap++) {
      gint64 at = piton_window_locate(&window, i % out.inner, tap);
      double value = at >= 0 ? piton_tensor_get_real(x, plane + at) : 0;

      if (kind != MAXIMUM) {
        result += kind == AVERAGE ? value : pow(fabs(value), order);
      } else if (at >= 0 && value > result) {
        result = value;
        best = at;
      }
      count += at >= 0 || (counts_padding && at == PITON_WINDOW_PADDING);
    }
    if (kind != MAXIMUM)
      result = kind == AVERAGE ? result / count : pow(result, 1 / order);
    piton_tensor_set_real(&call->outputs[0], i, result);
    if (indices != NULL)
      piton_tensor_set_int(indices, i,
                           plane + (by_columns ? to_column_major(&window, best) : best));
  }
  return TRUE;
}

const PitonOp piton_ops_pool[] = {
    {"AveragePool", pool_shape, pool_run, 1, 1, AVERAGE},
    {"LpPool", pool_shape, pool_run, 1, 1, NORM},
    {"MaxPool", pool_shape, pool_run, 1, 1, MAXIMUM, PITON_OP_MOVES, .extra_outputs = 1},
    {NULL},
};
