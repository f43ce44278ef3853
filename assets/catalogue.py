"""Every asset that is partitioned by video, upstream first."""

from assets import decoding, labelling, results, tracking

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
RECIPES = [recipe for asset in VIDEO_ASSETS for recipe in asset.recipes]
