"""The ways to learn a model. A builder's keyword arguments are its method's options."""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from inspect import signature

from pydantic import ValidationError, validate_call

from beltsort.errors import TrainingError, explain
from beltsort_training.methods.method import Method

BUILDERS = {
    "auto": "auto:build",
    "patch-lda": "patch_lda:build",
    "proto-ds": "proto_ds:build",
    "inception-resnet": "inception_resnet:build",
    "self-training": "self_training:build",
    "lda": "on_means:lda",
    "pls-da": "on_means:pls_da",
    "svm": "on_means:svm",
    "qda": "on_means:qda",
    "tree": "on_means:tree",
    "random-forest": "on_means:random_forest",
    "adaboost": "on_means:adaboost",
    "xgboost": "on_means:xgboost",
}


def method_named(text: str, given: Mapping[str, object] | None = None) -> Method:
    """Builds `NAME` or `NAME:option=value:option=value`, with any further options.

    Only that method is imported, so that torch loads only for those that use it.
    """
    name, *pairs = text.strip().split(":")
    if name not in BUILDERS:
        raise TrainingError(f"there is no method {name!r}: choose one of {', '.join(BUILDERS)}")
    module, function = BUILDERS[name].split(":")
    build = getattr(import_module(f"{__name__}.{module}"), function)
    written = {key.replace("-", "_"): value for key, _, value in (p.partition("=") for p in pairs)}
    options, known = {**written, **(given or {})}, signature(build).parameters
    if unknown := [key for key in options if key not in known]:
        raise TrainingError(
            f"the method {name} has no option {unknown[0]!r}: it has {', '.join(known) or 'none'}"
        )
    try:
        method: Method = validate_call(build)(**options)
    except ValidationError as error:
        raise TrainingError(f"the method {name} cannot use {explain(error)}") from error
    return replace(method, options={key: str(value) for key, value in options.items()})
