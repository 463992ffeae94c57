#pragma once

#include <array>
#include <cstddef>

// Every tunable of the default method in a box. Each comment says what its field is for. Unless it
// also derives the value, that value was chosen on the benchmarks.
//
// Lengths and volumes are those of the unit cube. f is a latent field, whose prior variance is 2.
// Penalties are in nats. The fields are not checked, since only tests and tuners can set them.

namespace s2learn {

// How a LatentField is fitted by expectation propagation.
struct FitParameters {
  // A field has at most max_rank·(dimension − 1)^exponent centres, and never over 256. A surface in
  // more dimensions takes more to pin down. One with margins may always have 256.
  double max_rank = 96;
  double max_rank_exponent = 0.6;
  // A fresh fit takes centres until the variance that they miss is this share of the blur's, which
  // then hides it.
  double residual_share_of_blur = 0.03;
  // A later example becomes a centre if the others miss this share of its answer's variance.
  double new_centre_share = 0.01;

  // With flips there are several modes. Sharpening through these blurs leads to the broadest.
  std::array<double, 4> annealing_blurs{0.5, 0.1, 0.02, 0.004};
  // A fresh fit stops after this many sweeps, or after one that moves f by less than this many
  // deviations. Most fits are rivals that get thrown away.
  int max_sweeps = 6;
  double sweep_tolerance = 0.3;
  // A step that would move f by fewer deviations than this is skipped, which saves its update.
  double step_tolerance = 0.02;
  // The share of a step that is taken when there are flips, since full steps can oscillate.
  double damping = 0.7;
  // An outlier adds at most this share to the variance, or the other cavities would turn improper.
  double max_widening = 0.3;

  // A new example puts out of date the sites most related to it, and this many are revisited.
  int revisits = 16;
  // After every so many of those, one more is revisited in rotation, so that none goes stale.
  int revisits_per_rotation = 2;
  // Relatedness is weighted by the chance that an example is on the wrong side, but at least by
  // this, so that those which look safe still count.
  double min_revisit_weight = 0.02;

  // A fit has diverged when it contradicts an example that it last agreed with this firmly.
  double firm_agreement = 0.9;
  // A noisy fit may contradict this many, since it can take them for wrong answers.
  int contradictions_under_noise = 2;
};

// Which Hyperparameters are allowed, and how likely they are. For noise, see NoiseParameters.
struct PriorParameters {
  // The usual length, in diagonals of the cell, so that a field bends about once in it.
  double usual_length = 0.9;
  // Two options are 1 apart. At this length their fields differ by about a third of a deviation.
  // The penalty, × (log of length over it)², is weak, since options may be twins or have nothing
  // alike.
  double usual_option_length = 3;
  double option_length_penalty = 0.4;
  // Lengths stay within these factors of the usual, which keeps the search from running away.
  double max_shortening = 150;
  double max_lengthening = 35;
  // × (the mean log of length over the usual)²: weak, since boundaries come in all sizes.
  double length_penalty = 1.5;
  // × the squared spread of those logs over the axes: strong, so that no axis is ignored by chance.
  double unevenness_penalty = 14;
  // For letting the longest axes go as long as they like, and for each such axis. Those that matter
  // are then as likely to be alike as if the others were not there.
  double ignoring_penalty = 3;
  double ignored_axis_penalty = 0.5;
  // Under flips, lengths that are too long hide a region for good, so the usual log falls by this.
  double shortening_under_flips = 0.5;
  // For Matérn 1/2, which can fit anything and predicts little.
  double roughest_penalty = 1;

  // Less flip or blur than this counts as none, so that a search can arrive at an exact fit.
  double min_flip = 0.005;
  double min_blur = 1e-5;
  // Near a flip rate of ½, or a blur as large as f, answers would say nothing.
  double max_flip = 0.42;
  double max_blur = 1;
};

// How rival Hyperparameters are drawn. A step is the log of a factor.
struct ProposalParameters {
  // A step is normal with this deviation, and then pushed from zero: a tiny one wastes a fit.
  double step_deviation = 0.6;
  double min_step = 0.15;

