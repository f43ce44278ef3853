"""How a run differs from the paper's."""

from throughball.models.classifiers.architectures import ARCHITECTURES, Architecture
from throughball.settings import Settings

_ALWAYS = [
    "Other matches than the paper's.",
    "ResNet18 is frozen; the authors' code fine-tunes it.",
    "The epoch and Youden's threshold are chosen on validation data.",
]


def differences(settings: Settings, architecture: Architecture, *, synced_labels: bool) -> list[str]:
    """Return a sentence for each way in which training this architecture with these settings isn't the paper's."""
    training, weights = settings.training, settings.detector.weights
    detector = weights.name if weights else "the bundled one"
    is_yolov3 = detector.lower().endswith(".pt") and "yolov3" in detector.lower()
    is_tuned = architecture != ARCHITECTURES[architecture.name]
    found = {
        "Features come from int8 inference.": settings.inference.precision == "int8",
        f"The detector is {detector}; the paper's is YOLOv3 trained on COCO.": not is_yolov3,
        "Restarts count as passes.": settings.passes.restarts,
        f"Batches of {training.batch_size}, not 1, with the rate scaled by its square root.": training.batch_size != 1,
        f"Windows at stride {training.stride}, not 1.": training.stride != 1,
        f"An epoch takes at most {training.windows_per_epoch} windows.": training.windows_per_epoch is not None,
        f"{training.epochs} epochs, not 11.": training.epochs != 11,
        f"{architecture.title}'s hidden size, window or rate is not Table 1's.": is_tuned,
        "Some training labels are synced from events or accepted in review, not annotated.": synced_labels,
        "The trajectory models are not in the paper.": architecture.family == "trajectory",
    }
    return _ALWAYS + [text for text, applies in found.items() if applies]
