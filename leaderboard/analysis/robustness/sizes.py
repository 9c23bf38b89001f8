"""Accuracy, robustness and the format gap against model size."""

import pandas as pd

_COLUMNS = ["measure", "benchmark", "setting", "model", "family", "parameters", "value", "low", "high"]


def by_size(details: pd.DataFrame, scores: pd.DataFrame, gaps: pd.DataFrame) -> pd.DataFrame:
    """One row for each measure and model in `details`, from a score board and format gaps.

    A line must not mix settings, so each measure takes the one that most models share.
    """
    details = details.assign(family=details.family.fillna(details.model))[["model", "family", "parameters"]]
    measures = {
        name: scores.rename(columns={name: "value", f"{name}_low": "low", f"{name}_high": "high"})
        for name in ("accuracy", "robustness")
    }
    measures["robustness"] = measures["robustness"].query("not partial")
    measures["format gap"] = gaps.assign(format="").rename(columns={"gap": "value"})
    frames = [
        _commonest(frame.dropna(subset="value").merge(details, on="model")).assign(measure=name)
        for name, frame in measures.items()
    ]
    found = pd.concat([frame.reindex(columns=_COLUMNS) for frame in frames], ignore_index=True)
    return found.sort_values("parameters", kind="stable", ignore_index=True)


def _commonest(rows: pd.DataFrame) -> pd.DataFrame:
    settings = [
        ", ".join(filter(None, parts)) for parts in zip(rows.format, rows.method, rows.label, strict=True)
    ]
    rows = rows.assign(setting=settings)
    return rows[rows.setting == rows.setting.value_counts().idxmax()] if len(rows) else rows
