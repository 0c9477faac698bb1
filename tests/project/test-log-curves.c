#include "project/logs/piton-log.h"
#include "project/logs/piton-scale.h"
#include "tests/support/piton-test.h"

#include <math.h>

/* The axis, and then each curve as "name x:y x:y". */
static char *describe(const char *text) {
  static const char *const axes[] = {"epoch", "step", "report"};
  static const char *const splits[] = {"", "val-", "test-"};
  static const char *const units[] = {"", "", "steps/s", "tokens/s", "samples/s"};
  g_autoptr(PitonLog) log = piton_log_new("/p");
  g_autoptr(PitonLogSnapshot) snapshot = NULL;
  const PitonCurves *curves;
  PitonAxis axis;
  GString *out;

  piton_log_write(log, text, strlen(text));
  piton_log_finish(log);
  snapshot = piton_log_take_snapshot(log);
  curves = &snapshot->curves;
  axis = piton_curves_choose_axis(curves, NULL);
  out = g_string_new(axes[axis]);
  for (guint i = 0; i < PITON_N_METRICS * PITON_N_SPLITS; i++) {
    const char *const names[] = {"loss", "acc", units[curves->throughput_unit]};
    const GArray *points = curves->points[i / PITON_N_SPLITS][i % PITON_N_SPLITS];

    if (points->len > 0)
      g_string_append_printf(out, "; %s%s", splits[i % PITON_N_SPLITS], names[i / PITON_N_SPLITS]);
    for (guint j = 0; j < points->len; j++)
      g_string_append_printf(out, " %.4g:%.4g", g_array_index(points, PitonPoint, j).x[axis],
                             g_array_index(points, PitonPoint, j).y);
  }
  if (curves->diverged)
    g_string_append_printf(out, "; diverged %g", curves->divergence.x[axis]);
  return g_string_free(out, FALSE);
}

