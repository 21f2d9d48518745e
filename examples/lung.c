/* Survival with advanced lung cancer (Loprinzi et al. 1994). Usage: lung FILE FOLDER
   It prints a Cox model and its checks, and writes three pictures to the folder. */
#include "show.h"

int main(int argc, char **argv) {
  require(argc == 3, "usage: lung FILE FOLDER");
  static csv file;
  csv_read(&file, argv[1]);
  mills_vector time = csv_vector(&file, "time"), event = csv_vector(&file, "event");
  mills_vector female = csv_vector(&file, "female");
  const char *names[] = {"age", "female", "ph_ecog", "wt_loss"};
  static double storage[4][MAX_ROWS];
  mills_matrix x = csv_matrix(&file, names, 4, storage);

  mills_fit *fit;
  check(mills_cox(&time, &event, &x, NULL, &fit, &error));
  puts(mills_fit_summary(fit));

  /* A fit holds none of its rows, so what follows is given them again. */
  mills_data *data = mills_data_new();
  mills_data_set_time(data, &time);
  mills_data_set_event(data, &event);
  mills_data_set_x(data, &x);
  show("Are the hazards proportional?",
       mills_fit_ph_test(fit, data, MILLS_TRANSFORM_KM, NULL, &table, &error));
  show("Concordance", mills_fit_concordance(fit, data, NULL, &table, &error));
  show("Men against women", mills_logrank(&time, &event, &female, NULL, &table, &error));

  /* Two women of 60 who have lost 10 pounds: one without symptoms, one in bed for part of the day.
   */
  double patients[] = {60, 1, 0, 10, 60, 1, 2, 10};
  mills_data *profiles = mills_data_new();
  mills_data_set_x(profiles, &(mills_matrix){patients, 2, 4, 4, 1, names});
  show("Median survival, in days",
       mills_fit_quantiles(fit, data, profiles, 0.5, NULL, &table, &error));

  const char *scores[] = {"ECOG 0", "ECOG 2"}, *sexes[] = {"Men", "Women"};
  check(mills_fit_curves(fit, data, profiles, NULL, &table, &error));
  save(argv[2], "predicted", mills_table_svg(table, NULL, scores, 2, &picture, &error));
  mills_table_free(table);
  check(mills_kaplan_meier(&time, &event, &female, NULL, &table, &error));
  save(argv[2], "observed",
       mills_table_svg(table, "Kaplan-Meier curves", sexes, 2, &picture, &error));
  mills_table_free(table);
  save(argv[2], "schoenfeld",
       mills_fit_schoenfeld_svg(fit, data, 1, MILLS_TRANSFORM_KM, NULL, &picture, &error));

  mills_data_free(profiles);
  mills_data_free(data);
  mills_fit_free(fit);
  return EXIT_SUCCESS;
}
