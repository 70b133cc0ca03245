"""Live R, through rpy2 in a process of its own."""

from parity.oracles.live.session import DEFAULT_TIMEOUT, LiveR, shared_r

__all__ = ["DEFAULT_TIMEOUT", "LiveR", "shared_r"]
