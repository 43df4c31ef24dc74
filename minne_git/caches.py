"""Emptying Minne's caches, so that a process that runs for months does not keep growing.

Many are keyed by a page's bytes, and have room for every page of a large wiki. Left alone, they
would fill that room with old versions of the same few pages.
"""

import gc
from functools import _lru_cache_wrapper


def drop_caches() -> None:
    """Empty every cache of Minne's that has a size limit. Those without one hold constants."""
    # The collector also finds those inside closures and objects, so none has to be listed here.
    for cache in [found for found in gc.get_objects() if type(found) is _lru_cache_wrapper]:
        if str(cache.__module__).startswith("minne_git.") and cache.cache_info().maxsize:
            cache.cache_clear()
    gc.collect()
