"""What scikit-learn's helpers look for, without the second that it takes to import it."""

from typing import Any, Self


class Estimator:
    """Lets `clone`, scorers, cross-validation and displays take a learner for a classifier."""

    _params: dict[str, Any]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments. scikit-learn's `clone` copies all but the journal."""
        return dict(self._params)

    def __sklearn_clone__(self) -> Self:
        return type(self)(**self.get_params() | {"journal": None})

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(one_d_array=True),
        )
