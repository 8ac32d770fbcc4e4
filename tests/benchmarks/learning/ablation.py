"""Every method, and the papers' ablations, on simulated almonds with 20 of each defect.

python -m tests.benchmarks.learning.ablation
"""

from tempfile import TemporaryDirectory

from tests.benchmarks.learning.commands import RIVALS, beltsort

METHODS = [
    *("auto", "patch-lda", *RIVALS, "qda", "tree", "adaboost", "xgboost"),
    *(f"proto-ds{one}{other}" for one in ("", ":pretraining=no") for other in ("", ":dice=no")),
    "self-training",
    *(f"self-training:base={base}" for base in ("pls-da", "lda", "adaboost", "xgboost")),
    *(f"self-training:rebalance={how}" for how in ("random", "mean", "reverse")),
    "self-training:unlabelled-ratio=0",
]

if __name__ == "__main__":
    with TemporaryDirectory() as trays:
        beltsort("simulate", trays, "--seed", 7000, "--trays", "good=400,patch=100,stale=100")
        options = "--methods", ",".join(METHODS), "--minority", 20, "--splits", 2
        print(beltsort("compare", trays, *options))
