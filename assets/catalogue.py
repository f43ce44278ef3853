"""Every asset, upstream first."""

from assets import decoding, results, tracking

VIDEO_ASSETS = (
    decoding.decoded,
    tracking.object_positions,
    tracking.ball_track,
    tracking.base_scores,
    tracking.base_passes,
    results.passes,
    results.videos,
)
RECIPES = [recipe for asset in VIDEO_ASSETS for recipe in asset.recipes]
