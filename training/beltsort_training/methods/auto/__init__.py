"""The default method: a blend of discriminants, unless cross-validation finds a better one.

Its encoder is fixed and all its choices are the head's, so a refit needs only the embeddings.
"""

from dataclasses import replace

from beltsort_training.methods import patch_lda
from beltsort_training.methods.auto.choice import choose_head
from beltsort_training.methods.method import Method


def build() -> Method:
    return replace(patch_lda.build(), name="auto", fit_head=choose_head)