  // The chance of varying the noise, while there may be any.
  double noise_chance = 0.27;
  // Next, that of varying how alike the options of one axis are, if there are any.
  double option_chance = 0.2;
  // Otherwise a uniform draw picks the first move whose bound it is below, or else one axis's
  // length. Restarts get more turns under flips, and slopes above two dimensions.
  double stretch_below = 0.25;
  double smoothness_below = 0.58;
  double smoothness_below_under_flips = 0.48;
  double restart_below = 0.65;
  double slopes_below = 0.7;
  double slopes_below_in_many_dimensions = 0.85;

  // Above two dimensions, this share of the moves of one axis ignores it or heeds it again. An
  // ignored axis is longer than the shortest by this step, or by half of it to count as such.
  double toggle_share = 0.8;
  double ignoring_step = 3;
  // This share of the moves by slopes goes on to ignore the flattest axes.
  double sparse_share = 0.7;

  // A rougher field needs longer lengths to draw the same boundary: this step for each grade of
  // smoothness, give or take this deviation.
  double step_per_smoothness = 0.25;
  double smoothness_step_deviation = 0.35;
  // A restart is made supple by shortening the usual lengths: by this step and a half-normal one.
  double restart_step = 0.6;
  double restart_step_deviation = 0.8;
  // When one axis takes a step, all give back this share of it between them, so that the move
  // mostly changes the lengths' ratios.
  double axis_step_offset = 0.5;

  // Slopes are measured at up to this many examples, to bound the cost.
  std::size_t slope_examples = 48;
  // They are only a guide, so each length goes a random part of the way, from the first share to
  // the sum of both, and the way is capped at the last step.
  double min_slope_share = 0.15;
  double slope_share_range = 0.6;
  double max_slope_step = 2;

  // The chance that a move of the noise varies the blur, and not the flip rate.
  double blur_chance = 0.5;
  // Either is dropped with this chance, which is the way back to an exact fit. Otherwise it takes
  // this share of a step.
  double drop_noise_chance = 0.2;
  double noise_step_share = 0.8;
  // The chance of drawing the blur afresh. It is drawn between f's deviation and the larger of this
  // blur and this many deviations, since a fit may have narrowed onto chance runs of answers.
  double fresh_blur_chance = 0.3;
  double fresh_blur_reach = 0.1;
  double fresh_blur_deviations = 2;
  // Blur and flips explain the same errors, so a new blur cuts the flip rate with this chance: to
  // zero with the next, or else by the factor.
  double cut_flip_chance = 0.7;
  double cut_flip_to_zero_chance = 0.6;
  double cut_flip_factor = 0.5;
  // A fit without flips has bent itself round them, so the first flip rate comes with a restart
  // with this chance. It is log-normal, with this median and deviation.
  double first_flip_restart_chance = 0.7;
  double first_flip = 0.1;
  double first_flip_deviation = 0.5;
};

// When a PairClassifier tries rival Hyperparameters, and how it judges them. A trial is one fit.
struct SearchParameters {
  // Effort is 1 while answers are few and each is worth more thought, and then falls to this.
  double min_effort = 0.03;
  // Noise has more to tune, and makes each trial less decisive.
  double effort_factor_under_noise = 3;
  // The best hyperparameters drift as the examples multiply. At full effort each example earns
  // trials_per_e_fold / (examples + trial_offset) trials.
  double trials_per_e_fold = 60;
  double trial_offset = 10;
  // Beyond this many axes it is hard to find those that matter, and the trials grow as this power
  // of the dimension.
  double easy_dimension = 6;
  double trials_exponent = 1.5;
  // Trials are saved up to this many, so that they share the sweep that comes before them.
  double min_trials_at_once = 2;
  // So many rivals are drawn from one field and fitted side by side, however many threads there
  // are. With more, the search would climb more slowly.
  int trials_abreast = 2;

  // An answer less likely than this makes the leaf's candidates stale.
  double unexpected_chance = 0.03;
  // After one less likely than this the best hyperparameters can jump. It earns trials for each nat
  // of surprise, up to a limit, at no less than this effort.
  double surprising_chance = 0.003;
  double trials_per_nat = 0.5;
  double max_surprise_trials = 8;
  double min_surprise_effort = 0.15;

