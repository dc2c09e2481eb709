"""Classifies the GunPoint gestures: python examples/gunpoint.py DATA_DIRECTORY OUTPUT_IMAGE"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
from sklearn.model_selection import GridSearchCV

import elasticurve as ec
from elasticurve.estimators import ElasticNeighborsClassifier


def load_gestures(data_directory, split):
    curves = ec.read(Path(data_directory, "files", "ucr", f"GunPoint_{split}.tsv"), layout="ucr")
    return curves, [curve.label for curve in curves]


def main(data_directory, output_path):
    train, test = load_gestures(data_directory, "TRAIN"), load_gestures(data_directory, "TEST")
    search = GridSearchCV(ElasticNeighborsClassifier(), {"penalty": [0, 1, 10, 100]}).fit(*train)
    print(f"elastic, {search.best_params_}: {search.score(*test):.1%} correct")
    unwarped = ElasticNeighborsClassifier(method="none").fit(*train)
    print(f"without warping: {unwarped.score(*test):.1%} correct")

    figure, rows = plt.subplots(2, 3, figsize=(12, 6), layout="constrained")
    for label, axes in zip(sorted(set(train[1])), rows, strict=True):
        result = ec.register([curve for curve in train[0] if curve.label == label])
        ec.plot.registration(result, axes=axes)[0].set_ylabel(f"class {label}")
    figure.savefig(output_path, dpi=80)


if __name__ == "__main__":
    main(*sys.argv[1:])
