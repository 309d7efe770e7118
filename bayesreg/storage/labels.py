"""Row labels as plain data."""

import datetime
from typing import Any

import numpy as np
import pandas as pd

from bayesreg.storage.container import Record


def encode_index(index: pd.Index) -> Record:
    return {"names": list(map(encode, index.names)), **_content(index)}


def decode_index(record: Record) -> pd.Index:
    return _index(record).set_names(list(map(decode, record["names"])))


def encode(label: Any) -> Any:
    """One label. A kind that the format does not know is kept as its text."""
    match label:
        case None | str() | int() | float():
            return label
        case np.number() | np.bool() if label.dtype.kind in "fiub":
            return label.item()
        case tuple():
            return list(map(encode, label))
        case datetime.datetime():
            return {"time": label.isoformat()}
        case datetime.date():
            return {"date": label.isoformat()}
        case datetime.timedelta():
            return {"duration": pd.Timedelta(label).isoformat()}
        case pd.Period():
            return {"period": label.ordinal, "frequency": label.freqstr}
        case pd.Interval():
            return {"interval": encode((label.left, label.right)), "closed": label.closed}
    return None if label is pd.NA else str(label)


def decode(label: Any) -> Any:
    match label:
        case list():
            return tuple(map(decode, label))
        case {"time": text}:
            return pd.Timestamp(text)
        case {"date": text}:
            return datetime.date.fromisoformat(text)
        case {"duration": text}:
            return pd.Timedelta(text)
        case {"period": ordinal, "frequency": frequency}:
            return pd.Period(ordinal=ordinal, freq=frequency)
        case {"interval": ends, "closed": closed}:
            return pd.Interval(*decode(ends), closed)
    return label


def _content(index: pd.Index) -> Record:
    match index:
        case pd.RangeIndex():
            return {"range": [index.start, index.stop, index.step]}
        case pd.MultiIndex():
            return {"levels": [_content(index.get_level_values(k)) for k in range(index.nlevels)]}
        case pd.CategoricalIndex():
            categories = _content(index.categories)
            return {"codes": index.codes, "categories": categories, "ordered": index.ordered}
        case pd.DatetimeIndex():
            # A zone without a name in the IANA database, such as a bare offset, is kept as UTC.
            zone = index.tz and getattr(index.tz, "key", "UTC")
            return {"times": index.asi8, "unit": index.unit, "zone": zone}
    if isinstance(index.dtype, np.dtype) and index.dtype.kind in "fiub":
        return {"numbers": index.to_numpy()}
    return {"labels": list(map(encode, index.tolist()))}


def _index(record: Record) -> pd.Index:
    match record:
        case {"range": bounds}:
            return pd.RangeIndex(*bounds)
        case {"levels": levels}:
            return pd.MultiIndex.from_arrays(list(map(_index, levels)))
        case {"codes": codes, "categories": categories, "ordered": ordered}:
            return pd.Index(pd.Categorical.from_codes(codes, _index(categories), ordered))
        case {"times": counts, "unit": unit, "zone": zone}:
            times = pd.Index(counts.view(f"datetime64[{unit}]"))
            return times.tz_localize("UTC").tz_convert(zone)
        case {"numbers": numbers}:
            return pd.Index(numbers)
    return pd.Index(list(map(decode, record["labels"])), tupleize_cols=False)