/* Each in the form that its library prints, with figures that are easy to follow. */
static const struct {
  const char *name, *log, *expected;
} cases[] = {
    {"keras",
     "Epoch 1/2\n\r\033[1m1/2\033[0m ━━━━ \033[1m1s\033[0m 500ms/step - accuracy: 0.5000 - loss: "
     "0.9000\b\b\b\r2/2 ━━━━ 1s 2ms/step - accuracy: 0.6000 - loss: 0.8000 - val_accuracy: 0.7700 "
     "- val_loss: 0.5900\nEpoch 2/2\n2/2 ━━━━ 0s 4ms/step - accuracy: 0.8000 - loss: 0.5000\n"
     "7/7 ━━━━ 0s 1ms/step - accuracy: 0.9100 - loss: 0.3300\n",
     "epoch; loss 0.5:0.9 1:0.8 2:0.5; val-loss 1:0.59; test-loss 2:0.33; acc 0.5:50 1:60 2:80; "
     "val-acc 1:77; test-acc 2:91; steps/s 0.5:2 1:500 2:250; test-steps/s 2:1000"},
    {"mindspore",
     "epoch: 1 step: 5, loss is 0.64\nepoch: 1 step: 10, loss is 0.6\n"
     "Eval result: epoch 1, metrics: {'accuracy': 0.8825}\n"
     "Train epoch time: 200.0 ms, per step time: 20.0 ms\nepoch: 2 step: 5, loss is 0.5\n",
     "step; loss 5:0.64 10:0.6 15:0.5; val-acc 10:88.25; steps/s 10:50"},
    {"steps-from-zero",
     "epoch 0 step 0 loss 0.4\nepoch 0 step 1 loss 0.3\n"
     "epoch 1 step 0 loss 0.2\nepoch 1 step 1 loss 0.1\n",
     "step; loss 0:0.4 1:0.3 2:0.2 3:0.1"},
    {"tqdm",
     "\rLoading:  40%|██   | 2/5 [00:00<00:00,  3.00it/s]\n"
     "\rEpoch 1:  50%|██  | 1/2 [00:00<00:00,  9.00it/s, loss=1]"
     "\rEpoch 1:  50%|██  | 1/2 [00:00<00:00,  9.00it/s, loss=0.8]"
     "\rEpoch 1: 100%|████| 2/2 [00:00<00:00,  2.00s/it, loss=0.5]\n",
     "epoch; loss 0.5:0.8 1:0.5; steps/s 0.5:9 1:0.5"},
    {"lightning",
     "\rEpoch 0: 100%|██| 2/2 [00:00<00:00, 20.00it/s, v_num=3, train_loss=0.700]"
     "\rEpoch 0: 100%|██| 2/2 [00:00<00:00, 20.00it/s, v_num=3, train_loss=0.700, val_loss=0.600]"
     "\rEpoch 0:   0%|  | 0/2 [00:00<?, ?it/s, v_num=3, train_loss=0.700, val_loss=0.600]"
     "\rEpoch 1:   0%|  | 0/2 [00:00<?, ?it/s, v_num=3, train_loss=0.700, val_loss=0.600]"
     "\rEpoch 1:  50%|█ | 1/2 [00:00<00:00, 30.00it/s, v_num=3, train_loss=0.500, val_loss=0.600]",
     "epoch; loss 1:0.7 1.5:0.5; val-loss 1:0.6; steps/s 1:20 1.5:30"},
    {"hugging-face",
     "\r 50%|█ | 2/4 [00:00<00:00, 80.00it/s]\r                                      \r"
     "{'loss': 0.69, 'grad_norm': 0.5, 'learning_rate': 4.6875e-05, 'epoch': 0.5}\n"
     "{'loss': 0.6, 'grad_norm': 0.3, 'learning_rate': 4e-05, 'epoch': 1.0}\n"
     "{'eval_loss': 0.65, 'eval_accuracy': 0.5, 'eval_runtime': 0.0116, 'epoch': 1.0}\n",
     "epoch; loss 0.5:0.69 1:0.6; val-loss 1:0.65; val-acc 1:50; steps/s 0.5:80"},
    {"torchvision",
     "Epoch: [0]  [1/4]  eta: 0:01:50  lr: 0.1  img/s: 185.5  loss: 7.2180 (7.2180)  acc1: 0.5000 "
     "(0.5000)  acc5: 9.0000 (9.0000)  time: 27.6041  data: 1.9372  max mem: 3617\n"
     "Epoch: [0]  [3/4]  eta: 0:00:08  lr: 0.1  img/s: 200.0  loss: 6.0000 (6.6000)  acc1: 2.0000 "
     "(1.2500)  acc5: 9.0000 (9.0000)  time: 2.1000  data: 0.0049\nEpoch: [0] Total time: 0:00:50\n"
     "Test:   [ 0/20]  eta: 0:00:18  loss: 5.0000 (5.0000)  acc1: 4.0000 (4.0000)  time: 0.9\n"
     "Test:  Acc@1 3.500 Acc@5 11.000\n",
     "epoch; loss 0.25:7.218 0.75:6; test-loss 0.75:5; acc 0.25:0.5 0.75:2; test-acc 0.75:3.5; "
     "samples/s 0.25:185.5 0.75:200"},
    {"pytorch-mnist",
     "Train Epoch: 1 [0/600 (0%)]\tLoss: 2.3\nTrain Epoch: 1 [300/600 (50%)]\tLoss: 1.5\n"
     "\nTest set: Average loss: 0.05, Accuracy: 9800/10000 (98%)\n",
     "epoch; loss 0:2.3 0.5:1.5; test-loss 0.5:0.05; test-acc 0.5:98"},
    {"once-an-epoch",
     "  Epoch 1/2: loss=2.5000, throughput=812.5 img/s, avg batch time=39.1ms\n"
     "  Epoch 2/2: loss=2.0000, throughput=1,204.0 img/s, avg batch time=26.6ms\n",
     "epoch; loss 1:2.5 2:2; samples/s 1:812.5 2:1204"},
    {"chinese", "第1轮 损失：0.9，准确率：60%\n第2轮 损失：0.4，准确率：85%\n",
     "epoch; loss 1:0.9 2:0.4; acc 1:60 2:85"},
    {"no-counter", "loss: tensor(0.9000, grad_fn=<NllLossBackward0>)\nloss: 5e-1\n",
     "report; loss 1:0.9 2:0.5"},
    {"parts-of-a-loss",
     "iter 1 loss_cls: 0.2 loss_box: 0.3 loss: 0.5\niter 2 loss_cls: 0.1 loss: 0.4\n",
     "step; loss 1:0.5 2:0.4"},
    {"nan", "step 1 loss 0.5\nstep 2 loss nan\nstep 3 loss inf\n", "step; loss 1:0.5; diverged 2"},
    {"not-figures",
     "loss_scale: 65536\nbest loss: inf\nbest_val_loss=inf\nlr=0.1 loss_weight=0.5\n"
     "packet loss 3 times\nloss function: nanmean\n混合精度: 16\n[1/1] train: python train.py\n",
     "report"},
};

