"""Every partitioned asset, upstream first."""

from throughball.assets import ball, decoding, evaluation, exports, labelling, results, tracking, training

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
    results.shots,
    results.disagreements,
    exports.exports,
    results.videos,
)
EXPERIMENT_ASSETS = (training.training, evaluation.predictions, evaluation.metrics)
BALL_ASSETS = (ball.ball_patches, ball.comparison, ball.ball_positions)
RECIPES = [
    recipe for asset in (*VIDEO_ASSETS, *EXPERIMENT_ASSETS, training.search, *BALL_ASSETS) for recipe in asset.recipes
]