  // Trials for a new patch, at full effort and at least, since its cell has a new scale.
  double new_patch_trials = 8;
  double min_new_patch_trials = 2;
  // Trials for a class that is new to a patch: few, since it has a single example.
  int new_class_trials = 1;
  // Both are multiplied by this for a pair of classes with no hyperparameters to inherit.
  int cold_start_factor = 4;
  // Trials after the verdict on noise has changed, which leaves the old lengths a poor guide.
  int noise_change_trials = 8;
  // A coin scores −0.69 an example. A new fit whose leave-one-out score is below this cannot fit
  // the examples at all, and gets some more rounds of trials.
  double hopeless_score = -0.75;
  int rescue_rounds = 4;
  int trials_per_rescue = 3;

  // The weight of leave-one-out against evidence, in the whole cube and in a smaller cell, where
  // evidence favours rough fields. It is lowered once noise is likely.
  double leave_one_out_weight_in_cube = 0.25;
  double leave_one_out_weight_in_cell = 0.7;
  double leave_one_out_discount_under_noise = 0.25;
  // That bias grows without limit as the boundary gets finer. So in a smaller cell a rival is
  // vetoed if its leave-one-out loss is over veto_factor times the present one, plus veto_slack.
  double veto_factor = 1.3;
  double veto_slack = 2;
};

// How a Regression is tuned, and how a ValueFit chooses between its regressions.
struct ValueParameters {
  // The usual length is this share of that for signs, and lengths stay within this step of it.
  double value_length = 0.7;
  double max_length_step = 5;
  // × (the mean log of length over the usual)², and × the squared spread of those logs. Both are
  // weak, since margins say far more than signs.
  double value_length_penalty = 0.5;
  double value_unevenness_penalty = 0.3;
  // For each regression, and for a warp, which have hyperparameters to overfit with.
  double fit_penalty = 3;
  double warp_penalty = 3;
  // For trusting only one side, or only the margins that are near: within this share of the extreme
  // on their side.
  double partial_trust_penalty = 1;
  double near_penalty = 8;
  double near_share = 0.35;
  // A field is refused if its loss on the signs is over this factor times that of their own fit,
  // plus the slack. The factor is for exact margins, whose asks hug the boundary so closely that
  // both losses are largely luck.
  double sign_factor = 1.25;
  double sign_slack = 2;
  double least_sign_chance = 1e-3;  // so that no one sign decides

  // The nugget is the noise's variance over the field's. The least is at the edge of rounding,
  // where a polynomial is fitted best. Below the second it counts as none, and the third is a first
  // guess.
  double min_nugget = 1e-14;
  double exact_nugget = 1e-9;
  double first_nugget = 1e-3;
  double max_nugget = 10;
  // For noise before a check has shown any, and for none after. A check that agrees adds the second
  // for each margin, since roughness may look like noise.
  double nugget_penalty = 3;
  double penalty_per_check = 0.5;
  // A check agrees if it is within this share of the largest margin.
  double same_margin = 1e-6;
  // A blur above this is noise that matters.
  double material_blur = 1e-4;

  // Warps are tried from this many margins, with these powers.
  int min_warp_size = 5;
  std::array<double, 3> warp_powers{0, 0.5, 2};
  // A warp's gap is at least this share of the distance to the second margin or, for a power over
  // 1, to the first.
  double least_gap = 0.01;
  double least_power_gap = 1e-4;
  // The gap is sought on a grid of this many steps. The step is then halved so many times, if the
  // score is within the slack of the best.
  int warp_grid = 5;
  int warp_halvings = 6;
  double warp_slack = 2;

