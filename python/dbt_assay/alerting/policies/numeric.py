"""`numeric_drift`: by default, only a mean whose column has changed its order of magnitude."""

import numpy as np

from dbt_assay.alerting.evidence import Evidence
from dbt_assay.alerting.points import Points, looked_up
from dbt_assay.alerting.series import mean_of_last
from dbt_assay.alerting.watch import Watch

# Half way, on a log scale, between a doubling and the least change of unit, which is tenfold.
GROSS_FACTOR = 5.0
_USUAL_POINTS = 7


def gross_only(evidence: Evidence, watch: Watch, verdicts: Points) -> Points:
    """Magnitude is the root mean square: a mean near zero can grow tenfold while the values stay of one size."""
    if watch.settings.ml or not verdicts["is_anomaly"].any():
        return verdicts
    deviations = evidence.points("stddev")
    rows = verdicts.find_in(deviations, ["column_name", "segment", "observed_at"])
    magnitude = np.hypot(verdicts["value"], np.nan_to_num(looked_up(deviations["value"], rows)))
    usual = mean_of_last(np.where(verdicts["is_anomaly"], np.nan, magnitude), verdicts["series_id"], _USUAL_POINTS)
    # A column that is mostly zeros has no magnitude to compare with.
    is_gross = (usual > 0) & ((magnitude >= usual * GROSS_FACTOR) | (magnitude <= usual / GROSS_FACTOR))
    return verdicts.assign(is_anomaly=verdicts["is_anomaly"] & is_gross)
