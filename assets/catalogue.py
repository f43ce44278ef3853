"""Every partitioned asset, upstream first."""

from assets import decoding, evaluation, labelling, results, tracking, training

VIDEO_ASSETS = (
    decoding.decoded,
    tracking.object_positions,
    tracking.ball_track,
    tracking.base_scores,
    tracking.base_passes,
    labelling.periods,
    labelling.alignment,
    labelling.labels,
    results.passes,
    results.disagreements,
    results.videos,
)
TRIAL_ASSETS = (training.training, evaluation.predictions, evaluation.metrics)
RECIPES = [recipe for asset in (*VIDEO_ASSETS, *TRIAL_ASSETS, training.search) for recipe in asset.recipes]