  // The regressions are tuned each time that the margins have grown by this share, at full effort,
  // and after one less likely than the second. They use up to this many, which bounds the time.
  double retune_growth = 0.04;
  double surprising_value = 1e-4;
  std::size_t max_tuned = 250;
  // Each track then tries this many rivals, or the second number in a new patch. One that lags the
  // best by the third has only the given share of its turns.
  int rivals = 1;
  int new_patch_rivals = 2;
  double hopeless_lag = 25;
  double hopeless_turns = 0.4;
  // The chances that a rival varies the nugget, takes another warp, or restarts. Otherwise it
  // varies the smoothness, and its lengths by this step a grade.
  double nugget_move = 0.2;
  double warp_move = 0.3;
  double restart_move = 0.25;
  double value_step_per_smoothness = 0.6;
  // A restart's lengths are shortened by this step, give or take the second.
  double restart_shift = 0.5;
  double restart_spread = 0.8;
  // Rprop takes this many steps, from this size, for a track's own settings and for a rival's.
  int own_steps = 4;
  double own_step = 0.08;
  int rival_steps = 7;
  double rival_step = 0.25;
  // The nugget's steps are this many times larger, and any step grows by the second while it gains.
  double nugget_step_factor = 4;
  double step_growth = 1.3;
};

// The prior and the moves of a Level.
struct LevelParameters {
  // The usual blur, the penalty × (log of the ratio to it)², and its bounds.
  double usual_blur = 0.33;
  double level_blur_penalty = 2;
  double min_level_blur = 1e-3;
  double max_level_blur = 3;
  // For any lapses, and their first rate.
  double lapse_penalty = 6;
  double usual_lapse = 0.02;
  // Levels up to this are mostly chosen for tasks of two choices, so a floor of ½ gets the bonus.
  double max_two_choice_level = 0.85;
  double two_choice_bonus = 5;
  // For each grade of smoothness below the Gaussian. Trials are too weak to show any roughness.
  double rough_penalty = 2;
  // The chances that a move varies the floor, or the lapses. Otherwise it varies the blur.
  double floor_move = 0.25;
  double lapse_move = 0.2;
  // A restart keeps its floor with this chance, since a wrong floor may be what it must escape.
  double keep_floor_chance = 0.5;

  // Each of these replaces the parameter that it names. A trial says very little, so a patch holds
  // more of them and exploring gains less.
  double level_roomy_factor = 10;
  double level_gain_share = 0.002;
  double level_min_share = 0.03;
  double level_max_empty_volume = 2;
  // Nor does it bound f as an exact answer does.
  double level_tail_thinning = 0.15;
  // Trials crowd where the chance is at the level, so "all is chance" has nearly the evidence of
  // the truth. Leave-one-out tells them apart, and a longer search with more restarts gets there.
  double level_leave_one_out_weight_in_cube = 0.5;
  double level_trials_per_e_fold = 120;
  double level_smoothness_below = 0.35;
  // A stimulus has a strength, which matters far more than its other settings.
  double level_unevenness_penalty = 4;
};

// When a PatchTree halves a cell, and how it takes a large table.
struct PatchTreeParameters {
  // A patch also learns from answers up to this share of its cell's side beyond each wall, so that
  // neighbours agree where they meet.
  double margin = 0.18;
  // A side this short is not halved, so that copies of one point cannot split a cell for ever.
  double min_side = 1e-5;
  // A patch holds capacity·(dimension − 1)^exponent answers. A surface in more dimensions takes
  // more to pin down.
  double capacity = 100;
  double capacity_exponent = 1.5;
  // It holds this many times more under noise, which takes more answers to average out, or if its
  // centres are under this share of its capacity, which makes answers cheap.
  double roomy_factor = 3;
  double low_rank_share = 0.5;
  // It never holds more than this, which bounds the time of one fit.
  double max_answers = 2000;
  // A patch with more classes than this is halved early, since each pair of them needs a fit.
  std::size_t max_classes = 30;

  // A full patch gets an inset in place of halves if this share of its answers is in a small box:
  // one that, with its sides stretched by the factor, has at most this share of the cell's volume.
  double inset_share = 0.75;
  double inset_stretch = 1.35;
  double max_inset_volume = 0.2;
  // Only a cell with this volume gets one, and there are no more than this many. In small cells any
  // boundary is a cluster, and insets would breed in one another's margins.
  double min_volume_for_inset = 0.05;
  std::size_t max_insets = 16;
  // The patch keeps those of the inset's answers that are this share of its diagonal apart.
  double inset_spacing = 0.25;

