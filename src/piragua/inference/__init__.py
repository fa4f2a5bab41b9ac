"""The interface of `paddle.inference`, on Piragua's compiler."""

from piragua.inference.config import Config, PlaceType, PrecisionType
from piragua.inference.predictor import (
    DataType,
    Predictor,
    PredictorPool,
    Tensor,
    create_predictor,
    get_num_bytes_of_data_type,
)
from piragua.inference.stand_in import get_version, install

__all__ = [
    "Config",
    "DataType",
    "PlaceType",
    "PrecisionType",
    "Predictor",
    "PredictorPool",
    "Tensor",
    "create_predictor",
    "get_num_bytes_of_data_type",
    "get_version",
    "install",
]