static void test_case(gconstpointer data) {
  g_autofree char *found = describe(cases[GPOINTER_TO_UINT(data)].log);

  g_assert_cmpstr(found, ==, cases[GPOINTER_TO_UINT(data)].expected);
}

static void test_long_curve(void) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(3);

  for (guint round = 0; round < 8; round++) {
    g_autoptr(PitonCurve) curve = piton_curve_new();
    g_autoptr(GArray) kept = NULL;
    g_autoptr(GArray) drawn = NULL;
    int count = g_rand_int_range(rand, 2, 100000);
    int spike = g_rand_int_range(rand, 0, count);
    guint spikes = 0;

    for (int i = 0; i < count; i++)
      piton_curve_add(curve, &(PitonPoint){{i, i, i}, i == spike ? 50 : g_rand_double(rand)});
    kept = piton_curve_dup_points(curve);
    drawn = piton_points_merge(kept, PITON_AXIS_STEP, count / 100.0);
    g_assert_cmpuint(kept->len, <=, PITON_CURVE_MAX_POINTS);
    g_assert_cmpuint(drawn->len, <=, 201);
    for (guint i = 0; i < drawn->len; i++) {
      const PitonPoint *point = &g_array_index(drawn, PitonPoint, i);

      g_assert_true(i == 0 || point->x[0] > point[-1].x[0]);
      spikes += point->y == 50 && point->x[0] == spike;
    }
    g_assert_cmpuint(spikes, ==, 1);
    g_assert_cmpfloat(g_array_index(drawn, PitonPoint, drawn->len - 1).x[0], ==, count - 1);
  }
}

static void test_round_ticks(void) {
  PitonScale scale = {0.13, 2.31};
  g_autofree char *second = NULL;

  piton_scale_fit(&scale, 5, FALSE);
  second = piton_scale_format_tick(&scale, 1);
  g_assert_cmpstr(second, ==, "0.5");
  g_assert_cmpuint(scale.n_ticks, ==, 6);
}

static void test_any_scale(void) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(5);

  for (guint round = 0; round < 5000; round++) {
    double a = g_rand_double_range(rand, -1, 1) * pow(10, g_rand_int_range(rand, -320, 309));
    double b = round % 3 == 0 ? a : a * g_rand_double_range(rand, -1, 1);
    PitonScale scale = PITON_SCALE_EMPTY;

    piton_scale_include(&scale, a);
    piton_scale_include(&scale, b);
    piton_scale_fit(&scale, 5, round % 2 == 0);
    g_assert_cmpuint(scale.n_ticks, >=, 2);
    g_assert_cmpuint(scale.n_ticks, <=, 8);
    g_assert_true(isfinite(piton_scale_locate(&scale, a)));
    if (fabs(a) < 1e299)
      g_assert_cmpfloat(fabs(CLAMP(a, scale.low, scale.high) - a), <=, scale.step / 1000);
  }
}

static void test_step_lines(void) {
  static const char text[] = "[1/2] 精度比对: 与原始模型一致（余弦 0.999999）\n[1/2] loss: 0.5\n";

  for (guint knows_steps = 0; knows_steps <= 1; knows_steps++) {
    g_autoptr(cJSON) steps = cJSON_Parse("[{\"title\": \"精度比对\"}, {\"title\": \"b\"}]");
    g_autoptr(PitonLog) log = piton_log_new("/p");
    g_autoptr(PitonLogSnapshot) snapshot = NULL;

    piton_log_set_steps(log, knows_steps ? steps : NULL);
    piton_log_write(log, text, strlen(text));
    snapshot = piton_log_take_snapshot(log);
    g_assert_cmpint(piton_curves_has_metric(&snapshot->curves, PITON_METRIC_ACCURACY), ==,
                    !knows_steps);
    g_assert_true(piton_curves_has_metric(&snapshot->curves, PITON_METRIC_LOSS));
  }
}

int main(int argc, char **argv) {
  piton_test_init(&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = g_strconcat("/log-curves/", cases[i].name, NULL);

    g_test_add_data_func(path, GUINT_TO_POINTER(i), test_case);
  }
  g_test_add_func("/log-curves/long-curve", test_long_curve);
  g_test_add_func("/log-curves/step-lines", test_step_lines);
  g_test_add_func("/log-curves/round-ticks", test_round_ticks);
  g_test_add_func("/log-curves/any-scale", test_any_scale);
  return g_test_run();
}