  // A call with more answers than this, and than all before it, is fitted in stages, for speed.
  std::size_t bulk_threshold = 20'000;
  // This many still go in one by one, to find hyperparameters for the stages to inherit.
  std::size_t bulk_warm_up = 1000;
};

// How Specks weighs the answers that differ from all around them.
struct SpeckParameters {
  // The flip rate of the noisy oracle that is weighed against an exact one.
  double flip = 0.07;
  // A trial lands in an empty ball with this volume over the number of answers, or more. Answers
  // that crowd along a boundary differ from their neighbours anyway.
  double min_loneliness = 0.15;
  // A speck is ringed by this many answers, and this many more for each axis, which the other side
  // of a boundary seldom does.
  std::size_t ring = 3;
  std::size_t ring_per_axis = 2;
  // Each answer that backs it cancels this many of them.
  std::size_t backing_weight = 3;
  // They are not all to one side of it: the mean cosine between their directions is below this.
  double max_mean_cosine = 0.03;
  // An answer that agrees with it, within this share of the gap in which it landed, is taken for
  // the same error.
  double same_speck = 0.15;
  // Added to the chance of hitting so small an island, so that no one speck is proof.
  double least_hit_chance = 1.5e-3;
};

// When and how a noisy fit is set against an exact one.
struct NoisyRivalParameters {
  // It is first made at this many answers, and again each time that they have grown by this factor.
  std::size_t first = 40;
  double growth = 1.4;
  // A large cell has at least this share of its tree's volume.
  double min_share_of_tree = 0.2;
  // Taken off the evidence in a cell that has been halved, where it favours noise as it does
  // rough fields.
  double handicap_in_half = 4;
  // The noisy fit has this flip rate, and this many trials to find its lengths.
  double tested_flip = 0.1;
  int trials = 8;
  // An exact rival gets more, since its lengths may have far to go.
  int exact_trials = 24;
  // Along a finely traced boundary, evidence cannot tell an exact oracle from a coin. So an exact
  // fit that predicts the answers this much better refutes noise, even once that was likely.
  double refuting_lead = 25;
};

// How NoiseInference decides whether answers can be wrong.
struct NoiseParameters {
  // A check is asked this far from the answer that it repeats, so that an exact oracle gives both
  // the same label and yet is never asked the very same point.
  double check_distance = 2e-9;
  // Checks that agree count against noise up to this many. More say nothing, since an oracle may
  // make the same error each time.
  int telling_checks = 4;
  // The evidence of the specks and the noisy rival that makes noise likely.
  double convincing_evidence = 7;
  // Repeats are asked of an oracle that is said to be noisy until it is this unlikely that they
  // would all have agreed.
  double min_chance_of_agreement = 0.02;
  // Checks go on ever more rarely, in case that was wrong: this many for each doubling of the
  // answers, counted from this many answers.
  double checks_per_doubling = 1.5;
  double answers_before_checks = 12;
  // Only an answer that the others agree with less than this is worth a check.
  double suspect_agreement = 0.25;
  // Checks stop once asks gain less than this. Noise cannot hide when the boundary is known so
  // finely, and a check could land across it.
  double min_gain_for_checks = 1e-7;
  // The least effort for a table with no checks in it, where only the fits can find the noise.
  double min_effort_unchecked = 0.4;

  // The flip rate that is expected of a noisy oracle, and the penalty × (log of the ratio to it)².
  double usual_flip = 0.13;
  double unusual_flip_penalty = 1;
  // × the flip rate beyond high_flip. With few answers, "one class and many flips" would explain
  // anything.
  double high_flip_penalty = 50;
  double high_flip = 0.2;
  // For any blur, which is one more thing to fit.
  double blur_penalty = 1.5;
  // For an exact fit, once noise is likely.
  double exact_fit_penalty = 3;
  // For a noisy fit before then, with this many times as much again for each check passed.
  double unproven_noise_penalty = 4;
  double penalty_growth_per_check = 2;
  // And × the log of the number of pairs of classes, each of which could raise a false alarm.
  double penalty_per_log_pairs = 3;

  // An oracle is much alike everywhere, so a running mean of the flip rates of cells that were
  // halved replaces the usual one. This is the weight of the latest.
  double typical_flip_weight = 0.3;
  // × (log of the flip rate over that mean)².
  double flip_drift_penalty = 6;
  // Added to the flip rates in both, so that blur alone still counts as noise.
  double flip_offset = 0.01;
};

// How the expected error is sampled and summed.
struct DoubtParameters {
  // Where the class is looked up along a line. A region thinner than one stride can be missed.
  int stops_per_line = 8;
  // A crossing is refined until f falls to this share of its size at the stops, or for this many
  // steps, to bound the cost.
  double crossing_tolerance = 1e-7;
  int max_crossing_steps = 12;
  // Slices of an integer axis that are thinner than this are too fine to matter.
  double min_slice = 1e-6;
  // On such an axis, a boundary whose deviation is under this many steps is between two values.
  double resolved_steps = 1;
  // Where f is nearly flat, its slope says little of where the boundary may be. So the deviation of
  // a band wider than this share of its cell is scaled down.
  double max_band = 0.3;
  // Away from any boundary the field overstates its doubt, since it cannot know f's scale.
  double spot_trust = 0.5;
  double spot_trust_with_margins = 0.25;
  // A spot less likely than this to be wrong is left out, to save time.
  double min_spot_chance = 1e-7;
  // f is bounded by the answers, and so has far thinner tails than its Gaussian stand-in. A lead of
  // z deviations counts as z·(1 + tail_thinning·z²).
  double tail_thinning = 0.25;

