"""PassNet's sequence classification (section 4.3): a Bi-LSTM, then two dense layers."""

from throughball.models.classifiers.architectures import DROPOUT
from throughball.models.networks.sequence import SequenceLayer, SequenceNetwork
from throughball.models.pass_model import PassModel


def sequence_classifier(inputs: int, hidden: int, window: int, stride: int) -> PassModel:
    """Return the paper's model. A frame's score is its mean probability over the windows that hold it."""
    layers = (
        SequenceLayer("lstm", "lstm", hidden),
        SequenceLayer("hidden", "dense", hidden, relu=True, dropout=DROPOUT),
        SequenceLayer("head", "dense", 1, dropout=DROPOUT),
    )
    return PassModel(SequenceNetwork(inputs, layers), ("in_pass",), window, stride)
