/* Penalised models. Usage: lasso MROZ VETERAN FOLDER
   A cross-validated logistic lasso is judged on test rows by its ROC curve. A penalised Cox model
   follows. Three pictures are written to the folder. */
#include "show.h"

enum { COLUMNS = 12 };

/* Every second row, from the first or the second. */
static mills_vector half(mills_vector all, size_t first) {
  return (mills_vector){all.data + first, (all.len + 1 - first) / 2, 2};
}

static void who_works(const csv *file, const mills_options *options, const char *folder) {
  const char *names[COLUMNS] = {"nwifeinc", "educ", "exper",    "expersq",  "age",     "kidslt6",
                                "kidsge6",  "city", "motheduc", "fatheduc", "huseduc", "unemp"};
  static double storage[COLUMNS][MAX_ROWS];
  mills_matrix x = csv_matrix(file, names, COLUMNS, storage);
  mills_vector y_train = half(csv_vector(file, "lfp"), 0),
               y_test = half(csv_vector(file, "lfp"), 1);
  mills_matrix x_train = {x.data, y_train.len, COLUMNS, 2, x.col_stride, names};
  mills_matrix x_test = {x.data + 1, y_test.len, COLUMNS, 2, x.col_stride, names};

  mills_path *path;
  check(mills_elastic_net(&y_train, &x_train, MILLS_FAMILY_BINOMIAL, 1, options, &path, &error));
  puts(mills_path_summary(path));
  double lambda = mills_path_statistic(path, "lambda_1se");
  show("Who works?", mills_path_selected(path, lambda, &table, &error));

  static double chances[MAX_ROWS];
  mills_data *test = mills_data_new();
  mills_data_set_x(test, &x_test);
  check(mills_path_predict(path, test, lambda, NULL, chances, y_test.len, NULL, &error));
  mills_roc *roc;
  check(mills_roc_curve(&y_test, &(mills_vector){chances, y_test.len, 1}, NULL, &roc, &error));
  show("On the test rows", mills_roc_statistics(roc, &table, &error));
  show("At Youden's threshold", mills_roc_youden(roc, &table, &error));

  save(folder, "path", mills_path_svg(path, &picture, &error));
  save(folder, "validation", mills_path_validation_svg(path, &picture, &error));
  save(folder, "roc", mills_roc_svg((const mills_roc *[]){roc}, 1, NULL, &picture, &error));
  mills_roc_free(roc);
  mills_data_free(test);
  mills_path_free(path);
}

static void who_survives(const csv *file, const mills_options *options) {
  const char *names[] = {"test",  "smallcell", "adeno", "large",
                         "karno", "diagtime",  "age",   "prior"};
  static double storage[8][MAX_ROWS];
  mills_matrix x = csv_matrix(file, names, 8, storage);
  mills_vector time = csv_vector(file, "time"), event = csv_vector(file, "event");
  mills_path *path;
  check(mills_elastic_net_cox(&time, &event, &x, 0.5, options, &path, &error));
  show("Log hazard ratios in lung cancer",
       mills_path_selected(path, mills_path_statistic(path, "lambda_min"), &table, &error));
  mills_path_free(path);
}

int main(int argc, char **argv) {
  require(argc == 4, "usage: lasso MROZ VETERAN FOLDER");
  static csv women, veterans;
  csv_read(&women, argv[1]);
  csv_read(&veterans, argv[2]);
  mills_options *options = mills_options_new();
  mills_options_set_random_folds(options, 10, 2024);
  mills_options_set_lambda_count(options, 30);
  who_works(&women, options, argv[3]);
  who_survives(&veterans, options);
  mills_options_free(options);
  return EXIT_SUCCESS;
}