  // A class within a cell is presumed to hold the volume of this many of the patch's answers, up to
  // this share of the cell. If it is drawn smaller, this many lines along each axis go through it.
  double rare_volume = 3;
  double max_rare_share = 0.02;
  int rare_lines_per_axis = 4;

  // In a region that is not the whole cube, as many lines again go through its own draws, or up to
  // this many times more are drawn for a small cell.
  double max_draws_factor = 8;
  // Most of a thin region's lines find nothing. With fewer doubts that count than this, the sample
  // is taken again with this many times the lines.
  double min_effective_doubts = 12;
  int thin_region_factor = 10;
  // The density of the draws along a line is averaged over this many points.
  int density_stops = 16;

  // Lines along each axis for the expected error, in all and at least for a leaf. More are slower
  // and steadier.
  int error_lines = 1000;
  int min_error_lines = 8;
  // An exact fit with fewer examples than this for each centre has not seen all the detail there
  // is, and its doubt is multiplied by the factor.
  double rough_examples_per_centre = 1.5;
  double rough_factor = 2;
};

// How Surroundings weigh up an island that the fits have missed.
struct IslandParameters {
  // Under noise, this many of the nearest answers are weighed, and up to the second number if they
  // dissent. Larger balls are seen from elsewhere.
  std::size_t neighbours = 12;
  std::size_t max_neighbours = 120;
  // No noisy answer is taken to be wrong with less than this chance, since a fit may not have met
  // its flips yet.
  double min_flip = 0.02;
  // Once an island is this likely, the fits try lengths that suit it: from this many of its radii,
  // doubling so many times.
  double chance_to_fit = 0.5;
  double length_in_radii = 1;
  int length_trials = 3;
  // The points over which the cube is averaged. More are slower and steadier.
  int probes = 2048;
  // One point's likelihood ratio counts for no more than this in that average.
  double max_likelihood_ratio = 100;
};

// How asks on the boundary are chosen.
struct AcquisitionParameters {
  // Doubts lighter than this share of the heaviest are left out, since the cost is quadratic.
  double min_doubt_share = 0.01;
  // A doubt stands for a whole neighbourhood, so its own answer leaves this share of it.
  // A margin settles its own spot so fully that less of the neighbourhood goes with it.
  double own_doubt_left = 0.3;
  double own_doubt_left_by_margin = 0.7;
  // The answers still to come will move the boundary, so a batch straddles it. A candidate is moved
  // off it with this share of the variance that they will remove, plus the least, in deviations².
  double straddle_share = 0.5;
  double min_straddle_variance = 0.01;
  // Noise that grows towards the boundary looks like flips, unless some answers lie at every
  // distance from it. So this share of noisy asks is placed off it, as far as the larger of this
  // value of f and this many deviations.
  double probe_share = 0.12;
  double probe_reach = 0.1;
  double probe_deviations = 2;

  // As answers grow, each changes less, so a smaller sample of doubt serves for several asks.
  // Maturity is the number of answers over mature_answers·dimension².
  double mature_answers = 60;
  // A leaf gets 1 + candidates_per_maturity·maturity candidates, up to max_candidates, or as many
  // as a batch wants, up to max_batch_candidates.
  double candidates_per_maturity = 1.5;
  double max_candidates = 10;
  std::size_t max_batch_candidates = 16;
  // Its sample has this many lines along each axis, divided by a maturity over 1, down to a share.
  double lines_per_axis = 32;
  double min_lines_share = 0.5;
  // It allows for up to this many pending points, within this many half-diagonals of its centre,
  // since each costs as much as a candidate.
  std::size_t max_pending = 128;
  double pending_reach = 1.1;

