"""The tables of ball recognition under occlusion."""

import pyarrow as pa

from throughball.tables.table import COUNT, FLAG, REAL, SECONDS, TEXT, Column, Table

PATCH_ID = Column("patch_id", TEXT, "Unique, and the same after a rerun.")
RECOGNISER = Column("recogniser", TEXT, "`haar`, `db3`, `pca`, `sift`, `brisk`, `two_step` or `network`.")
CIRCLE = (
    Column("x_px", REAL, "The circle's centre, from the left."),
    Column("y_px", REAL, "The circle's centre, from the top."),
    Column("radius_px", REAL, "Its radius."),
)
RATES = {
    "detection_rate": "The paper's figure: the share of all patches that are judged rightly.",
    "balanced_accuracy": "The mean of `recall` and 1 - `false_positive_rate`.",
    "recall": "The share of balls that are found.",
    "false_positive_rate": "The share of non-balls that are taken for balls.",
}

BALL_PATCHES = Table(
    "ball_patches",
    "A 42×42 patch around a circle that may be the ball.",
    (
        PATCH_ID,
        Column("source", TEXT, "The video or image, under the ball folder."),
        Column("recording", TEXT, "What it belongs to. A recording lies in one split."),
        Column("frame", COUNT, "In a video, the picture's number at the video's own rate, from 0."),
        *CIRCLE,
        Column("label", TEXT, "`ball` or `no_ball`; null if nobody has labelled it."),
        Column("occlusion", TEXT, "`none`; `real` if labelled so; or `post`, `net`, `limb`, `shadow` or `squash`."),
        Column("occlusion_level", pa.float64(), "The share of the disc that is covered, or of the width that is lost."),
        Column("synthetic", FLAG, "A copy of a real patch, with an occlusion that we added."),
        Column("split", TEXT, "`train` or `test`."),
        Column("pixels", pa.binary(), "RGB bytes: `np.frombuffer(pixels, np.uint8).reshape(42, 42, 3)`."),
    ),
)
PATCH_VERDICTS = Table(
    "patch_verdicts",
    "What a recogniser says of a labelled test patch.",
    (PATCH_ID, RECOGNISER, Column("ball_share", REAL, "The share of training draws after which it says ball.")),
)
DESCRIPTOR_COMPARISON = Table(
    "descriptor_comparison",
    "A recogniser's figures on one subset of the test patches, as means over the training draws.",
    (
        RECOGNISER,
        Column(
            "subset",
            TEXT,
            "`all` (Table 1); `real` (not synthetic); `occluded` (Table 2: real, post, net and limb); `half_hidden` "
            "(post, net and limb at 0.4 to 0.6); or `part`, for one `occlusion` and `occlusion_level`.",
        ),
        Column("occlusion", TEXT, "For a `part`; null is post, net and limb together."),
        Column("occlusion_level", pa.float64(), "For a `part`; null is every level."),
        Column("balls", COUNT, "Patches with a ball."),
        Column("non_balls", COUNT, "Patches without."),
        Column("tp", REAL, "Balls found."),
        Column("fn", REAL, "Balls missed."),
        Column("tn", REAL, "Non-balls rejected."),
        Column("fp", REAL, "Non-balls taken for balls."),
        *(
            Column(f"{name}{end}", REAL, text)
            for name, meaning in RATES.items()
            for end, text in (("", meaning), ("_low", "Its 95% interval's lower end."), ("_high", "The upper end."))
        ),
        Column("no_keypoints", COUNT, "For SIFT and BRISK: patches that have none. They are judged and counted too."),
        Column("ms_per_patch", REAL, "Describing and judging, on one core."),
        Column("draws", COUNT, "How many training sets were drawn."),
    ),
)
BALL_POSITIONS = Table(
    "ball_positions",
    "A picture of a fixed camera, at the video's own rate.",
    (
        Column("video", TEXT, "The video's key: its path under the ball folder."),
        Column("frame", COUNT, "The picture's number, from 0."),
        Column("time_s", SECONDS, "When it is shown."),
        Column("state", TEXT, "`found` anew, `tracked` from the pictures before, or `absent`."),
        *CIRCLE,
        Column("confidence", REAL, "The recogniser's probability that it is the ball."),
        RECOGNISER,
    ),
)
