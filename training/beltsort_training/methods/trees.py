"""A decision tree, a random forest and two kinds of boosting, as heads.

Each weighs its classes equally. XGBoost and the converters are slow to import, and wait until used.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from beltsort.arrays import Doubles
from beltsort_training.graphs import IR_VERSION, OPSET
from beltsort_training.methods.method import Rows

_FOREST_TREES, _DEPTH = 200, 8
_ROUNDS, _BOOSTED_DEPTH = 100, 3
_ML_OPSET = 1
_XGBOOST_OPSET = 15
"""The newest that onnxmltools writes. It uses no operator that has changed since."""


@dataclass(frozen=True, slots=True)
class TreeHead:
    estimator: Any
    convert: Callable[[Any], onnx.ModelProto]

    def probabilities(self, embeddings: Doubles) -> Doubles:
        return np.asarray(self.estimator.predict_proba(embeddings), float)

    def graph(self) -> onnx.ModelProto:
        graph = self.convert(self.estimator).graph
        del graph.output[0]  # The label, which the line takes from the probabilities.
        opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid("ai.onnx.ml", _ML_OPSET)]
        return helper.make_model(graph, ir_version=IR_VERSION, opset_imports=opsets)


def fit_tree(rows: Rows) -> TreeHead:
    return _fit(DecisionTreeClassifier(max_depth=_DEPTH, random_state=0), rows)


def fit_forest(rows: Rows) -> TreeHead:
    return _fit(RandomForestClassifier(_FOREST_TREES, max_depth=_DEPTH, random_state=0), rows)


def fit_adaboost(rows: Rows) -> TreeHead:
    # Half the rounds of XGBoost, since each is a node of its own in the graph.
    weak = DecisionTreeClassifier(max_depth=_BOOSTED_DEPTH, max_features="sqrt")
    return _fit(AdaBoostClassifier(weak, n_estimators=_ROUNDS // 2, random_state=0), rows)


def fit_xgboost(rows: Rows) -> TreeHead:
    from xgboost import XGBClassifier

    booster = XGBClassifier(
        n_estimators=_ROUNDS, max_depth=_BOOSTED_DEPTH, colsample_bytree=0.5, max_bin=64, n_jobs=1
    )
    return _fit(booster, rows, _convert_xgboost)


def _convert_sklearn(estimator: Any) -> onnx.ModelProto:
    from skl2onnx import convert_sklearn
    from skl2onnx.common.data_types import FloatTensorType

    converted: onnx.ModelProto = convert_sklearn(
        estimator,
        "trees",
        [("embedding", FloatTensorType([None, estimator.n_features_in_]))],
        target_opset={"": OPSET, "ai.onnx.ml": _ML_OPSET},
        options={"zipmap": False},
    )
    return converted


def _convert_xgboost(estimator: Any) -> onnx.ModelProto:
    from onnxmltools import convert_xgboost
    from onnxmltools.convert.common.data_types import FloatTensorType

    ports = [("embedding", FloatTensorType([None, estimator.n_features_in_]))]
    converted: onnx.ModelProto = convert_xgboost(
        estimator, "trees", ports, target_opset=_XGBOOST_OPSET
    )
    return converted


def _fit(
    estimator: Any, rows: Rows, convert: Callable[[Any], onnx.ModelProto] = _convert_sklearn
) -> TreeHead:
    estimator.fit(rows.embeddings, rows.targets, sample_weight=rows.weights * len(rows.targets))
    return TreeHead(estimator, convert)