  // A sample can miss a small feature, so with this chance an ask first resamples a random leaf.
  double resample_chance = 0.04;
  // A leaf whose last candidate had already been asked has its priority multiplied by this, to let
  // others go first. After this many such refusals the ask explores.
  double refusal_discount = 0.3;
  int max_refusals = 16;
};

// What the goal makes of each class.
struct StakeParameters {
  // The classes are measured again when the answers have grown by this factor.
  double growth = 1.05;
  // No class counts as smaller than this, since it is measured roughly and may be drawn too small.
  double least_share = 2e-3;
  // Where three classes meet, an answer bears on three boundaries, and a small class may hide. So a
  // doubt counts this much more, times the chance of a third class there.
  double junction_stake = 3;
  double balanced_junction_stake = 20;
  // The factor on exploring inside the region, when each class counts equally.
  double island_stake = 0.5;
  // With random inputs it grows outwards, as this power of a place's importance, until that falls
  // to this share of the smallest class. While there is one class, the next is taken to have the
  // third.
  double outward_power = 0.35;
  double rival_share = 0.2;
  double least_probability = 1e-5;
  // × a gap on a wall, to the power of the dimension.
  double edge_stake = 0.02;
};

// When and where asks look for islands.
struct ExploringParameters {
  // An exploring ask is expected to put right this share of the volume at stake.
  double gain_share = 0.3;
  // That is multiplied by this where margins are trusted, since they show most islands coming.
  double share_with_margins = 0.03;
  // However much the boundary has to give, this share of the asks explore, since that guess may be
  // low. So does any ask while a ball with this volume over the dimension is empty.
  double min_share = 0.1;
  double max_empty_volume = 0.4;
  // Where margins are trusted, their own doubt fills the gaps, and only this share is forced.
  double min_share_with_margins = 0.03;
  // At most this share explores, since a fit may have changed since its gain was measured.
  double max_share = 0.7;

  // The best of this many random points is asked, or of the larger number when nothing else is to
  // be done. With a huge number pending, the first will do, for speed.
  int draws = 8;
  int thorough_draws = 80;
  std::size_t max_pending_for_draws = 4096;
  // While all have been asked before, more and more are drawn, up to this many at once.
  int max_draws = 2048;
  // A gain is weighted by the chance of an answer to this power, which is small so that exploring
  // still looks among failures.
  double success_exponent = 0.25;

  // This many places on the walls are tried for each exploring ask, if the goal seeks them. This
  // share is on a second wall too.
  int edge_draws = 16;
  double corner_share = 0.4;
  // A gap there reaches to the best of this many nearest answers, and an answer's distance from the
  // wall is added this many times.
  std::size_t edge_neighbours = 12;
  double depth_weight = 7;

  // Dissent is sought among this many of the latest answers, and this many others.
  std::size_t latest_answers = 12;
  std::size_t other_answers = 24;
  // It is followed up at this share of the likeliest island's radius. While errors may repeat, the
  // share is the larger of the second and that island's chance.
  double close_follow_up_share = 0.05;
  double follow_up_share = 0.2;
};

// How every kind of ask keeps away from earlier ones.
struct SpacingParameters {
  // The least distance between asks other than checks, so that none is taken for a check.
  double min_gap = 1e-7;
  // Each failure nearer than any answer multiplies a place's promise by this, so that a region
  // where the oracle always fails is soon left alone, and one stray failure is not fatal.
  double failure_discount = 0.03;
  // No more than this many are counted, since by then no promise is left.
  std::size_t max_failures = 8;
};

// A BoxModel reads the parts down to `doubt`. A BoxChooser reads those from `doubt` on, and asks
// the model about noise.
struct BoxParameters {
  FitParameters fit{};
  PriorParameters prior{};
  ProposalParameters proposal{};
  SearchParameters search{};
  ValueParameters value{};
  LevelParameters level{};
  PatchTreeParameters tree{};
  SpeckParameters speck{};
  NoisyRivalParameters noisy_rival{};
  NoiseParameters noise{};
  IslandParameters island{};
  DoubtParameters doubt{};
  AcquisitionParameters acquisition{};
  StakeParameters stakes{};
  ExploringParameters exploring{};
  SpacingParameters spacing{};
};

}  // namespace s2learn
