"""`numeric_drift`: unless `ml` is set, a mean alerts only if its column's values have changed in magnitude."""

import numpy as np

from dbt_assay.alerting.history import DatasetHistory
from dbt_assay.alerting.monitors import Hooks, Monitor
from dbt_assay.alerting.points import Points, take_or_nan
from dbt_assay.alerting.series import mean_of_last

# This lies between a doubling and the smallest change of unit, which is tenfold.
MAGNITUDE_FACTOR = 5.0
# The usual magnitude is the mean over this many normal points.
_USUAL_POINTS = 7


def _only_changes_of_magnitude(history: DatasetHistory, monitor: Monitor, verdicts: Points) -> Points:
    """The magnitude is the root mean square, since a mean near zero can grow tenfold while the values stay small."""
    is_anomaly = verdicts["is_anomaly"]
    if monitor.settings.ml or not is_anomaly.any():
        return verdicts
    deviations = history.points("stddev")
    matches = verdicts.find_in(deviations, ["column_name", "segment", "observed_at"])
    magnitude = np.hypot(verdicts["value"], np.nan_to_num(take_or_nan(deviations["value"], matches)))
    usual = mean_of_last(np.where(is_anomaly, np.nan, magnitude), verdicts["series_id"], _USUAL_POINTS)
    has_changed = (magnitude >= usual * MAGNITUDE_FACTOR) | (magnitude <= usual / MAGNITUDE_FACTOR)
    # A column that is mostly zeros has no magnitude to compare with.
    return verdicts.assign(is_anomaly=is_anomaly & (usual > 0) & has_changed)


HOOKS = Hooks(review=_only_changes_of_magnitude)
